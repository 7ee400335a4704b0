package cli

import (
	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
)

// inputFlags gives a command that reads items the flags that say how.
func (j *job) inputFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &j.reading.As, "as", "how to read the input (default: by an array's shape, and by what most files in a folder hold)",
		format.Images, format.Points, format.Clips)
	cmd.Flags().StringVar(&j.reading.Axes, "axes", "", "the `letters` of a stack's axes, slowest first, such as TCYX (default: what the file says)")
	cmd.Flags().StringVar(&j.reading.Sizes, "sizes", "", "`lengths` with which to split a flat series of planes, such as C=2,Z=30")
	cmd.Flags().StringVar(&j.reading.Label, "label", "", "keep only this `label` of a segmentation: a number or a segment's name, or several with commas")
	j.weightsFlag(cmd)
	cmd.Flags().BoolVar(&j.reading.SkipUnreadable, "skip-unreadable", false, "give an unreadable file the status 'unreadable' and go on")
}

func (j *job) weightsFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&j.reading.Weights, "weights", "", "the `column` of a table that weighs its points, or none (default: one headed weight, mass, count or the like)")
}

// open returns the items at the paths. The job protects their files from its
// output, closes them when it ends, and says in its summary how they were read.
func (j *job) open(paths ...string) (*format.Collection, error) {
	if err := j.reading.Validate(); err != nil {
		return nil, usageError{err}
	}
	prepareHeap()
	items, err := format.Open(paths, j.reading)
	if err != nil {
		return nil, err
	}
	j.opened = append(j.opened, items)
	return items, nil
}

// closeInputs closes what was opened, and starts the summary with its notes.
func (j *job) closeInputs() {
	var notes []string
	passedOver := 0
	for _, items := range j.opened {
		notes, passedOver = append(notes, items.Notes()...), passedOver+items.PassedOver()
		_ = items.Close() // they were only read
	}
	if j.opened != nil {
		j.summary.lines = append(notes, j.summary.lines...)
		j.summary.set("passed_over", passedOver)
	}
}
