package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// Transferred is one item's landmarks. It has none if it could not be projected, and Status says why.
type Transferred struct {
	Status    item.Status
	Landmarks bag.Bag
}

// Transfer carries landmarks, given in the coordinates of items' item from, to
// every item. A landmark that is NaN was not placed, and stays NaN.
func (m *Model) Transfer(ctx context.Context, items item.Collection, from int, landmarks bag.Bag, progress rounds.Progress) ([]Transferred, error) {
	if from < 0 || from >= items.Len() {
		return nil, fmt.Errorf("there is no item %d among %d", from, items.Len())
	}
	placed := core.PlacedRows(landmarks)
	source, fitted, err := m.projectItem(ctx, items, from)
	if err != nil {
		return nil, err
	}
	place, err := m.placerFrom(source, fitted, landmarks.Select(placed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", items.Name(from), err)
	}
	all := make([]Transferred, items.Len())
	return all, parallel.Ordered(ctx, len(all), func(i int) (Transferred, error) {
		if i == from {
			return Transferred{fitted.Status, landmarks.Clone()}, nil
		}
		it, to, err := m.projectItem(ctx, items, i)
		t := Transferred{Status: to.Status}
		if err == nil && usable(to) {
			t.Landmarks = bag.Bag{Dim: landmarks.Dim, Data: slices.Repeat([]float64{math.NaN()}, len(landmarks.Data))}
			moved := place(it, to)
			for k, row := range placed {
				copy(t.Landmarks.At(int(row)), moved.At(k))
			}
		}
		return t, err
	}, func(i int, t Transferred) error {
		all[i] = t
		progress.Report("carrying landmarks", i+1, len(all))
		return nil
	})
}

func usable(f Fitted) bool { return f.Points.Len() > 0 && !math.IsNaN(f.Points.Data[0]) }

func (m *Model) projectItem(ctx context.Context, items item.Collection, i int) (item.Item, Fitted, error) {
	it, err := items.Item(i)
	if errors.Is(err, item.ErrSkipped) {
		return it, Fitted{Status: item.Unreadable}, nil
	}
	if err != nil {
		return it, Fitted{}, err
	}
	f, err := m.Project(ctx, it)
	if err != nil {
		err = fmt.Errorf("%s: %w", items.Name(i), err)
	}
	return it, f, err
}

func (m *Model) placerFrom(source item.Item, from Fitted, landmarks bag.Bag) (core.Placer, error) {
	if !usable(from) {
		return nil, fmt.Errorf("landmarks cannot be carried from an item that is %s", from.Status)
	}
	if err := core.CheckLandmarks(landmarks, source, from.Points); err != nil {
		return nil, err
	}
	return m.method().Carry(m.state(), from, landmarks), nil
}
