package figure

import (
	"image"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// Core returns the moments of the object, less any blot far out on the paper, which would swamp its covariance.
func (k Ink) Core() (m raster.Moments) {
	const strayRadii, passes = 3.2, 5
	box := image.Rect(0, 0, k.W, k.H)
	for range passes {
		m = k.MomentsIn(box, 0)
		reach := strayRadii*m.Radius() + 1
		near := box.Intersect(image.Rect(int(m.X-reach), int(m.Y-reach), int(m.X+reach)+1, int(m.Y+reach)+1))
		if near == box || m.Mass == 0 {
			break
		}
		box = near
	}
	return m
}

// Draw sets dst(x) to the ink at toInk x, an affine map. It averages where the map shrinks
// the ink, and finds paper beyond the image.
func (k Ink) Draw(dst *raster.Plane, toInk group.Transform) {
	ink := k.Plane
	for det := toInk.Det(); (det > 2 || det < -2) && ink.W*ink.H > 1; det /= 4 {
		ink, toInk = ink.Halve(nil), group.Planar(0.5, 0, -0.25, 0, 0.5, -0.25).Mul(toInk)
	}
	framed := raster.NewPlane(ink.W+2, ink.H+2)
	for y := range ink.H {
		copy(framed.Row(y + 1)[1:], ink.Row(y))
	}
	m, places := toInk.Entries(), make([]float32, 2*dst.W)
	xs, ys := places[:dst.W], places[dst.W:]
	for y := range dst.H {
		left, top := float32(m[1]*float64(y)+m[2]+1), float32(m[4]*float64(y)+m[5]+1)
		for x := range xs {
			xs[x], ys[x] = left+float32(m[0])*float32(x), top+float32(m[3])*float32(x)
		}
		simd.GatherLinear(dst.Row(y), framed.Pix, framed.W, xs, ys)
	}
}
