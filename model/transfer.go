package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// A Source is an item with known landmarks.
type Source struct {
	Item      int     // its index in the collection
	Landmarks bag.Bag // in its own coordinates; NaN where one was not placed
}

// Transferred is one item's landmarks. It has none if it could not be projected, and Status says why.
type Transferred struct {
	Status    item.Status
	Landmarks bag.Bag
	// Disagreement is, for each landmark, the root mean square distance of the sources' proposals
	// from where it was put, in the item's units. It is NaN unless two sources have that landmark.
	Disagreement []float64
	// Missing marks the landmarks that fall in a piece which the item lacks, and so are estimates.
	Missing []bool
}

// Transfer carries landmarks, given in the coordinates of items' item from, to
// every item. A landmark that is NaN was not placed, and stays NaN.
func (m *Model) Transfer(ctx context.Context, items item.Collection, from int, landmarks bag.Bag, progress rounds.Progress) ([]Transferred, error) {
	return m.TransferFrom(ctx, items, []Source{{from, landmarks}}, progress)
}

// TransferFrom is [Model.Transfer] from several sources, whose proposals are averaged. One that
// lies far from the others counts for less. A source keeps its own landmarks, and gets those that it lacks.
func (m *Model) TransferFrom(ctx context.Context, items item.Collection, sources []Source, progress rounds.Progress) ([]Transferred, error) {
	if err := checkSources(items, sources); err != nil {
		return nil, err
	}
	carriers := make([]carrier, len(sources))
	err := parallel.For(ctx, len(sources), func(s int) (err error) {
		carriers[s], err = m.carrierOf(ctx, items, sources[s])
		return err
	})
	if err != nil {
		return nil, err
	}
	all := make([]Transferred, items.Len())
	return all, parallel.Ordered(ctx, len(all), func(i int) (Transferred, error) {
		if s := slices.IndexFunc(sources, func(s Source) bool { return s.Item == i }); s >= 0 {
			return blend(carriers, i, carriers[s].from), nil
		}
		_, to, err := m.targetOf(ctx, items, i)
		if err != nil {
			return Transferred{}, err
		}
		return blend(carriers, i, to), nil
	}, func(i int, t Transferred) error {
		all[i] = t
		progress.Report("carrying landmarks", i+1, len(all))
		return nil
	})
}

func checkSources(items item.Collection, sources []Source) error {
	if len(sources) == 0 {
		return errors.New("landmarks need an item to be carried from")
	}
	for k, s := range sources {
		switch first := sources[0]; {
		case s.Item < 0 || s.Item >= items.Len():
			return fmt.Errorf("there is no item %d among %d", s.Item, items.Len())
		case slices.ContainsFunc(sources[:k], func(earlier Source) bool { return earlier.Item == s.Item }):
			return fmt.Errorf("%s is a source twice", items.Name(s.Item))
		case s.Landmarks.Len() != first.Landmarks.Len():
			return fmt.Errorf("%s has %d landmarks, but %s has %d", items.Name(s.Item), s.Landmarks.Len(), items.Name(first.Item), first.Landmarks.Len())
		}
	}
	return nil
}

// A carrier is a source made ready.
type carrier struct {
	Source
	from   core.Target
	placed []int32 // the rows of its landmarks that carry gives
	carry  func(core.Target) (bag.Bag, []bool)
}

func (m *Model) carrierOf(ctx context.Context, items item.Collection, s Source) (carrier, error) {
	it, from, err := m.targetOf(ctx, items, s.Item)
	if err != nil {
		return carrier{}, err
	}
	placed := core.PlacedRows(s.Landmarks)
	if from.Tuples().Len() == 0 {
		err = fmt.Errorf("landmarks cannot be carried from an item that is %s", from.Status())
	} else {
		err = core.CheckLandmarks(s.Landmarks.Select(placed), it, from.Tuples())
	}
	if err != nil {
		return carrier{}, fmt.Errorf("%s: %w", items.Name(s.Item), err)
	}
	return carrier{s, from, placed, from.Carry(s.Landmarks.Select(placed))}, nil
}

