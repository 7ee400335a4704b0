package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/sample"
)

func init() { commands = append(commands, sampleCommand) }

func sampleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sample -o DIR",
		Short: "Write out a few handwritten digits to try the other commands on",
		Example: `  congeal sample -o digits
  congeal fit digits/threes.npy -o threes
  congeal classify digits/digits.npy --examples digits/examples -o labels.csv`,
		Args: cobra.NoArgs,
	}
	newJob(cmd, "folder for the sample", func(j *job, _ []string) error {
		if err := j.startFolder(); err != nil {
			return err
		}
		j.summary.say("Wrote 100 threes, 200 mixed digits with their labels, and one example of each digit to %s.", j.target)
		j.summary.say("They are from MNIST (LeCun and Cortes, CC BY-SA 3.0). Try congeal fit on %s.", j.out.Final("threes.npy"))
		return os.CopyFS(j.out.Path(""), sample.Files())
	})
	for _, unused := range []string{"results-only", "threads", "seed"} {
		cmd.Flags().Lookup(unused).Hidden = true
	}
	return cmd
}
