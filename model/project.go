package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// Project poses one new item, puts it in correspondence with the model, and scores it.
func (m *Model) Project(ctx context.Context, it item.Item) (Fitted, error) {
	f, err := m.project(ctx, it)
	if err != nil {
		return Fitted{}, err
	}
	return m.complete(f), nil
}

// project leaves out what [Model.complete] can fill in.
func (m *Model) project(ctx context.Context, it item.Item) (Fitted, error) {
	if err := core.CheckItem(it, "the item"); err != nil {
		return Fitted{}, err
	}
	return m.method().Project(ctx, m.state(), it)
}

// ProjectAll projects each item of a collection, on all cores.
func (m *Model) ProjectAll(ctx context.Context, items item.Collection, progress rounds.Progress) (*Result, error) {
	all := make([]Fitted, items.Len())
	err := parallel.Ordered(ctx, len(all), func(i int) (Fitted, error) {
		it, err := items.Item(i)
		if errors.Is(err, item.ErrSkipped) {
			return Fitted{Status: item.Unreadable}, nil
		}
		if err != nil {
			return Fitted{}, err
		}
		f, err := m.project(ctx, it)
		if err != nil {
			err = fmt.Errorf("%s: %w", items.Name(i), err)
		}
		return f, err
	}, func(i int, f Fitted) error {
		all[i] = f
		progress.Report("projecting", i+1, len(all))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Result{Model: m, count: len(all), fitted: func(i int) (Fitted, error) { return all[i], nil }}, nil
}
