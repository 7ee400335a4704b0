package align

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// Each tile gives these terms, with x and y the template's slopes, t its values, and r the residual.
const (
	termXX, termXY, termYY              = 0, 1, 2
	termXR, termYR                      = 3, 4
	termXT, termYT                      = 5, 6
	termX, termY                        = 7, 8
	termXRXR, termXRYR, termYRYR        = 9, 10, 11
	termN, termT, termTT, termCount int = 12, 13, 14, 16
)

// equations are the sums of each term times each of a target's powers of position.
// They hold the normal equations of a step in any family.
type equations [8 * termCount]float32

// velocities gives each generator's motion along x and y as a signed power: 1, x or y.
var velocities = [6][2]struct {
	sign  float32
	power int
}{{{1, 0}, {}}, {{}, {1, 0}}, {{-1, 2}, {1, 1}}, {{1, 1}, {1, 2}}, {{1, 1}, {-1, 2}}, {{1, 2}, {1, 1}}}

// powerProducts multiplies two of 1, x and y.
var powerProducts = [3][3]int{{0, 1, 2}, {1, 3, 4}, {2, 4, 5}}

// sum fills e from the comparison. The flow is taken as constant over each tile.
func (e *equations) sum(c *comparison, m match) {
	n := len(c.tiles)
	c.terms = slices.Grow(c.terms[:0], n*termCount)[:n*termCount]
	gain, offset, perGain, discount := m.Gain, m.Offset, 1/m.Gain, 1-c.meanWeight
	for k := range c.tiles {
		s, f, out := &c.tiles[k], &c.misfits[k], (*[termCount]float32)(c.terms[k*termCount:])
		w, d := f.weight, discount*f.perN
		x, y, level := d*s.X, d*s.Y, offset+d*(s.J-gain*s.T-offset*s.N)
		xr, yr := w*perGain*(s.XJ-gain*s.XT-level*s.X), w*perGain*(s.YJ-gain*s.YT-level*s.Y)
		out[termXX], out[termXY], out[termYY] = w*(s.XX-x*s.X), w*(s.XY-x*s.Y), w*(s.YY-y*s.Y)
		out[termXR], out[termYR], out[termXRXR], out[termXRYR], out[termYRYR] = xr, yr, xr*xr, xr*yr, yr*yr
		out[termXT], out[termYT], out[termTT] = w*(s.XT-x*s.T), w*(s.YT-y*s.T), w*(s.TT-d*s.T*s.T)
		w *= c.meanWeight
		out[termX], out[termY], out[termN], out[termT] = w*s.X, w*s.Y, w*s.N, w*s.T
	}
	clear(e[:])
	simd.MulAddTransposed(e[:], c.target.powers, c.terms, 8, n, termCount)
}

// vector projects the pair of terms that starts at first onto the generators.
func (e *equations) vector(first int) (v [6]float64) {
	for i := range velocities {
		x, y := &velocities[i][0], &velocities[i][1]
		v[i] = float64(x.sign*e[x.power*termCount+first] + y.sign*e[y.power*termCount+first+1])
	}
	return v
}

// matrix projects the xx, xy and yy terms that start at first onto n generators. It fills the lower triangle.
func (e *equations) matrix(first, n int) (m [6][6]float64) {
	for i := range n {
		ax, ay := &velocities[i][0], &velocities[i][1]
		withX, withY := &powerProducts[ax.power], &powerProducts[ay.power]
		for j := range i + 1 {
			bx, by := &velocities[j][0], &velocities[j][1]
			m[i][j] = float64(ax.sign*(bx.sign*e[withX[bx.power]*termCount+first]+by.sign*e[withX[by.power]*termCount+first+1]) +
				ay.sign*(bx.sign*e[withY[bx.power]*termCount+first+1]+by.sign*e[withY[by.power]*termCount+first+2]))
		}
	}
	return m
}

// curvature returns the Gauss-Newton matrix of n generators, less what gain and offset can explain.
func (e *equations) curvature(n int) [6][6]float64 {
	h, withOffset, withGain := e.matrix(termXX, n), e.vector(termX), e.vector(termXT)
	perCount := 1 / float64(e[termN])
	mean := float64(e[termT]) * perCount
	perVariance := 1 / (float64(e[termTT]) - mean*float64(e[termT]))
	for i := range n {
		withGain[i] -= mean * withOffset[i]
		for j := range i + 1 {
			h[i][j] -= withOffset[i]*withOffset[j]*perCount + withGain[i]*withGain[j]*perVariance
		}
	}
	// A little damping holds still what the picture cannot tell, such as a shift along stripes.
	damping := 1e-3 * (h[0][0] + h[1][1])
	for i := range n {
		h[i][i] += damping
	}
	return h
}

// step returns the Gauss-Newton step in the family, in the units of [canvas.moved]. A prior
// of the given stiffness on each generator pulls its excess, in the same units, towards none.
func (e *equations) step(family group.Family, excess, stiffness group.Twist) (group.Twist, bool) {
	n := family.Freedom()
	h, slope := e.curvature(n), e.vector(termXR)
	for i := 2; i < n; i++ {
		h[i][i] += stiffness[i]
		slope[i] += stiffness[i] * excess[i]
	}
	step, ok := solve(h, slope, n)
	return group.Twist(step).Times(-1), ok
}

// solve returns x with a x = b in the first n unknowns, reading the lower triangle of a.
// It reports whether a is positive definite.
func solve(a [6][6]float64, b [6]float64, n int) (x [6]float64, ok bool) {
	var perPivot [6]float64
	for k := range n {
		if !(a[k][k] > 0) || math.IsInf(a[k][k], 0) {
			return x, false
		}
		perPivot[k] = 1 / a[k][k]
		for i := k + 1; i < n; i++ {
			factor := a[i][k] * perPivot[k]
			for j := k + 1; j <= i; j++ {
				a[i][j] -= factor * a[j][k]
			}
			b[i] -= factor * b[k]
		}
	}
	for k := n - 1; k >= 0; k-- {
		for i := k + 1; i < n; i++ {
			b[k] -= a[i][k] * x[i]
		}
		x[k] = b[k] * perPivot[k]
	}
	return x, !math.IsNaN(x[0])
}
