package flow

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// grey returns the mean of the planes.
func (s Stack) grey() Stack {
	mean := NewStack(s.W, s.H, 1)
	for c := range s.Len() {
		simd.AddScaled(mean.Data, 1/float32(s.Len()), s.Pix(c))
	}
	return mean
}

// Doubling maps the pixels of a picture that was halved so many times to those of the whole.
func Doubling(times int) group.Transform {
	return group.Scale(math.Exp2(float64(times)), 2).About(-0.5, -0.5)
}

// Bounds returns the box around the image of a w x h grid.
func Bounds(t group.Transform, w, h int) (left, top, right, bottom float64) {
	left, top = t.ApplyXY(0, 0)
	right, bottom = left, top
	for corner := 1; corner < 4; corner++ {
		x, y := t.ApplyXY(float64(corner%2*(w-1)), float64(corner/2*(h-1)))
		left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
	}
	return left, top, right, bottom
}

// Agreement returns the correlation between the local contrast of a view and of a drawing
// of it. Unlike the error, it is low wherever the object is not, however plain that place is.
func Agreement(view View, drawn Stack) float64 {
	a := borrow()
	defer a.release()
	weight, given := view.Seen, view.Colour.Len()
	if given < drawn.Len() {
		weight = a.weighted(weight, a.interior(drawn.Slice(given, given+1)).Data)
	}
	colour, drawn := a.clone(view.Colour), drawn.Slice(0, given)
	a.relight(colour, drawn, weight.Data)
	// A model draws little at the scale of a pixel, where a dim frame is mostly noise.
	const smoothing = 0.8
	seen, expected := a.contrast(a.blur(colour, smoothing)), a.contrast(a.blur(drawn, smoothing))
	return a.correlation(seen, expected, weight.Data)
}

// Likeness returns the weighted correlation of a view's contrast with a template's. It is
// lower if more than a fifth of the weight is out of view.
func Likeness(view View, template Stack, weight []float32) float64 {
	a := borrow()
	defer a.release()
	seen := a.weighted(view.Seen, weight).Data
	return a.correlation(view.Colour, template, seen) * min(total(seen)/(total(weight)+1e-9)+0.2, 1)
}

// correlation is the weighted one of planes with a mean of 0, or 0 if it is not positive.
func (a *arena) correlation(first, second Stack, weight []float32) float64 {
	p, q := a.weighted(first, weight).Data, a.weighted(second, weight).Data
	if agreement := simd.Dot(p, second.Data) / sqrt(simd.Dot(p, first.Data)*simd.Dot(q, second.Data)); agreement > 0 {
		return float64(agreement)
	}
	return 0
}
