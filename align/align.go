// Package align congeals images and volumes: it finds for each the transform that brings it into a
// frame common to all, with no reference image, and applies such transforms.
//
// A survey of a few items makes the decisions, and a first template. Rounds over all of them then
// fit each item to the template with package register, and average the next template at a finer level.
package align

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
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
	progress.Report("surveying", 0, 1)
	prepare := e.plan
	if o.Model != nil {
		prepare = e.join
	}
	if err := prepare(ctx, items, o); err != nil {
		return nil, err
	}
	outcome, err := rounds.Run(ctx, o.Engine, e, items, progress)
	if err != nil {
		return nil, err
	}
	result, members, err := resultOf(outcome)
	if err == nil && o.Warp {
		err = result.addWarps(ctx, outcome.Estimator.(*estimator), members, items, o, progress)
	}
	if err == nil {
		err = result.addDensities(ctx)
	}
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
		Count:  count, Choice: choice{Family: o.Family, Richest: o.Family},
		Objective: cmp.Or(o.Objective, LeastSquares), Reference: -1, Means: !o.SkipMeans && !o.Warp, Stop: Converged,
	}
	if o.Family == "" || o.Family == Auto {
		e.Choice = choice{Auto: true, Family: group.Translation, Richest: group.Affine}
	}
	if o.Channel != nil {
		e.Source.Channel = *o.Channel
	}
	if o.Reference != nil {
		e.Reference = *o.Reference
	}
	return e
}

// resultOf gathers the members of a finished run.
func resultOf(outcome rounds.Outcome) (r *Result, members []member, err error) {
	e := outcome.Estimator.(*estimator)
	r = &Result{
		Items: make([]Placement, 0, e.Count), Family: e.Options.Family, FamilyReason: e.Choice.reason(e.Options.Held, e.Canvas.Dim()), Varied: e.Options.Varied,
		Width: e.Common.W, Height: e.Common.H, Channel: max(e.Source.Channel, 0), LineOffset: e.Source.LineOffset, Camera: cameraOf(e.Source),
		Objective: e.Objective, History: e.History, Stages: e.Stages, Rounds: e.Round, Stop: e.Stop, Periods: len(e.Periods),
	}
	if e.Source.Volumes {
		r.Frame = e.Common
	}
	r.setMeans(e.Average)
	var last *period
	var focuses []float64
	for chunk := range rounds.ChunkCount(e.Count, e.ChunkSize()) {
		state, err := outcome.State(chunk)
		if err != nil {
			return nil, nil, err
		}
		members = append(members, state.([]member)...)
		for _, m := range state.([]member) {
			i := len(r.Items)
			if r.Items = append(r.Items, e.placementOf(i, m)); r.Items[i].Status == item.OK {
				last, focuses = e.periodOf(i), append(focuses, m.Focus)
			}
		}
	}
	if last != nil {
		r.Model = newModel(e, last)
	}
	if focuses != nil {
		r.FocusDrift = slices.Max(focuses) - slices.Min(focuses)
	}
	return r, members, nil
}

func (e *estimator) placementOf(i int, m member) Placement {
	p := Placement{
		Status: m.Status, Transform: group.Identity(), Score: m.Fit.Score, Size: image.Pt(m.Size.W, m.Size.H), Geometry: m.Size,
		Uncertainty: math.NaN(), LocalMotion: math.NaN(), LogDensity: math.NaN(),
	}
	if e.Source.Volumes && m.Size.D > 0 {
		p.Transform = between(e.Common, m.Size)
	}
	if m.Status != item.OK {
		return p
	}
	at := placed{Status: item.NoMatch}
	if e.Placed != nil {
		at = e.Placed[i]
	}
	if p.Status = at.Status; at.Status == item.NoMatch {
		p.Score = 0
		return p
	}
	// Rounding has crept into the poses, and a translation must have no turn at all.
	p.Transform, p.Uncertainty, p.LocalMotion = at.Transform, at.Uncertainty, m.Precision.LocalMotion
	if centre := extentOf(e.Common).Centre(); !e.Source.Volumes {
		p.Transform = e.Options.Family.Nearest(at.Transform, centre[:2]...)
	}
	return p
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
	if len(ok) < 3 || r.Frame.D > 0 || r.Family == group.Homography { // the density is on the affine maps of the plane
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
