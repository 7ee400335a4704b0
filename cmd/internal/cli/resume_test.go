package cli

import (
	"context"
	"encoding/gob"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/rounds"
)

// countdown is an estimator that only counts its rounds.
type countdown struct{ Left int }

func (c *countdown) ChunkSize() int             { return 1 }
func (c *countdown) Next() (rounds.Round, bool) { return rounds.Round{}, c.Left > 0 }
func (c *countdown) Reduce(*rounds.Sum) error   { c.Left--; return nil }

func (c *countdown) Step(context.Context, rounds.Chunk, any, *rounds.Sum) (any, error) {
	return nil, nil
}

// countDown runs a job of five rounds that is interrupted in the given one, and returns what it printed.
func countDown(interruptAt int, args ...string) string {
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	cmd, round := &cobra.Command{Use: "count", SilenceUsage: true}, 0
	newJob(cmd, "", func(j *job, args []string) error {
		items, err := j.open(args...)
		if err == nil {
			err = j.startFolder()
		}
		if err != nil {
			return err
		}
		j.resume.checkpoints.Interval = -1
		_, err = j.engine.Run(j.ctx, &countdown{5}, items, func(string, int, int) {
			if round++; round == interruptAt {
				interrupt()
			}
		})
		return err
	})
	var printed strings.Builder
	cmd.SetArgs(append(args, "points.csv", "-o", "out"))
	cmd.SetOut(io.Discard)
	cmd.SetErr(&printed)
	_ = cmd.ExecuteContext(ctx) // any error is printed
	return printed.String()
}

func TestOnlyTheSameJobResumes(t *testing.T) {
	gob.Register(new(countdown))
	for _, c := range []struct {
		points, flag string
		resumes      bool
	}{{"", "--force", true}, {"", "--seed=1", false}, {"1,2\n3,4\n", "--force", false}} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("points.csv", []byte("1,2\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		if printed := countDown(3); !strings.Contains(printed, "again to resume") {
			t.Fatalf("the interrupted run printed %q", printed)
		}
		if c.points != "" {
			_ = os.WriteFile("points.csv", []byte(c.points), 0o666)
		}
		printed := countDown(0, c.flag)
		if _, gone := os.Stat("out.partial"); gone == nil || strings.Contains(printed, "after round 3") != c.resumes {
			t.Errorf("%+v: printed %q; out.partial: %v", c, printed, gone)
		}
	}
}
