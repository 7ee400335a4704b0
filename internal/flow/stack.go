// Package flow holds the mathematics of photographs as bags whose tuples sit between
// pixels: smooth correspondence ([Template.Match]), drawing ([Draw]), and a linear model of
// position and colour that is fitted to pictures ([Basis.Refine]) and learnt from
// them ([Lesson]) by the error in their pixels.
//
// The matcher is a membrane on every second pixel, with pins, weights and a start. The splines of
// register/flow have none of those, and take ten times as long on a face.
//
// A sheet is such a bag, with one tuple for each node of a grid. It is a [Stack]
// whose first two planes say how far each node has moved along x and y, and whose
// other planes hold its colour.
package flow

import (
	"slices"
	"sync"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A Stack is planes of one size, one after another.
type Stack struct {
	W, H int
	Data []float32
}

// NewStack returns planes of zeros.
func NewStack(w, h, planes int) Stack { return Stack{w, h, make([]float32, w*h*planes)} }

// Len returns the number of planes.
func (s Stack) Len() int { return len(s.Data) / max(s.W*s.H, 1) }

// Slice returns planes [lo, hi), sharing their storage.
func (s Stack) Slice(lo, hi int) Stack { return Stack{s.W, s.H, s.Data[lo*s.W*s.H : hi*s.W*s.H]} }

// Pix returns the pixels of plane i.
func (s Stack) Pix(i int) []float32 { return s.Slice(i, i+1).Data }

// Plane returns plane i, sharing its storage.
func (s Stack) Plane(i int) *raster.Plane { return &raster.Plane{W: s.W, H: s.H, Pix: s.Pix(i)} }

// Shift returns the planes of a sheet that hold its displacement.
func (s Stack) Shift() Stack { return s.Slice(0, 2) }

// Colour returns the planes of a sheet that hold its colour.
func (s Stack) Colour() Stack { return s.Slice(2, s.Len()) }

// Clone returns a copy that shares nothing with s.
func (s Stack) Clone() Stack { return Stack{s.W, s.H, slices.Clone(s.Data)} }

// Halve returns the stack at half the size: pixel x of the result lies at 2x + 0.5.
func (s Stack) Halve() Stack { return (*arena)(nil).halve(s) }

// Resize returns the stack at another size, with the same outer edges.
func (s Stack) Resize(w, h int) Stack {
	resized := NewStack(w, h, s.Len())
	for i := range s.Len() {
		copy(resized.Pix(i), s.Plane(i).Resize(w, h).Pix)
	}
	return resized
}

// An arena hands out buffers, with any content, that all end together. A nil arena allocates.
type arena struct {
	block []float32
	used  int
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func borrow() *arena { return arenas.Get().(*arena) }

func (a *arena) release() {
	a.used = 0
	arenas.Put(a)
}

func (a *arena) floats(n int) []float32 {
	if a == nil {
		return make([]float32, n)
	}
	if a.used += n; a.used > len(a.block) {
		a.block = make([]float32, 2*a.used)
	}
	return a.block[a.used-n : a.used : a.used]
}

// cleared sets a stack to zeros, and returns it.
func cleared(s Stack) Stack {
	clear(s.Data)
	return s
}

func (a *arena) stack(w, h, planes int) Stack { return Stack{w, h, a.floats(w * h * planes)} }

// like returns planes of the size of s.
func (a *arena) like(s Stack, planes int) Stack { return a.stack(s.W, s.H, planes) }

func (a *arena) clone(s Stack) Stack {
	twin := a.like(s, s.Len())
	copy(twin.Data, s.Data)
	return twin
}

func (a *arena) halve(s Stack) Stack {
	half := a.stack((s.W+1)/2, (s.H+1)/2, s.Len())
	for i := range s.Len() {
		s.Plane(i).Halve(half.Plane(i))
	}
	return half
}

// double interpolates a halved stack back to w x h.
func (a *arena) double(s Stack, w, h int) Stack {
	whole, wide, n := a.stack(w, h, s.Len()), a.stack(2*s.W, s.H, s.Len()), len(s.Data)
	even, odd := a.floats(n), a.floats(n)
	simd.Combine(even[1:], 0.75, s.Data[1:], 0.25, s.Data, 0)
	simd.Combine(odd[:n-1], 0.75, s.Data, 0.25, s.Data[1:], 0)
	for first := 0; first < n; first += s.W {
		even[first], odd[first+s.W-1] = s.Data[first], s.Data[first+s.W-1]
	}
	f32.Interleave2(wide.Data, even, odd)
	for i := range s.Len() {
		coarse, fine := wide.Pix(i), whole.Pix(i)
		for y := range h {
			other := min(max(y/2+2*(y&1)-1, 0), s.H-1)
			simd.Combine(fine[y*w:(y+1)*w], 0.75, coarse[y/2*wide.W:], 0.25, coarse[other*wide.W:], 0)
		}
	}
	return whole
}

func (a *arena) blur(s Stack, sigma float64) Stack {
	blurred, taps := a.like(s, s.Len()), raster.Gaussian(sigma)
	for i := range s.Len() {
		s.Plane(i).Filter(blurred.Plane(i), taps, taps)
	}
	return blurred
}

// gradient returns central differences, with the border pixels extended outwards.
func (a *arena) gradient(s Stack) (dx, dy Stack) {
	dx, dy = a.like(s, s.Len()), a.like(s, s.Len())
	w, n, right, below := s.W, len(s.Data), min(1, s.W-1), min(1, s.H-1)*s.W
	slope := func(dst []float32, from, to int) { simd.Combine(dst, -0.5, s.Data[from:], 0.5, s.Data[to:], 0) }
	slope(dx.Data[right:n-right], 0, 2*right)
	slope(dy.Data[below:n-below], 0, 2*below)
	for first := 0; first < n; first += w {
		last := first + w - 1
		dx.Data[first], dx.Data[last] = (s.Data[first+right]-s.Data[first])/2, (s.Data[last]-s.Data[last-right])/2
	}
	for top := 0; top < n; top += w * s.H {
		bottom := top + w*(s.H-1)
		slope(dy.Data[top:top+w], top, top+below)
		slope(dy.Data[bottom:bottom+w], bottom-below, bottom)
	}
	return dx, dy
}

// mix returns alpha s + beta t, with as many planes as s.
func (a *arena) mix(alpha float32, s Stack, beta float32, t Stack) Stack {
	sum := a.like(s, s.Len())
	simd.Combine(sum.Data, alpha, s.Data, beta, t.Data, 0)
	return sum
}

// energy returns the sum over the planes of their squares.
func (a *arena) energy(s Stack) Stack {
	sum := a.like(s, 1)
	sumProducts(sum.Data, s, s)
	return sum
}

// sumProducts sets dst to the sum, over the planes of t, of their products with those of s.
func sumProducts(dst []float32, s, t Stack) {
	f32.Mul(dst, s.Pix(0), t.Pix(0))
	for i := 1; i < t.Len(); i++ {
		simd.AddProduct(dst, s.Pix(i), t.Pix(i))
	}
}

// weighted returns every plane of s times the weight.
func (a *arena) weighted(s Stack, weight []float32) Stack {
	product := a.like(s, s.Len())
	for i := range s.Len() {
		f32.Mul(product.Pix(i), s.Pix(i), weight)
	}
	return product
}

// grid returns the coordinates x and y of every pixel.
func (a *arena) grid(w, h int) Stack {
	places := a.stack(w, h, 2)
	xs, ys := places.Pix(0), places.Pix(1)
	for x := range w {
		xs[x], ys[x] = float32(x), 0
	}
	for rows := 1; rows < h; rows *= 2 {
		done := rows * w
		n := copy(xs[done:], xs[:done])
		f32.AddScalar(ys[done:done+n], ys[:n], float32(rows))
	}
	return places
}

// moved returns where a displacement takes every node.
func (a *arena) moved(shift Stack) Stack {
	places := a.grid(shift.W, shift.H)
	simd.AddScaled(places.Data, 1, shift.Data)
	return places
}

type interpolator func(dst, src []float32, w int, xs, ys []float32)

// read returns the planes of s at the given places.
func (a *arena) read(s, places Stack, gather interpolator) Stack {
	values := a.like(places, s.Len())
	for i := range s.Len() {
		gather(values.Pix(i), s.Pix(i), s.W, places.Pix(0), places.Pix(1))
	}
	return values
}

// Levels returns how many times a picture can be halved, plus one, before a side falls below least.
func Levels(w, h, least int) int {
	levels := 1
	for side := min(w, h); (side+1)/2 >= least; side = (side + 1) / 2 {
		levels++
	}
	return levels
}
