package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// sampleSize is how many items, spread through the collection, decide the defaults.
const sampleSize = 24

// Fit puts all items in correspondence jointly, and learns their subspace.
func Fit(ctx context.Context, items item.Collection, o Options) (*Result, error) {
	if err := o.settle(); err != nil {
		return nil, err
	}
	if items.Len() < 2 {
		return nil, tooFew(items.Len())
	}
	engine, progress := o.Engine, o.Progress
	o.Engine, o.Progress = nil, nil // they stay behind when the fit travels
	f, err := newFit(items, o)
	if err != nil {
		return nil, err
	}
	outcome, err := rounds.Run(ctx, engine, f, items, progress)
	if err != nil {
		return nil, err
	}
	f = outcome.Estimator.(*fit)
	return &Result{Model: &f.Model, History: f.History, Stopped: f.Stopped, count: f.Count, fitted: f.reader(outcome)}, nil
}

func tooFew(usable int) error {
	return fmt.Errorf("a model needs at least 2 usable items, and the input has %d", usable)
}

func newFit(items item.Collection, o Options) (*fit, error) {
	sample, err := sampleOf(items)
	if err != nil {
		return nil, err
	}
	if o.Kind == "" {
		if o.Kind, err = kindFor(sample, o); err != nil {
			return nil, err
		}
	}
	method, err := methodOf(o.Kind)
	if err != nil {
		return nil, err
	}
	f := &fit{
		Options: o,
		Model:   Model{Kind: o.Kind, Pose: o.Pose, Mirror: o.Mirror, Exact: o.Exact, Seed: o.Seed},
		Count:   items.Len(),
		Chunk:   min(max(items.Len()/32, 1), 512),
		Form:    formOf(sample[0]),
	}
	f.Stages, err = method.plan(f, sample)
	return f, err
}

// sampleOf returns some readable items, all of one form.
func sampleOf(items item.Collection) ([]item.Item, error) {
	var sample []item.Item
	first, count := "", min(items.Len(), sampleSize)
	for s := range count {
		// Each of count equal runs gives its first readable item.
		for i := s * items.Len() / count; i < (s+1)*items.Len()/count; i++ {
			it, err := items.Item(i)
			if errors.Is(err, item.ErrSkipped) {
				continue
			}
			if err == nil {
				err = checkItem(it, items.Name(i))
			}
			if err != nil {
				return nil, err
			}
			if sample == nil {
				first = items.Name(i)
			} else if formOf(it) != formOf(sample[0]) {
				return nil, fmt.Errorf("%s is %s, but %s is %s", items.Name(i), it.Form(), first, sample[0].Form())
			}
			sample = append(sample, it)
			break
		}
	}
	if len(sample) < 2 {
		return nil, tooFew(len(sample))
	}
	return sample, nil
}
