// Package align congeals images: it finds for each the transform that brings it into a
// frame common to all, with no reference image, and applies such transforms.
//
// A survey of a few items gives a first template. Rounds over all of them then fit each
// item to the template, and average the next template at a finer level.
package align

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// Align congeals the items, which must be images. It streams them, so they need not fit in memory.
func Align(ctx context.Context, items item.Collection, o Options, progress rounds.Progress) (*Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if items.Len() == 0 {
		return nil, errors.New("there are no images to align")
	}
	if o.Reference != nil && (*o.Reference < 0 || *o.Reference >= items.Len()) {
		return nil, fmt.Errorf("the reference is item %d, but there are only %d", *o.Reference, items.Len())
	}
	e := newEstimator(items.Len(), o)
	if o.Model == nil {
		progress.Report("surveying", 0, 1)
		if err := e.plan(ctx, items); err != nil {
			return nil, err
		}
	}
	outcome, err := rounds.Run(ctx, o.Engine, e, items, progress)
	if err != nil {
		return nil, err
	}
	result, err := resultOf(ctx, outcome)
	if err != nil {
		return nil, err
	}
	if o.Reference != nil && result.Items[*o.Reference].Status != item.OK {
		return nil, fmt.Errorf("%s cannot be the reference: its status is %s", items.Name(*o.Reference), result.Items[*o.Reference].Status)
	}
	result.Model = cmp.Or(o.Model, result.Model)
	return result, nil
}

func newEstimator(count int, o Options) *estimator {
	e := &estimator{
		Source: source{Channel: brightness, Mask: o.Mask, cache: make([]atomic.Pointer[raster.Image], count)},
		Count:  count, Family: o.Family, Auto: o.Family == "" || o.Family == Auto,
		Objective: cmp.Or(o.Objective, LeastSquares), Reference: -1, Means: !o.SkipMeans, Stop: Converged,
	}
	if m := o.Model; m != nil {
		if e.Auto {
			e.Family, e.Auto = m.family, false
		}
		c := m.template.Canvas
		e.Phase, e.Source.Channel, e.Width, e.Height = joining, m.channel, c.ItemW, c.ItemH
		e.Periods = []period{{End: count, Template: m.template, Frame: c.Home.Inverse()}}
	}
	if o.Channel != nil {
		e.Source.Channel = *o.Channel
	}
	if o.Reference != nil {
		e.Reference = *o.Reference
	}
	return e
}

// plan surveys the items for the canvas, the periods with their first templates, and a first choice of family.
func (e *estimator) plan(ctx context.Context, items item.Collection) error {
	p := &planner{ctx: ctx, items: items, source: &e.Source, reference: e.Reference, family: e.Family}
	if e.Auto {
		p.family = group.Affine
	}
	samples, err := p.sample(0, e.Count)
	if err != nil {
		return err
	}
	if len(samples) == 0 {
		return fmt.Errorf("there is nothing to align: %s and all the other items are blank or unreadable", items.Name(0))
	}
	p.chooseCanvas(samples)
	e.Width, e.Height, e.TwoValued = p.canvas.ItemW, p.canvas.ItemH, p.twoValued
	for _, m := range samples {
		if m.index == e.Reference {
			e.Width, e.Height = m.view.w, m.view.h
		}
	}
	surveys, limits, err := p.periods(0, e.Count, samples, 0)
	if err != nil {
		return err
	}
	votes := make(ballot, ballotSize)
	starts := append([]int{0}, limits...)
	for k, s := range surveys {
		e.Periods = append(e.Periods, period{Index: k, Start: starts[k], End: limits[k], Template: s.finish(votes), Gauge: group.Identity()})
	}
	if e.Auto {
		e.Family = votes.winner(group.Translation)
	}
	for k, s := range surveys {
		if s.family != e.Family {
			s.family = e.Family
			e.Periods[k].Template = s.finish(votes)
		}
		e.Periods[k].Next = max(p.canvas.scout()-2, e.finest())
	}
	return nil
}

// resultOf gathers the members of a finished run.
func resultOf(ctx context.Context, outcome rounds.Outcome) (*Result, error) {
	e := outcome.Estimator.(*estimator)
	r := &Result{
		Items: make([]Placement, 0, e.Count), Family: e.Family, Width: e.Width, Height: e.Height, Channel: max(e.Source.Channel, 0),
		MeanBefore: e.Average.Before, MeanAfter: e.Average.After,
		Objective: e.Objective, History: e.History, Rounds: e.Round, Stop: e.Stop, Periods: len(e.Periods),
	}
	var last *period
	for chunk := range rounds.ChunkCount(e.Count, e.ChunkSize()) {
		state, err := outcome.State(chunk)
		if err != nil {
			return nil, err
		}
		for _, m := range state.([]member) {
			i := len(r.Items)
			placed := Placement{Status: m.Status, Transform: group.Identity(), Score: m.Match.Score, LogDensity: math.NaN(), Size: m.Size}
			if p := e.periodOf(i); m.Status == item.OK && p.Adrift {
				placed.Status, placed.Score = item.NoMatch, 0
			} else if m.Status == item.OK {
				if last = p; i != e.Reference {
					placed.Transform = e.Family.Nearest(m.Match.Pose.Mul(p.Frame), float64(e.Width-1)/2, float64(e.Height-1)/2)
				}
			}
			r.Items = append(r.Items, placed)
		}
	}
	if last != nil {
		r.Model = newModel(e, last)
	}
	return r, r.addDensities(ctx)
}

// addDensities gives each ok item the density of its transform among the others'.
func (r *Result) addDensities(ctx context.Context) error {
	var ok []*Placement
	var transforms []group.Transform
	for i := range r.Items {
		if p := &r.Items[i]; p.Status == item.OK {
			ok, transforms = append(ok, p), append(transforms, p.Transform)
		}
	}
	if len(ok) < 3 {
		return nil
	}
	centre := [2]float64{float64(r.Width-1) / 2, float64(r.Height-1) / 2}
	estimate, err := density.Fit(ctx, transforms, density.Options{Family: r.Family, Shift: true, Centre: centre, MaxSamples: 64}, nil)
	if err != nil {
		return err
	}
	values, err := estimate.LeaveOneOut(ctx, nil)
	for k, v := range values {
		ok[k].LogDensity = v
	}
	return err
}
