package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func init() { commands = append(commands, alignCommand) }

// alignFlags are the options of align, with those that name things still as text.
type alignFlags struct {
	options                align.Options
	reference, mask, model string
	channel                int
	warping                *warping
	groups                 *groupTable
}

func alignCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "align INPUT... -o DIR",
		Short: "Bring a stack or a set of images into one frame, with no reference image",
		Long: `Congeal images: find for each the transform that brings it into a frame common to all.
Writes transforms.csv, the aligned images, their mean, a model that later images
can join, and a report. Blank and unrelated images are flagged and left in place.`,
		Example: `  congeal align movie.tif -o steady
  congeal align scans/ --warp -o atlas
  congeal align glyphs/ --transform affine --objective entropy -o congealed
  congeal align day2.tif --model steady/alignment.congeal -o day2`,
		Args: cobra.MinimumNArgs(1),
	}
	a := &alignFlags{options: align.Options{Family: align.Auto, Objective: align.LeastSquares}}
	choiceFlag(cmd, &a.options.Family, "transform", "the kind of motion; auto takes the simplest that the images support",
		group.Translation, group.Rigid, group.Similarity, group.Affine, group.Homography, align.Auto)
	choiceFlag(cmd, &a.options.Objective, "objective", "what to lower at each pixel: robust variance, or the original method's entropy",
		align.LeastSquares, align.Entropy)
	flags := cmd.Flags()
	flags.StringVar(&a.reference, "reference", "", "the `item` that stays still, such as movie.tif#0 (default: the average pose)")
	flags.StringVar(&a.mask, "mask", "", "an `image` of the items' size that is 0 at the pixels to ignore")
	flags.StringVar(&a.model, "model", "", "join the frame of an earlier run's alignment.congeal `file`")
	flags.IntVar(&a.channel, "channel", 0, "the channel to align on, counting from 0 (default: the first, or the brightness of colour)")
	flags.BoolVar(&a.options.Planar, "planar", false, "move all the slices of a Z-stack alike and within their plane (default: align in three dimensions)")
	flags.BoolVar(&a.options.Warp, "warp", false, "add a smooth local warp to each transform, for tissue that bends or subjects that differ; it changes shapes")
	a.warping, a.groups = warpFlags(cmd), groupsFlag(cmd)
	j := newJob(cmd, "the `folder` to write", func(j *job, args []string) error {
		if flags.Changed("channel") {
			a.options.Channel = &a.channel
		}
		return a.run(j, args)
	})
	j.inputFlags(cmd)
	return cmd
}

func (a *alignFlags) run(j *job, args []string) error {
	switch {
	case a.channel < 0:
		return usagef("--channel counts from 0")
	case a.model != "" && (a.reference != "" || a.options.Objective == align.Entropy):
		return usagef("--model fixes the frame and the template, so it goes with neither --reference nor --objective entropy")
	}
	if j.reading.As == "" {
		j.reading.As = format.Images
	}
	items, err := j.openSeries(a.warping, args...)
	if err != nil {
		return err
	}
	if err := a.resolve(j, items); err != nil {
		return err
	}
	if err := j.startFolder(); err != nil {
		return err
	}
	a.options.Engine, a.options.SkipMeans = j.engine, j.resultsOnly
	result, err := align.Align(j.ctx, items, a.options, j.progress)
	if err != nil {
		return err
	}
	summariseAlignment(j, items, result)
	if err := a.write(j, items, result); err != nil {
		return err
	}
	return j.reportAlign(items, result, a.groups)
}

// resolve finds and reads what the flags name.
func (a *alignFlags) resolve(j *job, items *format.Collection) error {
	if a.reference != "" {
		i, err := items.Find(a.reference)
		if err != nil {
			return fmt.Errorf("--reference: %w", err)
		}
		a.options.Reference = &i
	}
	if a.mask != "" {
		mask, err := readAlignMask(a.mask)
		if err != nil {
			return fmt.Errorf("--mask: %w", err)
		}
		a.options.Mask = mask
	}
	if a.model != "" {
		data, err := os.ReadFile(a.model)
		if err != nil {
			return err
		}
		if a.options.Model, err = align.DecodeModel(data); err != nil {
			return fmt.Errorf("%s: %w", a.model, err)
		}
		if a.options.Model.Volumes() {
			if err := items.KeepVolume(); err != nil {
				return err
			}
		}
	}
	return a.groups.match(j, items)
}

func readAlignMask(path string) (*raster.Plane, error) {
	masks, err := format.Open([]string{path}, format.Options{As: format.Images})
	if err != nil {
		return nil, err
	}
	defer masks.Close()
	if masks.Len() != 1 {
		return nil, fmt.Errorf("%s holds %d images; give one, which serves for every item", path, masks.Len())
	}
	m, err := item.Image(masks, 0)
	if err != nil {
		return nil, err
	}
	mask := m.Gray()
	if m.Alpha {
		for i, opacity := range m.Channel(m.Channels - 1).Pix {
			mask.Pix[i] *= opacity
		}
	}
	return mask, nil
}

func (a *alignFlags) write(j *job, items *format.Collection, result *align.Result) error {
	table := result.Table(items)
	columns := []transforms.Column{{Name: "log_density", Value: func(i int) any { return result.Items[i].LogDensity }}}
	var err error
	if table.Warps != nil {
		err = j.out.Write(transforms.WarpFile, func(w io.Writer) error {
			column, err := transforms.WriteWarps(w, table)
			columns = append(columns, column)
			return err
		})
	}
	if err == nil {
		err = j.out.Write("transforms.csv", func(w io.Writer) error { return transforms.Write(w, table, columns...) })
	}
	if err == nil && result.Model != nil {
		err = j.out.Write("alignment.congeal", result.Model.Encode)
	}
	if err == nil && result.MeanAfter != nil {
		name := "mean.tif"
		if result.Frame.D > 0 { // a template stays in the format of its volumes, with its place in space
			name = "mean" + items.StackExtension()
		}
		_, err = format.Write(j.out.Path(name), item.Images(result.Mean()))
	}
	if err != nil {
		return err
	}
	j.summary.say("Wrote %s.", j.out.Final("transforms.csv"))
	return j.writeAligned(items, table, a.warping)
}
