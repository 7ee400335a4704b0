// Package register fits one image or volume to one template. It has four parts, which know
// nothing of each other's insides:
//
//   - The transform is any family of package group, given by its generators.
//   - The image [Model] says how much each tile of the residual counts. A [Camera] first
//     takes out of an item what does not move with the scene.
//   - The [Solver] descends over a pyramid by Gauss-Newton steps, under a prior, and knows
//     how uncertain the result is.
//   - A [Sweep] proposes distant starts, and [Solver.Locate] says how clearly the best one won.
//
// [Register] puts them together for one pair. Package align builds templates from many items.
package register

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// Options say what to fit, and what is known of the items. The zero value works.
type Options struct {
	// Family is [group.Affine] by default.
	Family group.Family
	// Held has bit i set if the family's generator i stays as it is at home.
	Held uint
	// Model is [Local] by default.
	Model Model
	// Varied says that the items are different members of a class, not views of one
	// scene. They stay near home, and a poor match is no sign of a wrong pose.
	Varied bool
	// Tumbling says that the items have no upright, so that any turn is as likely as none.
	Tumbling bool
	// Repeats says that the template resembles itself at another pose, so that a good match need not be the best.
	// Echo is the clarity of that likeness: only a fit that is clearer still cannot be at such a pose.
	Repeats bool
	Echo    float64
	// Typical is how well items usually match. Its zero value means that this is not known.
	Typical Quality
}

// Validate reports options that no fit can follow.
func (o Options) Validate() error {
	if o.Family != "" && o.Family.Freedom() == 0 {
		return fmt.Errorf("cannot register by the family %q", o.Family)
	}
	if o.Model != Local && o.Model != Uniform {
		return fmt.Errorf("unknown image model %d", o.Model)
	}
	return nil
}

// A Quality is how well an item and a template agree.
type Quality struct {
	// Score is the correlation of their local contrast, at most 1.
	Score float64
	// Clarity is the mean over tiles of ln(variance / unexplained variance). Faint
	// parts count in it as much as bright ones.
	Clarity float64
}

// A Fit is an item's pose against a template, and how well they agree there.
type Fit struct {
	// Pose maps the template's indices to the item's, and Home is the pose of the item if it has not moved.
	Pose, Home group.Transform
	// The item's toned values are about Gain times the template's plus Offset. A Gain of 0 is not yet known.
	Gain, Offset float32
	Quality
	// Overlap is the share of the template that the item shows, and Samples the number of independent values there.
	Overlap, Samples float64
	// Evidence is the log likelihood ratio of this match against none, in nats.
	Evidence float64
	// Rivalled is set by [Solver.Locate] if a distant pose fits about as well.
	Rivalled bool
}

// At returns a fit that is at home.
func At(home group.Transform) Fit { return Fit{Pose: home, Home: home} }

// A Result is the outcome of [Register].
type Result struct {
	Fit
	Precision
	// Matched reports whether the fit is better than chance.
	Matched bool
}

// Register finds the pose at which an item shows a template, from any shift and turn. Both are
// planes, or both volumes. They may differ in size and spacing, and NaN marks what is missing.
func Register(template, item *raster.Grid, o Options) (Result, error) {
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	if o.Family = cmp.Or(o.Family, group.Affine); template.Dim() != item.Dim() || o.Family.Generators(item.Dim()) == nil {
		return Result{}, fmt.Errorf("cannot register %d dimensions to %d by the family %q", item.Dim(), template.Dim(), o.Family)
	}
	fixed, moving := NewImage(template), NewImage(item)
	if fixed.Blank() || moving.Blank() {
		return Result{}, errors.New("cannot register a blank image")
	}
	t := NewTemplate(fixed, nil)
	t.allowForWhiteNoise(WhiteNoise(Ripples(template)) * fixed.Gain * fixed.Gain)
	s := NewSolver(t, moving, o)
	defer s.Release()
	fit := s.Locate(t.Frame.HomeIn(item.Extent))
	matched := o.Accepts(fit)
	fit = s.Refine(fit, t.Frame.Scout)
	return Result{fit, s.Precision(fit), matched}, nil
}
