package warp

import (
	"gonum.org/v1/gonum/mat"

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

// Approximate returns the field, with no lines, that is nearest to a map.
func (c *Composer) Approximate(to func(p [3]float64) [3]float64) *Field {
	return c.approximate(to, nil)
}

// Inverse returns the field that undoes f.
func (c *Composer) Inverse(f *Field) *Field {
	return c.approximate(f.Unapply, c.linesThrough(f.Lines, nil, -1, f.Unapply))
}

// Compose returns the field that applies g and then f.
func (c *Composer) Compose(f, g *Field) *Field {
	return c.approximate(func(p [3]float64) [3]float64 { return f.Apply(g.Apply(p)) }, c.linesThrough(f.Lines, g.Lines, 1, g.Apply))
}

// linesThrough returns base plus a multiple of the lines, each taken from the row that the middle of its own maps to.
func (c *Composer) linesThrough(lines, base []float32, factor float64, to func([3]float64) [3]float64) []float32 {
	if lines == nil {
		return append(lines, base...)
	}
	n, sum := len(lines)/2, make([]float32, len(lines))
	copy(sum, base)
	for y := range n {
		i, t := spline.Between(to([3]float64{float64(c.lattice.Size[0]-1) / 2, float64(y)})[1], n)
		for axis := range 2 {
			sum[axis*n+y] += float32(factor * ((1-t)*float64(lines[axis*n+i]) + t*float64(lines[axis*n+min(i+1, n-1)])))
		}
	}
	return sum
}

// approximate fits the knots to what the given lines leave of a map.
func (c *Composer) approximate(to func(p [3]float64) [3]float64, lines []float32) *Field {
	f, count := NewField(c.lattice), c.size[0]*c.size[1]*c.size[2]
	f.Lines = lines
	samples := make([]float32, f.Dim()*count)
	for i := range count {
		p := [3]float64{c.step[0] * float64(i%c.size[0]), c.step[1] * float64(i/c.size[0]%c.size[1]), c.step[2] * float64(i/c.size[0]/c.size[1])}
		q := to(p)
		if n := len(lines) / 2; n > 0 {
			y, t := spline.Between(p[1], n)
			for axis := range 2 {
				q[axis] -= (1-t)*float64(lines[axis*n+y]) + t*float64(lines[axis*n+min(y+1, n-1)])
			}
		}
		for axis := range f.Dim() {
			samples[axis*count+i] = float32(q[axis] - p[axis])
		}
	}
	c.fit.Apply(f.Knots, samples, new([2][]float32))
	return f
}
