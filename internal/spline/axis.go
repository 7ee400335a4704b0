// Package spline evaluates tensor products of uniform cubic B-splines on grids, and
// their adjoint, a few rows at a time. Arrays are row-major, with x fastest.
package spline

import (
	"math"

	"github.com/congeal/congeal/internal/simd"
)

// Taps are the four weights of a cubic B-spline.
var Taps = simd.Taps{{1.0 / 6, -0.5, 0.5, -1.0 / 6}, {2.0 / 3, 0, -1, 0.5}, {1.0 / 6, 0.5, 0.5, -0.5}, {0, 0, 0, 1.0 / 6}}

// Knots returns how many knots an axis of so many cells has. Knot k lies k-1 cells from the start.
// An axis of no cells is flat, and has one.
func Knots(cells int) int {
	if cells == 0 {
		return 1
	}
	return cells + 3
}

// Locate returns the first of the four knots that weigh on a position, given in cells, and
// the fraction of a cell by which it is past the second. Beyond its ends a spline is constant.
func Locate(at float64, cells int) (first int, fraction float64) {
	if !(at > 0) || cells == 0 {
		return 0, 0
	}
	at = min(at, float64(cells))
	first = min(int(at), cells-1)
	return first, at - float64(first)
}

// An Axis holds the weights of the knots at N evenly spaced positions.
type Axis struct {
	N, Knots int
	Width    int     // knots that weigh on one position: 4, or 1 on a flat axis
	First    []int   // the first of those, for each position
	Matrix   *Matrix // N x Knots
}

// NewAxis returns the axis whose position i lies origin + i step cells from the start.
func NewAxis(cells, n int, origin, step float64) Axis {
	a := Axis{N: n, Knots: Knots(cells), Width: min(4, Knots(cells)), First: make([]int, n)}
	weights := make([][4]float64, n)
	for i := range n {
		first, f := Locate(origin+float64(i)*step, cells)
		if a.First[i], weights[i] = first, simd.Weights(&Taps, f); cells == 0 {
			weights[i][0] = 1
		}
	}
	a.Matrix = NewMatrix(n, a.Knots, func(i, k int) float64 {
		if k -= a.First[i]; k >= 0 && k < 4 {
			return weights[i][k]
		}
		return 0
	})
	return a
}

// weights returns those of the knots from First[i] on.
func (a *Axis) weights(i int) []float32 { return a.Matrix.Data[i*a.Knots+a.First[i]:][:a.Width] }

// Between returns the sample before a position among n, and the share of the one after it.
func Between(at float64, n int) (int, float64) {
	if !(at > 0) || n < 2 {
		return 0, 0
	}
	i := min(math.Floor(at), float64(n-2))
	return int(i), min(at-i, 1)
}

// LineShift returns the shifts along x and y at a height, from a table of those along x for each row and then those along y.
func LineShift(lines []float32, y float64) (shift [2]float64) {
	n := len(lines) / 2
	row, t := Between(y, n)
	for axis := 0; axis < 2 && n > 0; axis++ {
		shift[axis] = (1-t)*float64(lines[axis*n+row]) + t*float64(lines[axis*n+min(row+1, n-1)])
	}
	return shift
}
