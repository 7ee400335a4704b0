package cli

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func init() { commands = append(commands, applyCommand) }

func applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply TRANSFORMS INPUT... -o OUT",
		Short: "Bring other channels, label images or points into the common frame, or back",
		Long: `Move images or points by the transforms that align found. Rows pair with items by
order, and the counts must agree. One table of points may serve for all items if
it has a frame column. With --inverse, one image or table on the common frame,
such as labels drawn on the template, is taken to every item.

The output has the form of the input: name a .tif or .npy for a stack, a .csv for
one table, and a folder for many files.`,
		Example: `  congeal apply out/transforms.csv red.tif -o red-aligned.tif
  congeal apply out/transforms.csv spots.csv -o spots-aligned.csv
  congeal apply out/transforms.csv masks/ --inverse -o raw-masks`,
		Args: cobra.MinimumNArgs(2),
	}
	var (
		labels     bool
		firstFrame int
		points     format.PointTables
	)
	o, flags := warpFlags(cmd), cmd.Flags()
	flags.BoolVar(&o.Inverse, "inverse", false, "go from the common frame back to each item's own")
	flags.BoolVar(&labels, "labels", false, "the images are labels: make no new values (found unasked where it is clear)")
	flags.StringVar(&points.FrameColumn, "frame-column", "", "the `name` of the column that says which item a point is in (default: frame, t, slice, item or name)")
	flags.IntVar(&firstFrame, "first-frame", 0, "the number of the first item in that column (default: 0 or 1, as its numbers show)")
	flags.Float64Var(&points.PixelSize, "pixel-size", 0, "the length of a pixel, for tables whose positions are not in pixels")
	flags.Float64Var(&points.SliceStep, "slice-step", 0, "the distance between slices, in the unit of --pixel-size")
	cmd.MarkFlagsMutuallyExclusive("labels", "interpolation")
	j := newJob(cmd, "the file or folder to write", func(j *job, args []string) error {
		if !(points.PixelSize >= 0) || math.IsInf(points.PixelSize, 0) {
			return usagef("--pixel-size must be a positive number")
		}
		if !(points.SliceStep >= 0) || math.IsInf(points.SliceStep, 0) {
			return usagef("--slice-step must be a positive number")
		}
		if labels {
			o.Interpolation = raster.Nearest
		}
		if flags.Changed("first-frame") {
			points.FirstFrame = &firstFrame
		}
		table, err := transforms.Read(args[0])
		if err != nil {
			return err
		}
		if points.Paths = format.FindTables(args[1:], j.reading.As); points.Paths != nil {
			err = j.applyToTables(args[0], table, points, o.ApplyOptions)
		} else {
			err = j.applyToItems(args[0], table, args[1:], o)
		}
		j.sayUnaligned(table)
		return err
	})
	j.inputFlags(cmd)
	return cmd
}

func (j *job) applyToItems(path string, table transforms.Table, inputs []string, o *warping) error {
	items, err := j.openSeries(o, inputs...)
	if err != nil {
		return err
	}
	if table.Frame.D > 1 && (items.Len() != len(table.Names) || items.Len() == table.Frame.D) {
		if err := items.KeepVolume(); err != nil {
			return err
		}
	}
	if items.Len() == 1 && o.Inverse && len(table.Names) > 1 {
		return j.applyToAll(table, items, o.ApplyOptions)
	}
	if items.Len() != len(table.Names) {
		return fmt.Errorf("%s has %d rows, and the input has %d items (%s to %s); they pair by order, so the counts must agree",
			path, len(table.Names), items.Len(), items.Name(0), items.Name(items.Len()-1))
	}
	names := make([]string, items.Len())
	for i := range names {
		names[i] = items.Name(i)
	}
	if err := table.CheckOrder(names); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := j.startFile(); err != nil {
		return err
	}
	j.summary.set("items", items.Len())
	return j.writeMoved("", items, table, o.ApplyOptions)
}

// applyToAll takes one item from the common frame to each of the table's.
func (j *job) applyToAll(table transforms.Table, one *format.Collection, o align.ApplyOptions) error {
	moved, err := align.Apply(j.ctx, one, table.Transforms, o.For(table))
	if err == nil {
		err = j.startFile()
	}
	if err == nil {
		err = one.WriteEachLike(j.ctx, j.out.Path(""), rowNamed{moved, table.Names}, j.progress)
	}
	if err != nil {
		return err
	}
	j.summary.set("items", moved.Len())
	j.summary.set("interpolation", moved.Interpolation)
	j.summary.say("Wrote %s, with %s in the frame of each of %d items.", j.out.Final(""), one.Name(0), moved.Len())
	j.sayCrop(moved.Mapping)
	return nil
}

// rowNamed gives items the names of a table's rows.
type rowNamed struct {
	item.Collection
	names []string
}

func (r rowNamed) Name(i int) string { return cmp.Or(r.names[i], strconv.Itoa(i)) }

func (j *job) applyToTables(path string, table transforms.Table, points format.PointTables, o align.ApplyOptions) error {
	mapping, err := align.NewMapping(table.Transforms, o.For(table))
	if err == nil {
		err = table.CheckOrder(points.Paths)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := j.startFile(points.Paths...); err != nil {
		return err
	}
	points.ForAll = o.Inverse
	count, err := points.Move(j.ctx, j.out.Path(""), table.Names, mapping)
	j.summary.say("Wrote %s, with %d points.", j.target, count)
	j.summary.set("points", count)
	j.sayCrop(mapping)
	return err
}

// sayUnaligned warns of the rows whose transforms align did not trust.
func (j *job) sayUnaligned(table transforms.Table) {
	var names []string
	for i, status := range table.Status {
		if status != item.OK {
			names = append(names, table.Names[i])
		}
	}
	if j.summary.set("not_ok", len(names)); len(names) > 0 {
		j.summary.say("Not aligned, by their status: %d of %d rows, the first being %s.", len(names), len(table.Status), names[0])
	}
}
