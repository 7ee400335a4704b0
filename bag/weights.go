package bag

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// leastShares is the fewest tuples that stand for weights with fractions. Each region's mass is then right to about 0.1%.
const leastShares = 1000

// Weighted returns tuples of equal mass that spread as those of b do under the weights, which must not be
// negative or all zero. Small whole weights repeat their tuples, so the result is then exact.
func (b Bag) Weighted(weights []float64) Bag {
	n := max(b.Len(), leastShares)
	if total := floats.Sum(weights); total <= float64(4*n) && !slices.ContainsFunc(weights, func(w float64) bool { return w != math.Trunc(w) }) {
		repeated := Bag{Dim: b.Dim}
		for i, w := range weights {
			repeated.Data = append(repeated.Data, slices.Repeat(b.At(i), int(w))...)
		}
		return repeated
	}
	var grains []grain
	largest := floats.Max(weights)
	for i, w := range weights {
		if w/largest > 0 {
			grains = append(grains, grain{index: int32(i), mass: w / largest})
		}
	}
	return b.quantise(grains, n)
}
