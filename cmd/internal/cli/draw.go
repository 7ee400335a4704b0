package cli

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/model"
)

func init() { commands = append(commands, drawCommand) }

// drawing is what draw was asked for.
type drawing struct {
	scores              string
	mode, steps, sample int
}

func drawCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "draw MODEL -o FILE",
		Short: "Draw a model's mean, a mode, random samples, or given scores",
		Long: `Draw a model's mean, a mode, random samples, or given scores, in the common frame.

The extension of FILE chooses the format: .png, .gif, .tif or .npy for images, .csv
or .npy for points, .ply, .obj or .vtk for meshes. Where a file holds one item,
several are numbered.`,
		Example: `  congeal draw out/model.congeal -o mean.png
  congeal draw out/model.congeal --mode 1 -o mode1.gif
  congeal draw out/model.congeal --scores out/scores.csv -o drawn.npy`,
		Args: cobra.ExactArgs(1),
	}
	var d drawing
	flags := cmd.Flags()
	flags.StringVar(&d.scores, "scores", "", "a table with the columns pc1, pc2, ...: draw each row")
	flags.IntVar(&d.mode, "mode", 0, "draw this mode, counting from 1, from -3 to +3 deviations")
	flags.IntVar(&d.steps, "steps", 7, "how many drawings of the mode")
	flags.IntVar(&d.sample, "sample", 0, "draw this many random items")
	cmd.MarkFlagsMutuallyExclusive("scores", "mode", "sample")
	newJob(cmd, "the file to write", func(j *job, args []string) error {
		if err := format.CanWrite(j.target); err != nil {
			return usageError{err}
		}
		m, err := readModel(args[0])
		if err != nil {
			return err
		}
		scores, err := d.choose(m, flags.Changed, j.seed)
		if err != nil {
			return err
		}
		if err := j.startFile(); err != nil {
			return err
		}
		j.summary.set("items", len(scores))
		return j.writeItems(m.Drawings(scores))
	})
	return cmd
}

// choose returns the scores of each item to draw.
func (d drawing) choose(m *model.Model, given func(flag string) bool, seed uint64) (scores [][]float64, err error) {
	switch {
	case given("scores"):
		return readScores(d.scores, m.Rank())
	case given("mode"):
		if d.mode < 1 || d.mode > m.Rank() {
			return nil, usagef("--mode %d: the model has %d modes, counting from 1", d.mode, m.Rank())
		}
		if d.steps < 2 || d.steps > limit.Items {
			return nil, usagef("--steps %d: choose 2 to %d", d.steps, limit.Items)
		}
		for step := range d.steps {
			scores = append(scores, m.Along(d.mode-1, 6*float64(step)/float64(d.steps-1)-3))
		}
	case given("sample"):
		if d.sample < 1 || d.sample > limit.Items {
			return nil, usagef("--sample %d: choose 1 to %d", d.sample, limit.Items)
		}
		random := rand.New(rand.NewPCG(seed, 0))
		for range d.sample {
			scores = append(scores, m.Sample(random))
		}
	default:
		scores = [][]float64{nil}
	}
	return scores, nil
}

// readScores reads the pc columns of a table. A missing column is 0, and so is a
// wholly empty row, which an item that failed leaves: it keeps its place, as the mean.
func readScores(path string, modes int) ([][]float64, error) {
	names := scoreColumns(modes + 1)
	t, err := table.ReadFile(path, names...)
	if err != nil {
		return nil, err
	}
	if t.Column(names[modes]) >= 0 {
		return nil, fmt.Errorf("%s has the column %s, but the model has %d modes", path, names[modes], modes)
	}
	columns := make([]int, modes)
	for k := range columns {
		columns[k] = t.Column(names[k])
	}
	if modes > 0 && slices.Max(columns) < 0 {
		return nil, fmt.Errorf("%s has none of the columns pc1 to pc%d", path, modes)
	}
	scores := make([][]float64, len(t.Rows))
	for row := range scores {
		scores[row] = make([]float64, modes)
		empty, filled := "", false
		for k, column := range columns {
			if column >= 0 {
				if scores[row][k], err = t.Number(row, column); err != nil {
					return nil, err
				}
				if math.IsInf(scores[row][k], 0) {
					return nil, t.Errorf(row, "%s is infinite", names[k])
				}
				if math.IsNaN(scores[row][k]) {
					scores[row][k], empty = 0, names[k]
				} else {
					filled = true
				}
			}
		}
		if empty != "" && filled {
			return nil, t.Errorf(row, "%s is empty", empty)
		}
	}
	return scores, nil
}
