package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/raster"
)

// A warping is the flags of a command that writes moved images.
type warping struct {
	align.ApplyOptions
	series      int
	stackFormat string
}

func warpFlags(cmd *cobra.Command) *warping {
	o := new(warping)
	cmd.Flags().IntVar(&o.series, "series", 0, "the stage position or other series to take from an OME-TIFF that has several, from 1")
	cmd.Flags().BoolVar(&o.Crop, "crop", false, "keep only the area that every ok item covers")
	choiceFlag(cmd, &o.Interpolation, "interpolation", "how to find values between pixels (default: spline; cubic for ink on paper; nearest for labels and masks)",
		raster.Nearest, raster.Linear, raster.Cubic, raster.Spline)
	if cmd.Name() == "align" { // apply is told by the name of its output
		choiceFlag(cmd, &o.stackFormat, "stack-format", "write the aligned items as one stack of this format (default: in the input's form)", "tif", "npy")
	}
	cmd.Flags().Func("fill", "the `number`, or nan, for where an item does not reach (default: 0, or the value of a plain border)", func(text string) error {
		fill, err := strconv.ParseFloat(text, 64)
		if o.Fill = &fill; err != nil {
			return errors.New("give a number or nan")
		}
		return nil
	})
	return o
}

// openSeries is open, but for a file of several movies, of which it takes the one that was asked for.
func (j *job) openSeries(o *warping, paths ...string) (*format.Collection, error) {
	items, err := j.open(paths...)
	if err != nil {
		return nil, err
	}
	return items, items.SelectMovie(o.series)
}

// writeAligned adds the aligned images to the output folder: one file for a stack, such as aligned.tif, and otherwise aligned/.
func (j *job) writeAligned(items *format.Collection, table transforms.Table, o *warping) error {
	switch {
	case j.resultsOnly && o.stackFormat != "":
		return usagef("--stack-format is for the stack, which --results-only leaves out")
	case j.resultsOnly:
		return nil
	case o.stackFormat != "":
		return j.writeMoved("aligned."+o.stackFormat, items, table, o.ApplyOptions)
	}
	if items.IsStack() {
		return j.writeMoved("aligned"+items.StackExtension(), items, table, o.ApplyOptions)
	}
	return j.writeMoved("aligned", items, table, o.ApplyOptions)
}

// writeMoved writes the items, moved by the table's transforms, as the named part of the output.
func (j *job) writeMoved(part string, items *format.Collection, table transforms.Table, o align.ApplyOptions) error {
	moved, err := align.Apply(j.ctx, items, table.Transforms, o.For(table))
	if err != nil {
		return err
	}
	if err := items.WriteLike(j.ctx, j.out.Path(part), moved, j.progress); err != nil {
		return err
	}
	how := ""
	if moved.Interpolation != "" {
		j.summary.set("interpolation", moved.Interpolation)
		if how = fmt.Sprintf(", with %s interpolation", moved.Interpolation); moved.Labels {
			how += " because the images look like labels or masks"
		}
	}
	j.summary.say("Wrote %s%s.", j.out.Final(part), how)
	j.sayCrop(moved.Mapping)
	return nil
}

func (j *job) sayCrop(m *align.Mapping) {
	crop, slices := m.Crop, m.CropSlices
	if crop.Empty() {
		return
	}
	box := map[string]int{"x": crop.Min.X, "y": crop.Min.Y, "width": crop.Dx(), "height": crop.Dy()}
	j.summary.say("The crop is %d x %d pixels, from (%d, %d) of the common frame.", crop.Dx(), crop.Dy(), crop.Min.X, crop.Min.Y)
	if slices[1] > 0 {
		box["z"], box["depth"] = slices[0], slices[1]-slices[0]
		j.summary.say("It keeps %d slices, from slice %d.", box["depth"], box["z"])
	}
	j.summary.set("crop", box)
}
