package cli

import (
	"github.com/spf13/cobra"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/item"
)

func init() { commands = append(commands, transferCommand) }

func transferCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "transfer MODEL INPUT... --from ITEM --landmarks FILE -o FILE",
		Short: "Carry one item's landmarks to all",
		Long: `Carry the landmarks placed on one item to every item, through a model's
correspondence. The items need not be those that the model was fitted to.

Landmarks are read and written in each item's own coordinates. FILE is .npy,
.csv or .tps; .particles and .mrk.json make a folder with a file for each item.`,
		Example: "  congeal transfer out/model.congeal meshes --from meshes/001.ply --landmarks 001.mrk.json -o all.tps",
		Args:    cobra.MinimumNArgs(2),
	}
	from := cmd.Flags().String("from", "", "the item that the landmarks are on; it must be among the input")
	landmarks := cmd.Flags().String("landmarks", "", "its landmarks: a table, .npy, .tps, .fcsv, .mrk.json or .particles")
	newJob(cmd, "the file of landmarks to write", func(j *job, args []string) error {
		if *from == "" || *landmarks == "" {
			return usagef("name an item with --from, and its landmarks with --landmarks")
		}
		if err := format.CheckLandmarkPath(j.target); err != nil {
			return usageError{err}
		}
		return j.transfer(args[0], args[1:], *from, *landmarks)
	}).inputFlags(cmd)
	return cmd
}

func (j *job) transfer(modelPath string, inputs []string, from, landmarkPath string) error {
	m, err := readModel(modelPath)
	if err != nil {
		return err
	}
	items, err := j.open(inputs...)
	if err != nil {
		return err
	}
	source, err := items.Find(from)
	if err != nil {
		return err
	}
	landmarks, err := format.ReadLandmarksOf(landmarkPath, items, source)
	if err != nil {
		return err
	}
	if err := j.startFile(); err != nil {
		return err
	}
	all, err := m.Transfer(j.ctx, items, source, landmarks, j.progress)
	if err != nil {
		return err
	}
	j.summary.say("Carried %d landmarks from %s to %d items, and wrote %s.", landmarks.Len(), items.Name(source), len(all)-1, j.target)
	// No format of landmarks has a place for the status, so the summary names the items.
	const mostNamed = 20
	flagged := map[string]item.Status{}
	for i, t := range all {
		if t.Status == item.OK {
			continue
		}
		if flagged[items.Name(i)] = t.Status; len(flagged) <= mostNamed {
			j.summary.say("Check %s: %s.", items.Name(i), t.Status)
		}
	}
	if len(flagged) > mostNamed {
		j.summary.say("And %d more, which --json lists.", len(flagged)-mostNamed)
	}
	j.summary.set("items", len(all))
	j.summary.set("landmarks", landmarks.Len())
	j.summary.set("flagged", flagged)
	return format.WriteLandmarks(j.out.Path(""), items, func(i int) (bag.Bag, error) { return all[i].Landmarks, nil })
}
