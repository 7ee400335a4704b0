package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/landmarks"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

func init() { commands = append(commands, transferCommand) }

func transferCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "transfer MODEL INPUT... --from ITEM --landmarks FILE -o FILE",
		Short: "Carry the landmarks of one item, or of a few, to all",
		Long: `Carry the landmarks placed on one item to every item, through a model's
correspondence. The items need not be those that the model was fitted to.

Give --from and --landmarks several times to combine sources, which is more
accurate. A table beside FILE then says how far they disagree on each landmark.

Landmarks are read and written in each item's own coordinates. FILE is .npy,
.csv or .tps; .particles and .mrk.json make a folder with a file for each item.`,
		Example: `  congeal transfer out meshes --from meshes/001.ply --landmarks 001.mrk.json -o all.tps
  congeal transfer out meshes --from meshes/001.ply --from meshes/007.ply --landmarks both.tps -o all.tps`,
		Args: cobra.MinimumNArgs(2),
	}
	from := cmd.Flags().StringArray("from", nil, "an item that has landmarks; it must be among the input")
	files := cmd.Flags().StringArray("landmarks", nil, "its landmarks, or those of all sources: a table, .npy, .tps, .fcsv, .mrk.json or .particles")
	newJob(cmd, "the file of landmarks to write", func(j *job, args []string) error {
		if len(*from) == 0 || len(*files) != 1 && len(*files) != len(*from) {
			return usagef("name each source with --from, and its landmarks with --landmarks")
		}
		if err := landmarks.CheckPath(j.target); err != nil {
			return usageError{err}
		}
		return j.transfer(args[0], args[1:], *from, *files)
	}).inputFlags(cmd)
	return cmd
}

// readSources also returns the landmarks' names, or nil.
func readSources(items *format.Collection, from, files []string) (sources []model.Source, names []string, err error) {
	for k, name := range from {
		i, err := items.Find(name)
		if err != nil {
			return nil, nil, err
		}
		file := files[k%len(files)]
		marks, err := landmarks.Of(file, items, i)
		switch {
		case err != nil:
			return nil, nil, err
		case k > 0 && len(files) == 1 && fmt.Sprint(marks.Points) == fmt.Sprint(sources[0].Landmarks):
			return nil, nil, fmt.Errorf("%s gives %s and %s the same landmarks: give each source its own --landmarks", file, from[0], name)
		case names == nil:
			names = marks.Names
		case marks.Names != nil && !slices.Equal(marks.Names, names) && slices.Equal(slices.Sorted(slices.Values(marks.Names)), slices.Sorted(slices.Values(names))):
			return nil, nil, fmt.Errorf("%s lists the landmarks in another order than an earlier source", file)
		}
		sources = append(sources, model.Source{Item: i, Landmarks: marks.Points})
	}
	return sources, names, nil
}

func (j *job) transfer(modelPath string, inputs, from, files []string) error {
	m, err := readModel(modelPath)
	if err != nil {
		return err
	}
	items, err := j.open(inputs...)
	if err != nil {
		return err
	}
	sources, names, err := readSources(items, from, files)
	if err != nil {
		return err
	}
	if err := j.startFile(); err != nil {
		return err
	}
	all, err := m.TransferFrom(j.ctx, items, sources, j.progress)
	if err != nil {
		return err
	}
	count := sources[0].Landmarks.Len()
	j.summary.say("Carried %d landmarks from %s to %d items, and wrote %s.", count, strings.Join(from, ", "), len(all)-len(sources), j.target)
	j.sayTransferred(items, all)
	j.summary.set("items", len(all))
	j.summary.set("landmarks", count)
	if len(sources) > 1 || slices.ContainsFunc(all, func(t model.Transferred) bool { return slices.Contains(t.Missing, true) }) {
		if err := j.writeChecks(items, all, names); err != nil {
			return err
		}
	}
	return landmarks.Write(j.out.Path(""), items, names, func(i int) (bag.Bag, error) { return all[i].Landmarks, nil })
}

// sayTransferred names the items that are not ok, since no format of landmarks has a place for the status.
func (j *job) sayTransferred(items item.Collection, all []model.Transferred) {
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
	j.summary.set("flagged", flagged)
}

// writeChecks writes beside the landmarks how far the sources disagree on each, and whether it is an estimate.
func (j *job) writeChecks(items item.Collection, all []model.Transferred, names []string) error {
	type check struct {
		text         string
		disagreement float64
	}
	var worst []check
	beside := func(path string) string {
		return strings.TrimSuffix(strings.TrimSuffix(path, filepath.Ext(path)), ".mrk") + "-checks.csv"
	}
	err := output.Create(beside(j.out.Path("")), func(w io.Writer) error {
		rows := table.NewWriter(w, "name", "landmark", "disagreement", "missing")
		for i, t := range all {
			for l, disagreement := range t.Disagreement {
				label := strconv.Itoa(l + 1)
				if names != nil {
					label = names[l]
				}
				if rows.Row(items.Name(i), label, disagreement, t.Missing[l]); !math.IsNaN(disagreement) {
					worst = append(worst, check{label + " on " + items.Name(i), disagreement})
				}
			}
		}
		return rows.Flush()
	})
	if len(worst) > 0 {
		slices.SortStableFunc(worst, func(a, b check) int { return cmp.Compare(b.disagreement, a.disagreement) })
		j.summary.say("The sources disagree by %.3g at the median, and most, by %.3g, on landmark %s.", worst[len(worst)/2].disagreement, worst[0].disagreement, worst[0].text)
	}
	j.summary.say("%s says which landmarks to check.", beside(j.target))
	return err
}
