package pictures

import (
	"errors"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
)

// GreyCanvas returns a one-channel canvas that is as large as the usual image.
func GreyCanvas(sample []item.Item) core.Canvas {
	var widths, heights []float64
	for _, it := range sample {
		widths, heights = append(widths, float64(it.Image.W)), append(heights, float64(it.Image.H))
	}
	return core.Canvas{W: int(core.Median(widths)), H: int(core.Median(heights)), Channels: 1, Slices: 1, Type: sample[0].Image.Type}
}

// ColourCanvas returns the canvas of some images, and settles their region.
func ColourCanvas(images []item.Item, region core.Region) (core.Canvas, core.Region, error) {
	canvas := GreyCanvas(images)
	canvas.Channels = ColourCount(images[0].Image.Layout)
	if slices.ContainsFunc(images, func(it item.Item) bool { return it.Image.RGB }) {
		canvas.Channels, canvas.RGB = 3, true
	}
	switch cutOut := slices.ContainsFunc(images, func(it item.Item) bool { return Transparent(it.Image) }); {
	case region == core.AlphaRegion && !cutOut:
		return canvas, "", errors.New("the images have no alpha channel or mask that leaves anything out")
	case region == core.SkinRegion && !canvas.RGB:
		return canvas, "", errors.New("skin cannot be found in images without colour")
	case cutOut && (region == core.AlphaRegion || region == core.AutoRegion):
		canvas.Channels, canvas.Alpha = canvas.Channels+1, true
		return canvas, core.AlphaRegion, nil
	case region == "" || region == core.AutoRegion:
		region = core.WholeRegion
	}
	return canvas, region, nil
}
