package pictures

import (
	"errors"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
)

// inkClarity is the clarity above which images are drawings rather than photographs.
const inkClarity = 0.8

// AreInk reports whether the items are drawings on a plain ground.
func AreInk(sample []item.Item) bool {
	if sample[0].Image == nil {
		return false
	}
	var clarities []float64
	for _, it := range sample {
		clarities = append(clarities, bag.Ink(it.Image).Clarity)
	}
	return core.Median(clarities) > inkClarity
}

// GreyCanvas returns a one-channel canvas that is as large as the usual image.
func GreyCanvas(sample []item.Item) core.Canvas {
	var widths, heights []float64
	for _, it := range sample {
		widths, heights = append(widths, float64(it.Image.W)), append(heights, float64(it.Image.H))
	}
	return core.Canvas{W: int(core.Median(widths)), H: int(core.Median(heights)), Channels: 1, Slices: 1, Type: sample[0].Image.Type}
}

// InkCanvas returns the canvas of some drawings, with their levels of paper and ink, and their usual area of ink in pixels.
func InkCanvas(sample []item.Item) (canvas core.Canvas, area float64, err error) {
	canvas = GreyCanvas(sample)
	areas, papers, inks := []float64{}, []float64{}, []float64{}
	for _, it := range sample {
		if ink := bag.Ink(it.Image); !ink.Blank() {
			area := 0.0
			for _, v := range ink.Pix {
				area += float64(v)
			}
			areas, papers, inks = append(areas, area), append(papers, ink.Paper), append(inks, ink.Ink)
		}
	}
	if len(areas) == 0 {
		return canvas, 0, errors.New("the images are blank")
	}
	// The middle item gives both levels, which a mix of polarities would otherwise merge.
	usual := slices.Index(papers, core.Median(papers))
	canvas.Background, canvas.Foreground = papers[usual], inks[usual]
	return canvas, core.Median(areas), nil
}

// Inked returns the image of ink that runs from 0 to 1, and spoils the plane.
func Inked(c core.Canvas, ink *raster.Plane) *raster.Image {
	for i, v := range ink.Pix {
		ink.Pix[i] = float32(c.Background + float64(v)*(c.Foreground-c.Background))
	}
	return raster.FromPlanes(c.Type, ink)
}
