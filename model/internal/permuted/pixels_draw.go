package permuted

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// draw shows in each frame of a clip the tuples whose turn it is. Each sampled frame gave an equal share of them.
func (pixelBags) draw(m *core.Model, tuples bag.Bag) item.Item {
	s, rows := samplingOf(m), make([]int32, tuples.Len())
	for j := range rows {
		rows[j] = int32(j)
	}
	if s.keys > 1 {
		slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(tuples.At(int(a))[2], tuples.At(int(b))[2]) })
	}
	keys, frames := make([]*raster.Image, s.keys), make([]*raster.Image, s.length)
	for k := range keys {
		keys[k] = s.drawFrame(m, tuples.Select(rows[k*len(rows)/s.keys:(k+1)*len(rows)/s.keys]))
	}
	for f, k := range pictures.Spaced(s.keys, s.length) {
		frames[f] = keys[k]
	}
	return pictures.ItemOfFrames(frames, s.keys > 1)
}

func (s sampling) drawFrame(m *core.Model, tuples bag.Bag) *raster.Image {
	canvas := m.Canvas
	image, colours, ground := raster.NewImage(canvas.Layout), pictures.ColourCount(canvas.Layout), float32(canvas.Background)
	var cover *raster.Plane
	if s.region != core.WholeRegion {
		cover = regionOf(tuples, canvas)
	}
	for c := range colours {
		values := tuples.Columns(3)
		for j := range values.Len() {
			values.At(j)[2] = tuples.At(j)[s.firstValue()+c] / m.Arrays[weightArray][0]
		}
		plane := values.DrawValues(canvas.W, canvas.H, ground)
		for i := 0; cover != nil && !canvas.Alpha && i < len(plane.Pix); i++ {
			plane.Pix[i] = ground + cover.Pix[i]*(plane.Pix[i]-ground)
		}
		image.SetPlane(c, plane)
	}
	if canvas.Alpha {
		image.SetPlane(colours, pictures.MapPlane(cover, func(v float32) float32 { return v * float32(pictures.Opaque(canvas.Type)) }))
	}
	return image
}

// regionOf returns the area that tuples cover, from 0 to 1. A model's tuples bunch where
// their values vary, so gaps of a few times their spacing are closed.
func regionOf(tuples bag.Bag, canvas core.Canvas) *raster.Plane {
	ink, area := tuples.DrawInk(canvas.W, canvas.H), 0.0
	for _, v := range ink.Pix {
		area += float64(v)
	}
	spacing := math.Sqrt(area / float64(max(tuples.Len(), 1)))
	return pictures.MapPlane(ink.Blur(2*spacing), func(v float32) float32 { return min(8*(v-0.35), 1) })
}