// blend returns the landmarks of item i, from all sources.
func blend(carriers []carrier, i int, to core.Target) Transferred {
	if to.Tuples().Len() == 0 {
		return Transferred{Status: to.Status()}
	}
	count, dim, nan := carriers[0].Landmarks.Len(), carriers[0].Landmarks.Dim, []float64{math.NaN()}
	t := Transferred{to.Status(), bag.Bag{Dim: dim, Data: slices.Repeat(nan, count*dim)}, slices.Repeat(nan, count), make([]bool, count)}
	proposals, own, absences := make([][][]float64, count), make([][]float64, count), make([]int, count)
	for _, c := range carriers {
		moved, missing := c.Landmarks.Select(c.placed), []bool(nil)
		if c.Item != i {
			moved, missing = c.carry(to)
		}
		for k, l := range c.placed {
			if proposals[l] = append(proposals[l], moved.At(k)); c.Item == i {
				own[l] = moved.At(k)
			} else if missing != nil && missing[k] {
				absences[l]++
			}
		}
	}
	for l, proposed := range proposals {
		at := t.Landmarks.At(l)
		t.Missing[l] = own[l] == nil && 2*absences[l] > len(proposed)
		switch {
		case own[l] != nil:
			copy(at, own[l])
		case len(proposed) == 1:
			copy(at, proposed[0])
		case len(proposed) > 1:
			if robustMean(at, proposed); !t.Missing[l] {
				to.Settle(at)
			}
		}
		if gaps := distancesFrom(at, proposed); len(gaps) > 1 {
			t.Disagreement[l] = floats.Norm(gaps, 2) / math.Sqrt(float64(len(gaps)))
		}
	}
	return t
}

func distancesFrom(p []float64, others [][]float64) (gaps []float64) {
	for _, other := range others {
		gaps = append(gaps, floats.Distance(p, other, 2))
	}
	return gaps
}

// robustMean sets dst to Huber's estimate: a point pulls no harder than one at 1.5 times the median distance.
func robustMean(dst []float64, points [][]float64) {
	weights := slices.Repeat([]float64{1}, len(points))
	for range 20 {
		clear(dst)
		for k, p := range points {
			floats.AddScaled(dst, weights[k]/floats.Sum(weights), p)
		}
		gaps := distancesFrom(dst, points)
		bound := 1.5*core.Median(gaps) + 1e-300
		for k, gap := range gaps {
			weights[k] = bound / max(gap, bound)
		}
	}
}

func (m *Model) targetOf(ctx context.Context, items item.Collection, i int) (it item.Item, t core.Target, err error) {
	it, err = items.Item(i)
	if errors.Is(err, item.ErrSkipped) {
		return it, projected{fitted: Fitted{Status: item.Unreadable}}, nil
	}
	if err == nil {
		err = core.CheckItem(it, items.Name(i))
	}
	if err != nil {
		return it, nil, err
	}
	if c, ok := m.method().(core.Carrier); ok {
		t, err = c.Target(m.state(), it)
	} else {
		p := projected{model: m, item: it}
		p.fitted, err = m.Project(ctx, it)
		t = p
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", items.Name(i), err)
	}
	return it, t, err
}

// projected is the [core.Target] of the kinds that carry landmarks by their tuples.
type projected struct {
	model  *Model
	item   item.Item
	fitted Fitted
}

func (p projected) Status() item.Status { return p.fitted.Status }

func (p projected) Tuples() bag.Bag {
	if p.fitted.Points.Len() == 0 || math.IsNaN(p.fitted.Points.Data[0]) {
		return bag.Bag{}
	}
	return p.fitted.Points
}

func (p projected) Carry(landmarks bag.Bag) func(core.Target) (bag.Bag, []bool) {
	place := p.model.method().Carry(p.model.state(), p.fitted, landmarks)
	return func(to core.Target) (bag.Bag, []bool) { return place(to.(projected).item, to.(projected).fitted), nil }
}

func (projected) Settle([]float64) {}
