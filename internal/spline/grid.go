package spline

import (
	"iter"

	"github.com/congeal/congeal/internal/simd"
)

// A Grid is an axis each for x, y and z.
type Grid [3]Axis

// Knots returns the number of knots in all.
func (g *Grid) Knots() int { return g[0].Knots * g[1].Knots * g[2].Knots }

// A Band is a few whole rows of one slice, which lie between the same knots.
type Band struct{ Y, Z, Rows int }

// bandVoxels keeps all that is computed for a band in the first or second level of cache.
const bandVoxels = 2048

// Bands yields the bands in order.
func (g *Grid) Bands() iter.Seq[Band] {
	return func(yield func(Band) bool) {
		most, first := max(4, bandVoxels/g[0].N), g[1].First
		for z := range g[2].N {
			for y := 0; y < len(first); {
				b := Band{Y: y, Z: z, Rows: 1}
				for y++; y < len(first) && first[y] == first[b.Y] && b.Rows < most; y++ {
					b.Rows++
				}
				if !yield(b) {
					return
				}
			}
		}
	}
}

// An Evaluator gives the values of some splines, band by band. The zero value is ready for Load.
type Evaluator struct {
	grid        *Grid
	count, z    int
	rows, slice []float32 // the splines along x at every row of knots, and those blended for slice z
}

// Load takes the knots of one or more splines, end to end.
func (e *Evaluator) Load(g *Grid, knots []float32) {
	e.grid, e.count, e.z = g, len(knots)/g.Knots(), -1
	e.rows = Resize(e.rows, len(knots)/g[0].Knots*g[0].N)
	e.slice = Resize(e.slice, len(e.rows)/g[2].Knots)
	g[0].Matrix.Along(e.rows, knots, 1)
}

// Evaluate sets row r of dst to spline k on row r of the band.
func (e *Evaluator) Evaluate(dst simd.Strided, k int, b Band) {
	x, y, z := &e.grid[0], &e.grid[1], &e.grid[2]
	size, slice := y.Knots*x.N, e.rows
	if z.Knots > 1 {
		for k := 0; k < e.count && e.z != b.Z; k++ {
			simd.Filter(e.slice[k*size:][:size], e.rows[(k*z.Knots+z.First[b.Z])*size:], z.weights(b.Z), size)
		}
		e.z, slice = b.Z, e.slice
	}
	first := y.First[b.Y]
	simd.Product(dst, y.Matrix.Block(b.Y, first), simd.Strided{Data: slice[k*size+first*x.N:], Stride: x.N}, b.Rows, y.Width, x.N)
}

// A Projector is the adjoint of an [Evaluator]: it sums, for each knot, values times the knot's weight on them.
type Projector struct {
	grid              *Grid
	count, z          int
	rows, slice, band []float32
}

// Reset starts count sums.
func (p *Projector) Reset(g *Grid, count int) {
	p.grid, p.count, p.z = g, count, 0
	p.slice = Resize(p.slice, count*g[1].Knots*g[0].N)
	p.rows, p.band = Resize(p.rows, len(p.slice)*g[2].Knots), Resize(p.band, 4*g[0].N)
	clear(p.slice)
	clear(p.rows)
}

// Add adds the values on a band to sum k. Slices must come in order.
func (p *Projector) Add(k int, b Band, values []float32) {
	x, y := &p.grid[0], &p.grid[1]
	if b.Z != p.z {
		p.endSlice()
		p.z = b.Z
	}
	first, band := y.First[b.Y], p.band[:y.Width*x.N]
	simd.Product(simd.Strided{Data: band, Stride: x.N}, y.Matrix.T.Block(first, b.Y), simd.Strided{Data: values, Stride: x.N}, y.Width, b.Rows, x.N)
	simd.AddScaled(p.slice[(k*y.Knots+first)*x.N:][:len(band)], 1, band)
}

func (p *Projector) endSlice() {
	z, size := &p.grid[2], len(p.slice)/p.count
	for k := range p.count {
		for j, w := range z.weights(p.z) {
			simd.AddScaled(p.rows[(k*z.Knots+z.First[p.z]+j)*size:][:size], w, p.slice[k*size:])
		}
	}
	clear(p.slice)
}

// Finish sets dst to the sums, end to end.
func (p *Projector) Finish(dst []float32) {
	p.endSlice()
	p.grid[0].Matrix.T.Along(dst, p.rows, 1)
}
