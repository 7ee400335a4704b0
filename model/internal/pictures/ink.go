package pictures

import (
	"cmp"
	"errors"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
)

// styleArray holds the kind and the polarity of a model's drawings.
const styleArray = "ink_style"

// Survey returns the style of the items, which must be images.
func Survey(sample []item.Item) figure.Style {
	images := make([]*raster.Image, len(sample))
	for i, it := range sample {
		images[i] = it.Image
	}
	return figure.Survey(images...)
}

// KeepStyle stores how a model's drawings were read, so that new ones are read alike.
func KeepStyle(m *core.Model, s figure.Style) {
	m.Arrays[styleArray] = []float64{float64(s.Kind), float64(s.Polarity)}
}

// StyleOf returns what [KeepStyle] stored. A model without it reads each image on its own evidence.
func StyleOf(m *core.Model) (s figure.Style) {
	if kept := m.Arrays[styleArray]; len(kept) == 2 {
		s.Kind, s.Polarity = figure.Kind(min(max(kept[0], 0), float64(figure.Photograph))), figure.Polarity(cmp.Compare(kept[1], 0))
	}
	return s
}

// AreInk reports whether the items are drawings on a plain ground.
func AreInk(sample []item.Item) bool {
	return sample[0].Image != nil && Survey(sample).Kind != figure.Photograph
}

// InkCanvas returns the canvas of some drawings, with their usual levels of paper and ink, and their usual area of ink in pixels.
func InkCanvas(sample []item.Item) (canvas core.Canvas, area float64, err error) {
	style := Survey(sample)
	canvas = GreyCanvas(sample)
	canvas.Background, canvas.Foreground = style.Paper, style.Ink
	var areas []float64
	for _, it := range sample {
		ink := style.Separate(it.Image)
		if ink.Blank() {
			continue
		}
		if areas = append(areas, 0); ink.Paper == style.Paper && ink.Ink == style.Ink {
			canvas.Type = it.Image.Type // in which those levels are meant
		}
		for _, v := range ink.Pix {
			areas[len(areas)-1] += float64(v)
		}
	}
	if len(areas) == 0 {
		return canvas, 0, errors.New("the images are blank")
	}
	return canvas, core.Median(areas), nil
}

// Inked returns the image of ink that runs from 0 to 1, and spoils the plane.
func Inked(c core.Canvas, ink *raster.Plane) *raster.Image {
	for i, v := range ink.Pix {
		ink.Pix[i] = float32(c.Background + float64(v)*(c.Foreground-c.Background))
	}
	return raster.FromPlanes(c.Type, ink)
}
