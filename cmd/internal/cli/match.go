package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/format/table"
)

func init() { commands = append(commands, matchCommand) }

func matchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "match A B -o FILE",
		Short: "Pair the points of two sets at the least total squared distance",
		Long: `Pair the points of two sets at the least total squared distance, exactly.

The output has the columns a and b: rows of A and of B, counting from 0. If the
sets differ in size, every point of the smaller gets its own point of the larger.`,
		Example: "  congeal match before.csv after.csv -o pairs.csv",
		Args:    cobra.ExactArgs(2),
	}
	certificate := cmd.Flags().Bool("certificate", false, "add the dual solution that proves the optimum, as the columns dual_a and dual_b")
	newJob(cmd, "the CSV file to write", func(j *job, args []string) error {
		a, err := j.reading.ReadPoints(args[0])
		if err != nil {
			return err
		}
		b, err := j.reading.ReadPoints(args[1])
		if err != nil {
			return err
		}
		if a.Dim != b.Dim {
			return fmt.Errorf("%s has %d-D points, but %s has %d-D points", args[0], a.Dim, args[1], b.Dim)
		}
		if err := j.startFile(); err != nil {
			return err
		}
		found, err := assign.Match(j.ctx, a.Data, b.Data, a.Dim)
		if err != nil {
			return fmt.Errorf("%s and %s: %w", args[0], args[1], err)
		}
		j.summary.say("Matched %d of %d points to %d at a cost of %.12g, proved optimal to within %.1g.", len(found.Pairs), a.Len(), b.Len(), found.Cost, found.Gap)
		j.summary.say("The pairs are in %s.", j.out.Final(""))
		j.summary.set("pairs", len(found.Pairs))
		j.summary.set("cost", found.Cost)
		j.summary.set("gap", found.Gap)
		return j.out.Write("", func(w io.Writer) error { return writePairs(w, found, *certificate) })
	}).weightsFlag(cmd)
	return cmd
}

func writePairs(w io.Writer, found assign.Matching, certificate bool) error {
	columns := 2
	if certificate {
		columns = 4
	}
	rows := table.NewWriter(w, []string{"a", "b", "dual_a", "dual_b"}[:columns]...)
	for _, pair := range found.Pairs {
		if certificate {
			rows.Row(pair.A, pair.B, found.DualA[pair.A], found.DualB[pair.B])
		} else {
			rows.Row(pair.A, pair.B)
		}
	}
	return rows.Flush()
}
