package density

import (
	"context"
	"errors"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/rounds"
)

const (
	// Repeated transforms would drive a cross-validated bandwidth to zero; it stops here.
	bandwidthFloor      = 1e-4
	shiftBandwidthFloor = 1e-2
	// maxHeldOut bounds the samples whose leave-one-out likelihood is maximised.
	maxHeldOut = 1024
	maxSweeps  = 60
	// settled is the relative change of bandwidth at which the search ends.
	settled = 0.005
)

// crossValidate fills in the bandwidths that are 0 with those of the greatest
// leave-one-out likelihood, by expectation maximisation from wide to narrow.
func (e *Estimate) crossValidate(ctx context.Context, progress rounds.Progress) error {
	o := &e.options
	freeLinear := o.Bandwidth == 0 && o.Family != group.Translation
	freeShift := o.ShiftBandwidth == 0 && o.Shift
	if !freeLinear && !freeShift {
		return nil
	}
	if len(e.samples) < 2 {
		return errors.New("choosing a bandwidth needs at least two transforms")
	}
	// The first sweep, with no bandwidth, weighs all pairs alike. A few held-out samples lead most of the way.
	heldOut := min(maxHeldOut/8, len(e.samples))
	for sweep := range maxSweeps {
		linear, shift, err := e.meanGaps(ctx, spread(len(e.samples), heldOut))
		if err != nil {
			return err
		}
		var change float64
		if freeLinear {
			change = step(&o.Bandwidth, math.Sqrt(linear/o.effectiveDimension()), bandwidthFloor, MaxBandwidth)
		}
		if freeShift {
			change = max(change, step(&o.ShiftBandwidth, math.Sqrt(shift/2), shiftBandwidthFloor, maxEntry))
		}
		all := min(maxHeldOut, len(e.samples))
		if change < settled && heldOut == all {
			break
		}
		if heldOut < all && (change < settled || sweep == maxSweeps/2) {
			heldOut = all
			e.plantTree()
		}
		progress.Report("choosing the bandwidth", sweep+1, maxSweeps)
	}
	return nil
}

// step moves a bandwidth to a target and somewhat past it, since expectation
// maximisation always falls short, and returns the relative change.
func step(bandwidth *float64, target, lo, hi float64) float64 {
	old := *bandwidth
	if old > 0 {
		target *= math.Pow(target/old, 0.4)
	}
	*bandwidth = min(max(target, lo), hi)
	return math.Abs(1 - old / *bandwidth)
}

// meanGaps returns the squared gaps from held-out samples to the kernels that explain them.
func (e *Estimate) meanGaps(ctx context.Context, heldOut []int) (linear, shift float64, err error) {
	sums := make([]kernelSum, len(heldOut))
	err = parallel.For(ctx, len(sums), func(i int) error {
		sums[i] = e.sumKernels(&e.samples[heldOut[i]])
		return nil
	})
	var reached float64
	for _, sum := range sums {
		if sum.weight > 0 {
			linear += sum.linear / sum.weight
			shift += sum.shift / sum.weight
			reached++
		}
	}
	return linear / max(reached, 1), shift / max(reached, 1), err
}

// effectiveDimension returns the kernel's mean squared gap in squared bandwidths,
// which is d ln C / d ln s. The group's curvature makes it differ from the true one.
func (o Options) effectiveDimension() float64 {
	if o.Bandwidth == 0 {
		return linearDimensions[o.Family]
	}
	const h = 1e-3
	return (o.logLinearNormaliser(o.Bandwidth*(1+h)) - o.logLinearNormaliser(o.Bandwidth/(1+h))) / (2 * math.Log1p(h))
}
