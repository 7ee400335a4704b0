package model

import (
	"cmp"
	"context"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// Fit puts all items in correspondence jointly, and learns their subspace.
// It reports to each progress that it is given.
func Fit(ctx context.Context, items item.Collection, o Options, progress ...rounds.Progress) (*Result, error) {
	if err := core.Settle(&o); err != nil {
		return nil, err
	}
	if items.Len() < 2 {
		return nil, core.TooFew(items.Len())
	}
	engine := o.Engine
	o.Engine = nil // it stays behind when the fit travels
	f, err := newFit(items, o)
	if err != nil {
		return nil, err
	}
	outcome, err := rounds.Run(ctx, engine, f, items, rounds.Each(progress...))
	if err != nil {
		return nil, err
	}
	f = outcome.Estimator.(*core.Fit)
	return &Result{Model: (*Model)(f.Model), History: f.History, Stopped: f.Stopped, count: f.Count, fitted: f.Reader(outcome)}, nil
}

func newFit(items item.Collection, o Options) (*core.Fit, error) {
	sample, err := core.SampleOf(items)
	if err != nil {
		return nil, err
	}
	if o.Spatial == cmp.Or(min(core.PointsOf(sample[0]).Dim, 3), 2) {
		o.Spatial = 0 // it is what every kind takes for these items
	}
	if o.Kind == "" {
		if o.Kind, err = kindFor(sample, o); err != nil {
			return nil, err
		}
	}
	method, err := methodOf(o.Kind)
	if err == nil {
		err = core.CheckUse(o, method)
	}
	if err != nil {
		return nil, err
	}
	f := &core.Fit{
		Options: o,
		Model:   &core.Model{Kind: o.Kind, Pose: o.Pose, Mirror: o.Mirror, Exact: o.Exact, Seed: o.Seed, Arrays: map[string][]float64{}},
		Count:   items.Len(),
		Chunk:   min(max(items.Len()/32, 1), 512),
		Form:    sample[0].Form(),
	}
	f.Stages, err = method.Plan(f, sample)
	return f, err
}
