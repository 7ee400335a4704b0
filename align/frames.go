package align

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/rounds"
)

// A placed is an item's place in the common frame. Its status is empty if it did not match.
type placed struct {
	Status      item.Status
	Transform   group.Transform
	Uncertainty float64
}

// fixFrames links the periods, and concludes.
func (e *estimator) fixFrames(total *rounds.Sum) {
	anchor := 0
	for k := range e.Periods {
		if len(total.Lists[e.Periods[k].key("records")]) > len(total.Lists[e.Periods[anchor].key("records")]) {
			anchor = k
		}
	}
	if e.Reference >= 0 {
		anchor = e.periodOf(e.Reference).Index
	}
	e.Periods[anchor].Frame = group.Identity()
	for _, direction := range []int{1, -1} {
		for k, last := anchor+direction, anchor; k >= 0 && k < len(e.Periods); k += direction {
			p, from := &e.Periods[k], &e.Periods[last]
			near, far := from.Tail, p.Head
			if direction < 0 {
				near, far = from.Head, p.Tail
			}
			link, slack, ok := e.link(near, far)
			if !ok {
				link, slack, ok = e.link(from.Template, p.Template)
			}
			if p.Frame, p.Slack, p.Adrift = link.Mul(from.Frame), math.Hypot(from.Slack, slack), !ok; ok {
				last = k
			}
		}
	}
	e.conclude(total)
}

// link returns the map from one template's working frame to another's, its uncertainty, and whether they clearly match.
func (e *estimator) link(from, to *register.Template) (group.Transform, float64, bool) {
	if from == nil || to == nil {
		return group.Identity(), 0, false
	}
	im := to.Image()
	if im.Standardise(); im.Blank() {
		return group.Identity(), 0, false
	}
	solver := register.NewSolver(from, im, register.Options{Family: e.Options.Family, Held: e.Options.Held, Model: e.Options.Model})
	defer solver.Release()
	fit := solver.Locate(group.Identity())
	fit = solver.Refine(fit, e.Canvas.Scout)
	return fit.Pose, solver.Precision(fit).Uncertainty, solver.Accepts(fit) && !fit.Rivalled
}

// mostUncertainty, in cells of the finest level, is what an ok view of a scene may have. It is then hardly ever off by
// two. One with timesUsual that of the rest may have only half as much: its fit does not rest on what theirs do.
const mostUncertainty, timesUsual = 0.7, 3.5

// An item that leaves less than this unexplained is a copy of the rest, and lies where they do.
const copied = 1e-5

// conclude gives every item that matched its status, and its transform from the common frame, which the reference or the mean pose sets.
func (e *estimator) conclude(total *rounds.Sum) {
	e.Placed = make([]placed, e.Count)
	var motions []group.Transform
	common := register.Frame{Extent: extentOf(e.Common)}
	for k := range e.Periods {
		p := &e.Periods[k]
		records := p.records(total)
		for k := range records {
			records[k].rivalled = records[k].rivalled || e.Lattice
		}
		if (e.Options.Repeats || e.Lattice) && e.Phase != joining {
			followInTime(records, p.Template.Symmetries(e.Options), e.Canvas)
		}
		usual := medianOf(records, func(r record) float64 { return r.uncertainty })
		for _, r := range records {
			at := &e.Placed[r.index]
			*at = placed{item.OK, r.pose.Mul(p.Frame), math.Hypot(r.uncertainty, p.Slack)}
			most := mostUncertainty * e.Canvas.cell(e.finest())
			vague := !e.Options.Varied && e.Options.Model == register.Local && (!(at.Uncertainty <= most) || r.uncertainty > max(timesUsual*usual, most/2))
			switch {
			case p.Adrift:
				at.Status = item.NoMatch
			case (r.rivalled || vague) && r.Mismatch() > copied:
				at.Status = item.Ambiguous
			}
			// Planes count from their corner, so that like ones average to the identity. Volumes count from where they lie at home.
			if origin := group.Identity(); !p.Adrift {
				if e.Source.Volumes {
					origin = r.home
				}
				motions = append(motions, common.Motion(at.Transform, origin))
			}
		}
	}
	if e.Phase != joining {
		e.regauge(common, motions)
	}
	e.average()
}

// regauge moves the common frame to the reference, or to the mean of the motions of the ok items, or else of all that matched.
func (e *estimator) regauge(common register.Frame, motions []group.Transform) {
	var sure []group.Transform
	k := 0
	for _, at := range e.Placed {
		if at.Status == item.OK {
			sure = append(sure, motions[k])
		}
		if at.Status == item.OK || at.Status == item.Ambiguous {
			k++
		}
	}
	if sure == nil {
		sure = motions
	}
	gauge := common.Moved(group.Identity(), group.Gauge(sure, common.Origin()...))
	if e.Reference >= 0 && e.Placed[e.Reference].Status != "" {
		gauge = e.Placed[e.Reference].Transform.Inverse()
	}
	for k := range e.Periods {
		e.Periods[k].Frame = e.Periods[k].Frame.Mul(gauge)
	}
	for i := range e.Placed {
		if e.Placed[i].Transform = e.Placed[i].Transform.Mul(gauge); i == e.Reference {
			e.Placed[i].Transform = group.Identity()
		}
	}
}
