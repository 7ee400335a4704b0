// Package fft cross-correlates and filters planes and volumes through the Fourier transform.
package fft

import (
	"math"
	"math/bits"

	"github.com/congeal/congeal/internal/simd"
)

// A Grid is a complex plane or volume, row by row.
type Grid struct{ Re, Im []float32 }

// A Plan transforms grids of one size. It is safe for concurrent use.
type Plan struct {
	W, H, D               int
	down, across, through columns
}

// NewPlan returns a plan for the smallest grid of at least w x h x d whose sides are powers of two.
func NewPlan(w, h, d int) *Plan {
	w, h, d = Size(w, 4), Size(h, 4), Size(d, 1)
	return &Plan{W: w, H: h, D: d, down: newColumns(h, w), across: newColumns(w, h), through: newColumns(d, w*h)}
}

// Size returns the least power of two that is at least n and least.
func Size(n, least int) int { return 1 << bits.Len(uint(max(n, least)-1)) }

// Len returns the number of cells.
func (p *Plan) Len() int { return p.W * p.H * p.D }

// NewGrid returns a grid of zeros.
func (p *Plan) NewGrid() Grid { return Grid{make([]float32, p.Len()), make([]float32, p.Len())} }

// Forward replaces g by its spectrum, with each slice transposed, and overwrites spare.
func (p *Plan) Forward(g, spare Grid) { p.run(g, spare, p.down, p.across) }

// Inverse undoes [Plan.Forward], but for a factor of Len. It overwrites spare.
func (p *Plan) Inverse(g, spare Grid) { p.run(Grid{g.Im, g.Re}, spare, p.across, p.down) } // swapping the parts inverts

// Correlate takes the spectra of a and b, and sets dst at x to Len times the sum over
// i of a(i + x) times the conjugate of b(i), wrapping round. It overwrites spare.
func (p *Plan) Correlate(dst, a, b, spare Grid) {
	simd.MulConjugate(dst.Re, dst.Im, a.Re, a.Im, b.Re, b.Im)
	p.Inverse(dst, spare)
}

func (p *Plan) run(g, spare Grid, first, second columns) {
	slice := func(g Grid, z int) Grid { return Grid{g.Re[z*p.W*p.H:][:p.W*p.H], g.Im[z*p.W*p.H:][:p.W*p.H]} }
	if p.D == 1 {
		transform(g, spare, first, second)
		return
	}
	p.through.reorder(spare, g)
	p.through.run(spare)
	for z := range p.D {
		transform(slice(spare, z), slice(g, z), first, second)
	}
	copy(g.Re, spare.Re)
	copy(g.Im, spare.Im)
}

// transform works on whole rows at a time, so that every butterfly fills the vector lanes.
func transform(g, spare Grid, first, second columns) {
	first.reorder(spare, g)
	first.run(spare)
	transpose(g.Re, spare.Re, second.reversed)
	transpose(g.Im, spare.Im, second.reversed)
	second.run(g)
}

// transpose makes column x of src row order[x] of dst.
func transpose(dst, src []float32, order []int) {
	w, h := len(order), len(src)/len(order)
	for y := 0; y < h; y += 4 {
		a, b, c, d := src[y*w:][:w], src[(y+1)*w:][:w], src[(y+2)*w:][:w], src[(y+3)*w:][:w]
		for x, row := range order {
			to := (*[4]float32)(dst[row*h+y:])
			to[0], to[1], to[2], to[3] = a[x], b[x], c[x], d[x]
		}
	}
}

// columns transforms every column of a grid whose rows are in bit-reversed order.
type columns struct {
	reversed []int
	twiddles []Grid // for each stage, each repeated along a row
}

func newColumns(length, width int) columns {
	c := columns{reversed: make([]int, length)}
	for i := range c.reversed {
		c.reversed[i] = int(bits.Reverse(uint(i)) >> (bits.LeadingZeros(uint(length)) + 1))
	}
	for half := 1; half < length; half *= 2 {
		stage := Grid{make([]float32, half*width), make([]float32, half*width)}
		for k := range half {
			sin, cos := math.Sincos(-math.Pi * float64(k) / float64(half))
			for i := k * width; i < (k+1)*width; i++ {
				stage.Re[i], stage.Im[i] = float32(cos), float32(sin)
			}
		}
		c.twiddles = append(c.twiddles, stage)
	}
	return c
}

func (c columns) run(g Grid) {
	for _, stage := range c.twiddles {
		simd.Butterflies(g.Re, g.Im, stage.Re, stage.Im)
	}
}

// reorder copies the rows of src to dst in bit-reversed order.
func (c columns) reorder(dst, src Grid) {
	width := len(src.Re) / len(c.reversed)
	for y, from := range c.reversed {
		copy(dst.Re[y*width:][:width], src.Re[from*width:])
		copy(dst.Im[y*width:][:width], src.Im[from*width:])
	}
}
