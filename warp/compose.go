package warp

import (
	"slices"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
)

// A Composer joins and inverts the fields of one lattice. A spline of a spline is not one, so each result is the
// least-squares fit on that lattice to the exact map at two places a cell. It is safe for concurrent use.
type Composer struct {
	lattice Lattice
	size    [3]int
	step    [3]float64
	fit     spline.Separable
}

// NewComposer returns a composer for the lattice.
func NewComposer(l Lattice) *Composer {
	c := &Composer{lattice: l}
	for axis := range 3 {
		c.size[axis] = 2*l.Cells[axis] + 1
		if l.Cells[axis] > 0 {
			c.size[axis] = max(c.size[axis], l.Shape()[axis]+1)
		}
		c.step[axis] = float64(l.Size[axis]-1) / float64(max(c.size[axis]-1, 1))
	}
	for _, axis := range l.grid(c.size, [3]float64{}, c.step)[:l.Dim()] {
		weights := mat.NewDense(axis.N, axis.Knots, nil)
		weights.Apply(func(i, k int, _ float64) float64 { return float64(axis.Matrix.Data[i*axis.Knots+k]) }, weights)
		identity := mat.NewDiagDense(axis.N, nil)
		for i := range axis.N {
			identity.SetDiag(i, 1)
		}
		var inverse mat.Dense
		_ = inverse.Solve(weights, identity) // every knot has samples, so the rank is full
		c.fit = append(c.fit, spline.NewMatrix(axis.Knots, axis.N, inverse.At))
	}
	return c
}

// Inverse returns the field that undoes f.
func (c *Composer) Inverse(f *Field) *Field {
	samples := make([]float32, f.Dim()*c.count())
	for i := range c.count() {
		p := [3]float64{c.step[0] * float64(i%c.size[0]), c.step[1] * float64(i/c.size[0]%c.size[1]), c.step[2] * float64(i/c.size[0]/c.size[1])}
		for axis, q := 0, f.Unapply(p); axis < f.Dim(); axis++ {
			samples[axis*c.count()+i] = float32(q[axis] - p[axis])
		}
	}
	return c.approximate(samples, linesAt(f.Lines, c.rowsUnder(f.Unapply), -1, nil))
}

// After returns a function that gives the field that applies g and then f.
func (c *Composer) After(g *Field) func(f *Field) *Field {
	dim, n, rows := g.Dim(), c.count(), c.rowsUnder(g.Apply)
	split := func(all []float32) (at simd.Positions) {
		for axis := range dim {
			at[axis] = all[axis*n:][:n]
		}
		return at
	}
	places, shifts := make([]float32, dim*n), make([]float32, dim*n)
	for i := range n {
		for axis, at := range []int{i % c.size[0], i / c.size[0] % c.size[1], i / c.size[0] / c.size[1]}[:dim] {
			places[axis*n+i] = float32(c.step[axis] * float64(at))
		}
	}
	g.displace(split(shifts), split(slices.Clone(places)))
	simd.AddScaled(places, 1, shifts)
	return func(f *Field) *Field {
		samples := make([]float32, dim*n)
		f.displace(split(samples), split(slices.Clone(places)))
		simd.AddScaled(samples, 1, shifts)
		return c.approximate(samples, linesAt(f.Lines, rows, 1, g.Lines))
	}
}

func (c *Composer) count() int { return c.size[0] * c.size[1] * c.size[2] }

// rowsUnder returns the height that a map takes the middle of each row to.
func (c *Composer) rowsUnder(to func([3]float64) [3]float64) []float64 {
	rows := make([]float64, c.lattice.Size[1])
	for y := range rows {
		rows[y] = to([3]float64{float64(c.lattice.Size[0]-1) / 2, float64(y)})[1]
	}
	return rows
}

// linesAt returns base plus a multiple of the lines at the given heights.
func linesAt(lines []float32, rows []float64, factor float64, base []float32) []float32 {
	if lines == nil {
		return slices.Clone(base)
	}
	sum := make([]float32, len(lines))
	copy(sum, base)
	for y, at := range rows {
		for axis, shift := range spline.LineShift(lines, at) {
			sum[axis*len(rows)+y] += float32(factor * shift)
		}
	}
	return sum
}

// approximate fits the knots to what the given lines leave of some displacements.
func (c *Composer) approximate(samples, lines []float32) *Field {
	f := NewField(c.lattice)
	for y := 0; y < c.size[1] && lines != nil; y++ {
		for axis, shift := range spline.LineShift(lines, c.step[1]*float64(y)) {
			row := samples[axis*c.count()+y*c.size[0]:][:c.size[0]]
			f32.AddScalar(row, row, float32(-shift))
		}
	}
	c.fit.Apply(f.Knots, samples, new([2][]float32))
	f.Lines = lines
	return f
}
