package align

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/register/flow"
	"github.com/congeal/congeal/rounds"
	"github.com/congeal/congeal/warp"
)

// Warping says how the local warps were found.
type Warping struct {
	// Bending is the root mean square of the warps in pixels. It is 0 if the scene is stiff, and there are then none.
	Bending float64
	// LocalCorrelation says that the items differ by more than noise, so that only their local contrast was compared.
	LocalCorrelation bool
	// Spacing is the distance between the warps' knots along x, in pixels. No finer detail bends.
	Spacing float64
}

// mostWarpCells bounds the cells of all periods' templates together. Larger items are fitted at a coarser level, which still has many to each knot.
const mostWarpCells = 1 << 22

// newWarper returns the rounds of warps that follow those of e, or nil if no item was placed.
func newWarper(e *estimator, r *Result, members []member, o Options) *warper {
	w := &warper{
		Source: e.Source, Frame: extentOf(e.Common), Members: make([]warpMember, e.Count), Reference: e.Reference,
		Varied: e.Options.Varied, Means: !o.SkipMeans, Average: e.newAverage(),
	}
	w.Source.Ink = nil // it drops what is faint, and local correlation sees through shaded paper as well
	last := -1
	for i, p := range r.Items {
		// Bending alone can make a matrix too vague to be ok.
		if vague := p.Status == item.Ambiguous && !members[i].Fit.Rivalled && !e.Options.Repeats; p.Status != item.OK && !vague {
			continue
		}
		if period := e.periodOf(i).Index; period != last {
			w.Periods, last = append(w.Periods, warpPeriod{}), period
		}
		w.Members[i] = warpMember{Matrix: p.Transform, Look: members[i].Look, Period: len(w.Periods) - 1}
	}
	if len(w.Periods) == 0 {
		return nil
	}
	if o.Model == nil && !w.drifts(r.LocalMotion()) || o.Model != nil && !o.Model.warps.camera {
		w.Source.Camera = nil
	}
	w.Finest = register.LevelFor(w.Frame, mostWarpCells/len(w.Periods))
	if w.restart(false, false); o.Model != nil {
		m := o.Model.warps
		w.Joining, w.Style, w.Periods[0], w.Finest = true, m.style, m.period, m.period.template().First
		w.Prior, w.Level = flow.PriorFor(m.style.Lattice, w.Frame, m.style.Unlike), w.Finest
	}
	return w
}

// drifts reports whether the items move as a whole by enough to tell the camera from the scene.
// If they only bend in place, the scene's own mean passes for a pattern on the camera.
func (w *warper) drifts(localMotion float64) bool {
	const leastDrift, leastRatio = 2, 3 // pixels, and times the local motion
	var (
		first     group.Transform
		distances []float64
	)
	for _, m := range w.Members {
		if !m.Look.Blank() {
			first = cmp.Or(first, m.Matrix)
			distances = append(distances, register.Frame{Extent: w.Frame}.Distance(first, m.Matrix))
		}
	}
	return median(distances) > max(leastDrift, leastRatio*localMotion)
}

// addWarps runs the rounds of warps, and brings the result up to date with them.
func (r *Result) addWarps(ctx context.Context, e *estimator, members []member, items item.Collection, o Options, progress rounds.Progress) error {
	if min(e.Common.W, e.Common.H) < flow.FewestVoxels {
		return fmt.Errorf("a warp needs images of at least %d x %[1]d pixels, and these are %v", flow.FewestVoxels, e.Common)
	}
	w := newWarper(e, r, members, o)
	if w == nil {
		return nil
	}
	outcome, err := rounds.Run(ctx, o.Engine, w, items, progress)
	if err != nil {
		return err
	}
	w = outcome.Estimator.(*warper)
	var fields []*warp.Field
	for chunk := range w.chunks() {
		state, err := outcome.State(chunk)
		if err != nil {
			return err
		}
		for _, fit := range state.([]flow.Fit) {
			p := &r.Items[len(fields)]
			if fields = append(fields, fit.Field); fit.Uncertainty == 0 || w.Prior.Stiff() {
				continue
			}
			// The warp has taken up the matrix's error, and what moved by itself.
			if p.Uncertainty, p.LocalMotion = fit.Uncertainty, 0; p.Uncertainty <= mostUncertainty*math.Exp2(float64(w.Finest)) {
				p.Status = item.OK
			}
		}
	}
	r.Warping = &Warping{Bending: w.bending(), LocalCorrelation: w.Style.Contrast, Spacing: w.Style.Lattice.Step(0)}
	if !w.Prior.Stiff() {
		r.Warps = func(i int) (*warp.Field, error) { return fields[i], nil }
	}
	if r.Rounds += w.Round; w.Stop == RoundLimit {
		r.Stop = RoundLimit
	}
	if r.setMeans(w.Average); r.Model != nil && !w.Joining {
		r.Model.warps = &warpModel{w.Style, w.Periods[len(w.Periods)-1], w.Source.Camera != nil}
	}
	return nil
}
