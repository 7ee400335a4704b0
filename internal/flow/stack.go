// Package flow holds the mathematics of photographs as bags whose tuples sit between
// pixels: smooth correspondence ([Match]), drawing ([Draw]), and a linear model of
// position and colour that is fitted to pictures ([Basis.Refine]) and learnt from
// them ([Lesson]) by the error in their pixels.
//
// A sheet is such a bag, with one tuple for each node of a grid. It is a [Stack]
// whose first two planes say how far each node has moved along x and y, and whose
// other planes hold its colour.
package flow

import (
	"slices"
	"sync"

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

// An arena hands out zeroed buffers that all end together. A nil arena allocates.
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
	buffer := a.block[a.used-n : a.used : a.used]
	clear(buffer)
	return buffer
}

func (a *arena) stack(w, h, planes int) Stack { return Stack{w, h, a.floats(w * h * planes)} }

// like returns planes of zeros of the size of s.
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
	whole, row := a.stack(w, h, s.Len()), a.floats(s.W+2)
	for i := range s.Len() {
		coarse, fine := s.Plane(i), whole.Plane(i)
		for y := range h {
			clear(row)
			simd.AddScaled(row[1:s.W+1], 0.75, coarse.Row(y/2))
			simd.AddScaled(row[1:s.W+1], 0.25, coarse.Row(min(max(y/2+2*(y&1)-1, 0), s.H-1)))
			row[0], row[s.W+1] = row[1], row[s.W]
			out := fine.Row(y)
			for x := range out {
				out[x] = 0.75*row[x/2+1] + 0.25*row[x/2+2*(x&1)]
			}
		}
	}
	return whole
}

func (a *arena) filter(s Stack, alongX, alongY []float32) Stack {
	filtered := a.like(s, s.Len())
	for i := range s.Len() {
		s.Plane(i).Filter(filtered.Plane(i), alongX, alongY)
	}
	return filtered
}

func (a *arena) blur(s Stack, sigma float64) Stack {
	taps := raster.Gaussian(sigma)
	return a.filter(s, taps, taps)
}

func (a *arena) gradient(s Stack) (dx, dy Stack) {
	difference, same := []float32{-0.5, 0, 0.5}, []float32{1}
	return a.filter(s, difference, same), a.filter(s, same, difference)
}

// energy returns the sum over the planes of their squares.
func (a *arena) energy(s Stack) Stack {
	sum := a.like(s, 1)
	for i := range s.Len() {
		simd.AddProduct(sum.Data, s.Pix(i), s.Pix(i))
	}
	return sum
}

// weighted returns every plane of s times the weight.
func (a *arena) weighted(s Stack, weight []float32) Stack {
	product := a.like(s, s.Len())
	for i := range s.Len() {
		simd.AddProduct(product.Pix(i), s.Pix(i), weight)
	}
	return product
}

// grid returns the coordinates x and y of every pixel.
func (a *arena) grid(w, h int) Stack {
	places := a.stack(w, h, 2)
	xs, ys := places.Pix(0), places.Pix(1)
	for x := range w {
		xs[x] = float32(x)
	}
	one := a.floats(w)
	for x := range one {
		one[x] = 1
	}
	for y := 1; y < h; y++ {
		copy(xs[y*w:], xs[:w])
		simd.AddScaled(ys[y*w:(y+1)*w], float32(y), one)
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
