package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/rounds"
)

// An invocation is what a command line asked for.
type invocation struct {
	words   []string // all that the result depends on
	paths   []string // those that may name inputs
	started time.Time
}

func invocationOf(cmd *cobra.Command, args []string) invocation {
	given := invocation{words: append([]string{cmd.CommandPath()}, args...), paths: slices.Clone(args), started: time.Now()}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"output", "force", "json", "threads"}, flag.Name) {
			return
		}
		given.words = append(given.words, "--"+flag.Name, flag.Value.String())
		if flag.Value.Type() == "string" {
			given.paths = append(given.paths, flag.Value.String())
		}
	})
	return given
}

// A resumption is how a job keeps its progress.
type resumption struct {
	files       *output.Checkpoints
	checkpoints rounds.Checkpoints
}

// keepCheckpoints makes the job's runs resumable, unless it has an engine of its own.
func (j *job) keepCheckpoints() {
	j.resume.files = j.out.Checkpoints(sync.OnceValue(j.checkpointKey))
	j.resume.checkpoints.Store = j.resume.files
	j.adoptEngine()
	if j.engine == nil {
		j.engine = rounds.Local{Checkpoints: &j.resume.checkpoints}
	}
}

// checkpointKey differs whenever the result might: with the program, the command line, or an input's size or time.
func (j *job) checkpointKey() string {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q", j.given.words)
	program, _ := os.Executable() // without it, the rest must do
	for _, path := range append(j.inputPaths(), program) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			changed := info.ModTime().After(j.given.started) && info.ModTime().Before(time.Now()) // perhaps after it was read
			_, _ = fmt.Fprintln(digest, path, info.Size(), info.ModTime().UnixNano(), changed)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:12])
}

func (j *job) sayResumed() {
	if skipped := j.resume.checkpoints.Resumed(); skipped > 0 {
		j.summary.lines = slices.Insert(j.summary.lines, 0, fmt.Sprintf("Resumed an interrupted run after round %d.", skipped))
		j.summary.set("resumed_after_round", skipped)
	}
	if err := j.resume.checkpoints.Err(); err != nil {
		j.summary.say("This run could not have been resumed: %v.", err)
	}
}
