package flow

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// Options say how [Register] compares a pair. The zero value works.
type Options struct {
	// Matrix maps the template to the item, nearly. By default it lays their indices on each other.
	Matrix group.Transform
	// Unlike says that the two are different subjects, or differently lit, so that only their local contrast agrees.
	Unlike bool
}

// Validate reports options that no fit can follow.
func (o Options) Validate() error {
	if det := o.Matrix.Det(); o.Matrix != (group.Transform{}) && !(math.Abs(det) > 0) {
		return errors.New("the matrix has no inverse")
	}
	return nil
}

// LatticeFor returns a lattice for a frame. That for unlike subjects is the finer, since their shapes differ in every detail.
func LatticeFor(frame raster.Extent, unlike bool) warp.Lattice {
	// A fit's error grows with its knots, and a large frame seldom bends more finely than a small
	// one, so the cells grow in number as the root of the side.
	const (
		alikeCells, unlikeCells = 1.3, 2 // along a side, per root of its voxels
		leastStep               = 3      // voxels of the finest axis
	)
	voxel, longest := slices.Min(frame.Spacing[:frame.Dim()]), 0.0
	for axis, n := range frame.Size() {
		longest = max(longest, float64(n-1)*frame.Spacing[axis]/voxel)
	}
	step := math.Sqrt(longest) / alikeCells
	if unlike {
		step = math.Sqrt(longest) / unlikeCells
	}
	var steps [3]float64
	for axis, spacing := range frame.Spacing {
		steps[axis] = max(max(step, leastStep)*voxel/spacing, 2)
	}
	return warp.NewLattice(frame.Size(), steps)
}

// PriorFor returns a prior that is loose enough to start from.
func PriorFor(l warp.Lattice, frame raster.Extent, unlike bool) *Prior {
	if unlike {
		// Subjects differ in ways that no warp should explain, and that would pass for ever finer bending.
		p := NewPrior(l, frame, 0.04, 0.1)
		p.Ragged, p.Ceiling = true, new(p.Variance)
		return p
	}
	return NewPrior(l, frame, 0.01, 0.1)
}

// Register finds the warp at which an item shows a template. Both are planes, or both volumes,
// and NaN marks what is missing. The prior is learnt from the pair.
func Register(template, item *raster.Grid, o Options) (warp.Transform, error) {
	if err := o.Validate(); err != nil {
		return warp.Transform{}, err
	}
	if template.Dim() != item.Dim() || min(template.W, template.H, item.W, item.H) < FewestVoxels {
		return warp.Transform{}, errors.New("a warp needs two planes or two volumes, at least 8 pixels across")
	}
	const rounds = 3 // at the finest level
	var (
		s       Solver
		fit     Fit
		lattice = LatticeFor(template.Extent, o.Unlike)
		prior   = PriorFor(lattice, template.Extent, o.Unlike)
		fixed   = Item{[]*raster.Pyramid{raster.NewPyramid(template, true)}, group.Identity()}
		moving  = Item{[]*raster.Pyramid{raster.NewPyramid(item, true)}, cmp.Or(o.Matrix, group.Identity())}
	)
	for round := Coarsest(template.Extent, lattice); round > -rounds && !prior.Stiff(); round-- {
		d := Descent{Level: max(round, 0), MostSteps: 8, Settled: 0.05, Evidence: make(Evidence, EvidenceLen)}
		view := func(it Item) Item {
			if o.Unlike {
				return s.LocalContrast(it, template.Extent, d.Level)
			}
			return it
		}
		t := NewTemplate(view(fixed).Channels, d.Level, lattice)
		if s.Descend(t, prior, view(moving), &fit, d); round <= 0 {
			prior = prior.Learn(d.Evidence)
		}
	}
	if prior.Stiff() {
		fit.Field = nil
	}
	return warp.Transform{Matrix: moving.Matrix, Field: fit.Field}, nil
}
