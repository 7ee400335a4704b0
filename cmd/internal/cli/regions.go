package cli

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

// regionFlags gives a command the flags that say which part of photographs to model, and how finely.
func regionFlags(cmd *cobra.Command, o *model.PhotoOptions) *maskPath {
	choiceFlag(cmd, &o.Region, "region", "the part of each photograph to model (default: its alpha channel if that leaves anything out, or else the whole, less any clutter)",
		model.WholeRegion, model.AlphaRegion, model.ThresholdRegion, model.SkinRegion)
	cmd.Flags().Float64Var(&o.Threshold, "threshold", 0, "the grey level that parts the region from the ground (default: found in each image)")
	cmd.Flags().IntVar(&o.Size, "size", 0, "the longer side, in pixels, at which large photographs are modelled (default: about 128)")
	return maskFlag(cmd)
}

type maskPath struct{ path string }

func maskFlag(cmd *cobra.Command) *maskPath {
	masks := new(maskPath)
	cmd.Flags().StringVar(&masks.path, "mask", "", "masks of the photographs: one image for all, or a folder or stack with one for each, in the same order")
	return masks
}

// apply returns the items with their masks, if any were given.
func (p *maskPath) apply(j *job, items item.Collection) (item.Collection, error) {
	if p.path == "" {
		return items, nil
	}
	masks, err := format.Open([]string{p.path}, format.Options{As: format.Images})
	if err != nil {
		return nil, err
	}
	j.opened = append(j.opened, masks)
	if items, err = model.Masked(items, masks); err != nil {
		return nil, fmt.Errorf("%s: %w", p.path, err)
	}
	return items, nil
}

func (j *job) sayWorkingSize(m *model.Model) {
	if w, h := m.WorkingSize(); w > 0 {
		j.summary.say("Working size %dx%d, for images of %dx%d; points are in each item's own pixels.", w, h, m.Canvas.W, m.Canvas.H)
		j.summary.set("working_size", []int{w, h})
		j.summary.set("object_share", m.ObjectShare())
	}
	if share := m.ObjectShare(); share == 0 {
		j.summary.say("No object was found that most of the images show, so no pose is sure. Crop or mask them or, if they are already in register, give --pose none.")
	} else if share < 1 {
		j.summary.say("The object covers %.0f%% of the frame. What lies around it is not modelled, and counts as unexplained; --region whole keeps it.", 100*share)
	}
}

// numbered returns the name of picture i of count in a folder of the output.
func numbered(folder string, i, count int) string {
	return fmt.Sprintf("%s/%0*d.png", folder, len(strconv.Itoa(count-1)), i)
}

// writeDepartureMaps writes a picture for each row of a projection of photographs. They
// share a scale, on which white is half the range of the training images.
func (j *job) writeDepartureMaps(items item.Collection, result *model.Result) error {
	m := result.Model
	if w, _ := m.WorkingSize(); w == 0 || j.resultsOnly {
		return nil
	}
	gain := float32(2 * math.MaxUint8 / (m.Canvas.Foreground - m.Canvas.Background))
	draw := func(i int) (*raster.Image, error) {
		f, err := result.Item(i)
		if err != nil || f.Departure == nil {
			return raster.NewImage(raster.Layout{W: m.Canvas.W, H: m.Canvas.H}), err
		}
		it, err := items.Item(i)
		if err != nil {
			return nil, err
		}
		if it.Image == nil {
			it.Image = it.Clip[0]
		}
		departure := m.DepartureMap(f, it.Image.W, it.Image.H)
		simd.Scale(departure.Pix, gain)
		return raster.FromPlanes(raster.Uint8, departure), nil
	}
	j.summary.say("%s has a map of where each item departs from the model, numbered by row from 0.", j.out.Final("departure"))
	return j.writePictures("departure", result.Len(), draw)
}

// writePictures draws and compresses pictures on all cores, into a folder of the output.
func (j *job) writePictures(folder string, count int, draw func(i int) (*raster.Image, error)) error {
	encode := func(i int) (*bytes.Buffer, error) {
		image, err := draw(i)
		if err != nil {
			return nil, err
		}
		encoded := new(bytes.Buffer)
		return encoded, picture.WritePNG(encoded, image)
	}
	return parallel.Ordered(j.ctx, count, encode, func(i int, encoded *bytes.Buffer) error {
		j.progress("writing "+folder, i+1, count)
		return j.out.Write(numbered(folder, i, count), func(w io.Writer) error {
			_, err := encoded.WriteTo(w)
			return err
		})
	})
}
