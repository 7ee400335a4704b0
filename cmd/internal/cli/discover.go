package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/report"
)

func init() { commands = append(commands, discoverCommand) }

func discoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discover INPUT... -o DIR",
		Short: "Sort unlabelled glyphs, silhouettes or shapes into groups",
		Long: `Sort images of ink, outlines, point sets or meshes into groups with no labels,
and align each group.

DIR gets groups.csv, each group's mean in means/ and most typical item in typical/,
and report.html. Rename the files in typical/ to use them as the examples of classify.`,
		Example: `  congeal discover sample/digits.npy --classes 10 -o out
  congeal discover masks --mirror -o out`,
		Args: cobra.MinimumNArgs(1),
	}
	var o classify.DiscoverOptions
	cmd.Flags().IntVar(&o.Groups, "classes", 0, "how many groups to make (default: the number into which the items part most cleanly)")
	poseFlags(cmd, &o.Pose, &o.Mirror, "glyphs are upright, silhouettes and shapes in any pose")
	known := groupsFlag(cmd)
	newJob(cmd, "the folder to write", func(j *job, args []string) error {
		o.Seed = j.seed
		if err := o.Validate(); err != nil {
			return usageError{err}
		}
		if known.path != "" && j.resultsOnly {
			return usagef("--groups colours the report, which --results-only leaves out")
		}
		items, err := j.open(args...)
		if err == nil {
			err = known.match(j, items)
		}
		if err == nil {
			err = j.startFolder()
		}
		if err != nil {
			return err
		}
		found, err := classify.Discover(j.ctx, items, o, j.progress)
		if err != nil {
			return err
		}
		j.sayDiscovery(items, found, o.Groups)
		if err := j.out.Write("groups.csv", func(w io.Writer) error { return writeMembers(w, items, found) }); err != nil {
			return err
		}
		if err := j.writeGroups(items, found); err != nil {
			return err
		}
		return writeReport(j, report.Discover, items, found, known)
	}).inputFlags(cmd)
	return cmd
}

func (j *job) sayDiscovery(items item.Collection, d *classify.Discovery, asked int) {
	statuses, sizes, typical, sorted := map[item.Status]int{}, []int{}, []string{}, 0
	for _, m := range d.Items {
		statuses[m.Status]++
	}
	for _, g := range d.Groups {
		sizes, typical, sorted = append(sizes, g.Size), append(typical, items.Name(g.Typical)), sorted+g.Size
	}
	j.summary.say("Sorted %d of %d items, as %s, into %d groups of %d to %d.", sorted, len(d.Items), d.Form, len(sizes), sizes[len(sizes)-1], sizes[0])
	switch {
	case len(sizes) < asked:
		j.summary.say("They do not part into as many as %d.", asked)
	case asked == 0 && d.Separation >= classify.ClearSeparation:
		j.summary.say("They part most cleanly into that number (separation %.1f); --classes sets another.", d.Separation)
	case asked == 0:
		j.summary.say("No number of groups stands out (separation %.1f): the items may be of one kind, or shade into each other. --classes sets the number.", d.Separation)
	}
	if n := statuses[item.Ambiguous]; n > 0 {
		j.summary.say("Items that lie between groups, with the status ambiguous: %d. Look at them.", n)
	}
	if d.Photographs {
		j.summary.say("The images look like photographs, and discover compares ink, so every item has the status doubtful.")
	} else if n := statuses[item.Doubtful]; n > 0 {
		j.summary.say("Items that are like no others, with the status doubtful: %d. They may belong to no group.", n)
	}
	j.summary.set("items", len(d.Items))
	j.summary.set("groups", len(sizes))
	j.summary.set("sizes", sizes)
	j.summary.set("typical", typical)
	j.summary.set("separation", d.Separation)
	j.summary.set("statuses", statuses)
}

// writeMembers numbers the groups from 1.
func writeMembers(w io.Writer, items item.Collection, d *classify.Discovery) error {
	header, dim := []string{"name", "status", "group", "runner_up", "agreement", "distance", "typical"}, d.Dim
	for k := range dim * (dim + 1) {
		header = append(header, fmt.Sprintf("m%d%d", k/(dim+1), k%(dim+1)))
	}
	out := table.NewWriter(w, header...)
	for i, m := range d.Items {
		row := []any{items.Name(i), m.Status}
		if m.Group >= 0 {
			row = append(row, m.Group+1, nil, float32(m.Agreement), float32(m.Distance), d.Groups[m.Group].Typical == i)
			if m.RunnerUp >= 0 {
				row[3] = m.RunnerUp + 1
			}
			for r := range dim {
				for _, v := range m.Pose.Linear[r][:dim] {
					row = append(row, v)
				}
				row = append(row, m.Pose.Shift[r])
			}
		}
		out.Row(append(row, make([]any, len(header)-len(row))...)...)
	}
	return out.Flush()
}

// writeGroups writes each group's mean and typical item, named by its number.
func (j *job) writeGroups(items item.Collection, d *classify.Discovery) error {
	for g := 0; g < len(d.Groups) && !j.resultsOnly; g++ {
		typical, err := items.Item(d.Groups[g].Typical)
		if err != nil {
			return err
		}
		for folder, it := range map[string]item.Item{"means": d.Groups[g].Mean, "typical": typical} {
			if err := os.MkdirAll(j.out.Path(folder), 0o777); err != nil {
				return err
			}
			if _, err := format.Write(filepath.Join(j.out.Path(folder), strconv.Itoa(g+1)+extensionFor(it)), item.List{it}); err != nil {
				return err
			}
		}
	}
	return nil
}

// extensionFor names a format that holds the item as it is.
func extensionFor(it item.Item) string {
	switch m := it.Image; {
	case it.Mesh != nil:
		return ".ply"
	case m == nil:
		return ".csv"
	case (m.Type == raster.Uint8 || m.Type == raster.Uint16) && m.Slices == 1 && (m.Channels == 1 || m.RGB && m.Channels <= 4):
		return ".png"
	}
	return ".tif"
}
