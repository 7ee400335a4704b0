package subspace

import (
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/simd"
)

// A Criterion is the objective over the bags' covariance C. With E1 = 0 it is tr C.
// Otherwise it is Jebara's log|I + C/E1| + E2 tr C, in which each eigenvalue l past
// the modes that are followed counts as l/E1, the tangent that bounds it from above.
type Criterion struct{ E1, E2 float64 }

// Objective returns the criterion's value for bags with this spectrum.
func (c Criterion) Objective(s Spectrum) float64 {
	if c.E1 == 0 {
		return s.Total
	}
	objective := s.Total * (1/c.E1 + c.E2)
	for _, variance := range s.Variances {
		objective += math.Log1p(variance/c.E1) - variance/c.E1
	}
	return objective
}

// Target returns the bag that one item should be brought nearest to: what a ridge
// regression on all the others predicts for it.
//
// The tangent to the log determinant, taken on the side of the Gram matrix, is a
// quadratic whose part in one bag is the plain squared distance to that prediction.
// So an assignment to it cannot raise the objective. A prediction that used the bag
// itself would hold its own noise, and keep it where it is.
func (c Criterion) Target(s Spectrum, origin, aligned bag.Bag, probes []float64) bag.Bag {
	target, leverage := origin.Clone(), 1/s.Count
	simd.AddScaled(target.Data, 1, s.Mean)
	for k, variance := range s.Variances {
		deviations := simd.Dot(probes, s.Whiten[k*len(probes):])
		weight := variance / (variance + c.E1) / (1 + c.E1*c.E2)
		leverage += weight * deviations * deviations / s.Count
		simd.AddScaled(target.Data, weight*deviations*math.Sqrt(variance), s.Modes[k*len(target.Data):])
	}
	// Leaving the item out stretches its residual by 1/(1 - leverage).
	simd.AddScaled(target.Data, -1, aligned.Data)
	simd.Scale(target.Data, 1/max(1-leverage, 1e-6))
	simd.AddScaled(target.Data, 1, aligned.Data)
	return target
}

// SquaredGap returns the squared distance between two flattened bags.
func SquaredGap(a, b bag.Bag) float64 {
	gap := a.Clone().Data
	simd.AddScaled(gap, -1, b.Data)
	return simd.Dot(gap, gap)
}
