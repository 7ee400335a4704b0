package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, projectCommand) }

func projectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "project MODEL INPUT... -o DIR",
		Short: "Fit new items to a model, and rank the odd ones",
		Long: `Pose each new item, put it in correspondence with a model, and score it.

DIR gets points.npy, aligned.npy, scores.csv and report.html. In scores.csv, rank
is the share of ordinary items that are less odd; above 0.99 it is flagged. For
photographs, departure/ has a map of where each departs from the model.`,
		Example: "  congeal project out/model.congeal sample/digits.npy -o new",
		Args:    cobra.MinimumNArgs(2),
	}
	export, groups, masks := exportFlag(cmd), comparisonFlags(cmd), maskFlag(cmd)
	newJob(cmd, "the folder to write", func(j *job, args []string) error {
		m, err := readModel(args[0])
		if err != nil {
			return err
		}
		if masks.path != "" && !m.TakesMasks() {
			return fmt.Errorf("--mask has no use with %s, which was fitted without masks", args[0])
		}
		files, err := j.open(args[1:]...)
		if err != nil {
			return err
		}
		if err := groups.prepare(j, files); err != nil {
			return err
		}
		items, err := masks.apply(j, files)
		if err != nil {
			return err
		}
		if err := j.startFolder(); err != nil {
			return err
		}
		result, err := m.ProjectAll(j.ctx, items, j.progress)
		if err != nil {
			return err
		}
		j.summary.say("Projected %d items on a model of %s with %d modes.", result.Len(), m.Kind, m.Rank())
		if err := j.writeFitted(items, result, *export); err != nil {
			return err
		}
		if err := j.writeDepartureMaps(files, result); err != nil {
			return err
		}
		if err := groups.compare(j, result); err != nil {
			return err
		}
		return j.reportProject(items, result, groups)
	}).inputFlags(cmd)
	return cmd
}
