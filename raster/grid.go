package raster

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// An Extent is the size of a grid of two or three dimensions, and the physical size of its cells.
type Extent struct {
	W, H, D int // D is 1 for a plane
	Spacing [3]float64
}

// NewExtent returns an extent with cells of size 1.
func NewExtent(w, h, d int) Extent { return Extent{W: w, H: h, D: d, Spacing: [3]float64{1, 1, 1}} }

// Size returns the cells along x, y and z.
func (e Extent) Size() [3]int { return [3]int{e.W, e.H, e.D} }

// Len returns the number of cells.
func (e Extent) Len() int { return e.W * e.H * e.D }

// Dim returns 2 for a plane, and 3 for a volume.
func (e Extent) Dim() int { return min(e.D+1, 3) }

// Centre returns the indices of the middle.
func (e Extent) Centre() [3]float64 {
	return [3]float64{float64(e.W-1) / 2, float64(e.H-1) / 2, float64(e.D-1) / 2}
}

// fewestSlicesToHalve keeps a thin volume from collapsing to a plane.
const fewestSlicesToHalve = 8

// Halved returns the extent of a pyramid's next level. Only the axes with the
// finest cells are halved, so that cells grow more like cubes.
func (e Extent) Halved() Extent {
	size, axes := e.Size(), 2
	if e.D >= fewestSlicesToHalve {
		axes = 3
	}
	finest := slices.Min(e.Spacing[:axes])
	for axis := range axes {
		if e.Spacing[axis] < 1.5*finest {
			size[axis], e.Spacing[axis] = (size[axis]+1)/2, 2*e.Spacing[axis]
		}
	}
	e.W, e.H, e.D = size[0], size[1], size[2]
	return e
}

// Level returns the extent after l halvings.
func (e Extent) Level(l int) Extent {
	for range l {
		e = e.Halved()
	}
	return e
}

// To returns the map from e's indices to those of another level of the same pyramid.
func (e Extent) To(other Extent) group.Transform {
	var t group.Transform
	for axis, spacing := range e.Spacing {
		ratio := spacing / other.Spacing[axis]
		t.Linear[axis][axis], t.Shift[axis] = ratio, (ratio-1)/2
	}
	return t
}

// A Grid is one channel of floats in two or three dimensions. Cell (x, y, z) is
// Pix[(z*H + y)*W + x]; NaN marks a missing one.
type Grid struct {
	Extent
	Pix []float32
}

// NewGrid returns a grid of zeros.
func NewGrid(e Extent) *Grid { return &Grid{e, make([]float32, e.Len())} }

// ReuseGrid returns a grid with any content, in g's storage if that is large enough. g may be nil.
func ReuseGrid(g *Grid, e Extent) *Grid {
	if g == nil {
		return NewGrid(e)
	}
	g.Extent, g.Pix = e, slices.Grow(g.Pix[:0], e.Len())[:e.Len()]
	return g
}

// Grid returns p as a grid, sharing its pixels.
func (p *Plane) Grid() *Grid { return &Grid{NewExtent(p.W, p.H, 1), p.Pix} }

// Slice returns slice z, sharing its pixels.
func (g *Grid) Slice(z int) *Plane {
	n := g.W * g.H
	return &Plane{W: g.W, H: g.H, Pix: g.Pix[z*n : (z+1)*n : (z+1)*n]}
}

// Clone returns a copy that shares nothing with g.
func (g *Grid) Clone() *Grid { return &Grid{g.Extent, slices.Clone(g.Pix)} }

// Filter is [Plane.Filter] with taps along z as well, which a plane ignores.
func (g *Grid) Filter(dst *Grid, alongX, alongY, alongZ []float32) *Grid {
	dst = ReuseGrid(dst, g.Extent)
	var mixed *Plane
	for z := range g.D {
		slice := g.Slice(z)
		if g.D > 1 && len(alongZ) > 1 {
			mixed = Reuse(mixed, g.W, g.H)
			g.mixSlices(mixed, z-len(alongZ)/2, alongZ)
			slice = mixed
		}
		slice.Filter(dst.Slice(z), alongX, alongY)
	}
	return dst
}

