package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
)

// A Pyramid is a basis and its halvings, finest first.
type Pyramid []*Basis

// NewPyramid halves a basis for as long as its shorter side stays at least the given length.
func NewPyramid(b *Basis, side int) Pyramid {
	pyramid := Pyramid{b}
	for range Levels(b.W, b.H, side) - 1 {
		pyramid = append(pyramid, pyramid[len(pyramid)-1].Halve())
	}
	return pyramid
}

// Best refines on the coarsest level the first start and the keep most promising of the
// others, and follows the best of them down to the finest. Fits are in its units.
func (p Pyramid) Best(subject Subject, starts []Fit, keep int, search Search) Fit {
	top, subjects := len(p)-1, []Subject{subject}
	for l := range top {
		subjects = append(subjects, subjects[l].Halve())
	}
	// A fit cannot gain by leaving the hard parts out of view.
	merit := func(f Fit) float64 { return f.Cost / math.Min(f.Seen+0.2, 1) }
	glance, fits := search, make([]Fit, len(starts))
	glance.Steps = 0
	for i, start := range starts {
		if fits[i] = start.scaled(top); i > 0 && len(starts) > keep+1 {
			fits[i] = p[top].Refine(subjects[top], fits[i], glance)
		}
	}
	slices.SortStableFunc(fits[1:], func(f, g Fit) int { return cmp.Compare(merit(f), merit(g)) })
	best := p[top].Refine(subjects[top], fits[0], search)
	for _, fit := range fits[1:min(keep+1, len(fits))] {
		if fit = p[top].Refine(subjects[top], fit, search); merit(fit) < merit(best) {
			best = fit
		}
	}
	for l := top - 1; l >= 0; l-- {
		best = p[l].Refine(subjects[l], best.scaled(-1), search)
	}
	return best
}

// scaled returns the fit with its pose [Halved].
func (f Fit) scaled(halvings int) Fit {
	f.Pose = Halved(f.Pose, halvings)
	return f
}

// Halved returns a pose between grids that were both halved so many times, or doubled if that is negative.
func Halved(pose group.Transform, times int) group.Transform {
	if pose == group.Identity() {
		return pose
	}
	return Doubling(-times).Mul(pose).Mul(Doubling(times))
}
