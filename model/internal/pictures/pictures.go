// Package pictures holds what the kinds that are made from images share: channels, regions, masks and ink.
package pictures

import (
	"fmt"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// FramesOf returns a clip's frames, an image as one frame, and nil for any other item.
func FramesOf(it item.Item) []*raster.Image {
	if it.Image != nil {
		return []*raster.Image{it.Image}
	}
	return it.Clip
}

// ItemOfFrames is the reverse of [FramesOf].
func ItemOfFrames(frames []*raster.Image, clip bool) item.Item {
	if clip {
		return item.Item{Clip: frames}
	}
	return item.Item{Image: frames[0]}
}

// ColourCount returns the number of channels other than alpha.
func ColourCount(l raster.Layout) int {
	if l.Alpha {
		return l.Channels - 1
	}
	return l.Channels
}

// Transparent reports whether an image has an alpha channel that leaves something out.
func Transparent(m *raster.Image) bool {
	if !m.Alpha {
		return false
	}
	lo, hi := m.Channel(m.Channels - 1).Range()
	return lo < hi/2
}

// Opaque returns the value of white, and of full opacity.
func Opaque(t raster.Type) float64 {
	if t.IsFloat() {
		return 1
	}
	_, top := t.Range()
	return top
}

// MapPlane changes a plane in place. What f makes negative or NaN becomes 0.
func MapPlane(p *raster.Plane, f func(float32) float32) *raster.Plane {
	for i, v := range p.Pix {
		if p.Pix[i] = f(v); !(p.Pix[i] > 0) {
			p.Pix[i] = 0
		}
	}
	return p
}

// ColourPlanes returns an image's colours as the canvas has them.
func ColourPlanes(m *raster.Image, canvas raster.Layout) ([]*raster.Plane, error) {
	planes, has := make([]*raster.Plane, ColourCount(canvas)), ColourCount(m.Layout)
	for c := range planes {
		switch {
		case len(planes) == 1 && (m.RGB || has == 1), canvas.RGB && has == 1:
			planes[c] = m.Gray()
		case has == len(planes):
			planes[c] = m.Channel(c)
		default:
			return nil, fmt.Errorf("an image of %d channels, where the model has %d", has, len(planes))
		}
		// Whole numbers of another depth mean the same shares of white.
		if to := canvas.Type; to != m.Type && !to.IsFloat() && !m.Type.IsFloat() {
			gain := float32(Opaque(to) / Opaque(m.Type))
			MapPlane(planes[c], func(v float32) float32 { return v * gain })
		}
	}
	return planes, nil
}

// Spaced returns count indices that run evenly from 0 to n-1.
func Spaced(n, count int) []int {
	indices := make([]int, count)
	for i := 1; i < count; i++ {
		indices[i] = (i*(n-1) + (count-1)/2) / (count - 1)
	}
	return indices
}

// Stretch maps the pixels of a w x h image to those of the same image at another size.
func Stretch(w, h, toW, toH int) group.Transform {
	return group.Planar(float64(toW)/float64(w), 0, 0, 0, float64(toH)/float64(h), 0).About(-0.5, -0.5)
}