// mixSlices sets dst to the sum of taps[k] times slice first+k.
func (g *Grid) mixSlices(dst *Plane, first int, taps []float32) {
	(&Plane{W: g.W * g.H, H: g.D, Pix: g.Pix}).mixRows(dst.Pix, first, taps)
}

// Blur returns g smoothed by a Gaussian, in dst, which may be nil but not g. The
// deviation is in cells along x, and is physically the same along the other axes.
func (g *Grid) Blur(dst *Grid, sigma float64) *Grid {
	x := Gaussian(sigma)
	y, z := x, x
	if g.Spacing[1] != g.Spacing[0] {
		y = Gaussian(sigma * g.Spacing[0] / g.Spacing[1])
	}
	if g.D > 1 {
		z = Gaussian(sigma * g.Spacing[0] / g.Spacing[2])
	}
	return g.Filter(dst, x, y, z)
}

// Slope returns the central differences along an axis, per cell, in dst, which may be nil but not g.
func (g *Grid) Slope(dst *Grid, axis int) *Grid {
	taps := [3][]float32{{1}, {1}, {1}}
	taps[axis] = []float32{-0.5, 0, 0.5}
	return g.Filter(dst, taps[0], taps[1], taps[2])
}

// Halve returns g smoothed and at the extent [Extent.Halved], in dst, which may be nil. NaN spreads.
func (g *Grid) Halve(dst *Grid) *Grid {
	dst = ReuseGrid(dst, g.Halved())
	alongX, alongY, alongZ := dst.Spacing[0] > g.Spacing[0], dst.Spacing[1] > g.Spacing[1], dst.Spacing[2] > g.Spacing[2]
	var mixed *Plane
	for z := range dst.D {
		slice := g.Slice(z)
		if alongZ {
			mixed = Reuse(mixed, g.W, g.H)
			g.mixSlices(mixed, 2*z-1, halvingTaps)
			slice = mixed
		}
		slice.halve(dst.Slice(z), alongX, alongY)
	}
	return dst
}

// HalveHoled is [Grid.Halve] for a grid with NaN: a cell is missing only if most of its sources are.
func (g *Grid) HalveHoled(dst *Grid) *Grid {
	const leastPresent = 0.4
	values, present := NewGrid(g.Extent), NewGrid(g.Extent)
	for i, v := range g.Pix {
		if v == v {
			values.Pix[i], present.Pix[i] = v, 1
		}
	}
	dst = values.Halve(dst)
	for i, share := range present.Halve(values).Pix {
		if dst.Pix[i] /= share; share < leastPresent {
			dst.Pix[i] = float32(math.NaN())
		}
	}
	return dst
}

// FillHoles replaces NaN by nearby values, so that a hole has no steep rim. A grid with no values becomes 0.
func (g *Grid) FillHoles() {
	for row := range slices.Chunk(g.Pix, g.W) {
		fillLine(row, 1)
	}
	for z := range g.D {
		if slice := g.Slice(z).Pix; missesLines(slice, g.W) {
			for x := range g.W {
				fillLine(slice[x:], g.W)
			}
		}
	}
	if n := g.W * g.H; missesLines(g.Pix, n) {
		for i := range n {
			fillLine(g.Pix[i:], n)
		}
	}
	if g.Pix[0] != g.Pix[0] {
		clear(g.Pix)
	}
}

// missesLines reports whether any line of the given length starts with NaN.
func missesLines(pix []float32, length int) bool {
	for i := 0; i < len(pix); i += length {
		if pix[i] != pix[i] {
			return true
		}
	}
	return false
}

// fillLine interpolates across the gaps in every step-th value, and extends the ends.
func fillLine(line []float32, step int) {
	known := -step
	for i := 0; i < len(line); i += step {
		if line[i] != line[i] {
			continue
		}
		for k := known + step; k < i; k += step {
			if line[k] = line[i]; known >= 0 {
				line[k] += (line[known] - line[i]) * float32(i-k) / float32(i-known)
			}
		}
		known = i
	}
	for k := known + step; known >= 0 && k < len(line); k += step {
		line[k] = line[known]
	}
}

// Add adds factor times other, which has g's size, to g.
func (g *Grid) Add(factor float32, other *Grid) { simd.AddScaled(g.Pix, factor, other.Pix) }
