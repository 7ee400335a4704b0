package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// A carrier is a method with its own way of moving landmarks between items.
// The others' landmarks follow the tuples around them.
type carrier interface {
	// carry takes finite landmarks in the coordinates of a projected item.
	carry(m *Model, from Fitted, landmarks bag.Bag) placer
}

// A placer returns the landmarks in the coordinates of another projected item. It is called concurrently.
type placer func(it item.Item, to Fitted) bag.Bag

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
	placed := placedRows(landmarks)
	source, fitted, err := m.projectItem(ctx, items, from)
	if err != nil {
		return nil, err
	}
	place, err := m.placer(source, fitted, landmarks.Select(placed))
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
		if err == nil && to.usable() {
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

func (f Fitted) usable() bool { return f.Points.Len() > 0 && !math.IsNaN(f.Points.Data[0]) }

// placedRows returns the rows of the landmarks that have all their coordinates.
func placedRows(landmarks bag.Bag) (rows []int32) {
	for l := range landmarks.Len() {
		if !slices.ContainsFunc(landmarks.At(l), func(v float64) bool { return !(math.Abs(v) <= maxCoordinate) }) {
			rows = append(rows, int32(l))
		}
	}
	return rows
}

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

func (m *Model) placer(source item.Item, from Fitted, landmarks bag.Bag) (placer, error) {
	if !from.usable() {
		return nil, fmt.Errorf("landmarks cannot be carried from an item that is %s", from.Status)
	}
	if err := checkLandmarks(landmarks, source, from.Points); err != nil {
		return nil, err
	}
	if c, ok := methods[m.Kind].(carrier); ok {
		return c.carry(m, from, landmarks), nil
	}
	return followTuples(m, from, landmarks), nil
}

// checkLandmarks refuses landmarks that cannot belong to the item whose tuples are given.
func checkLandmarks(landmarks bag.Bag, it item.Item, tuples bag.Bag) error {
	isPicture, dim := it.Image != nil || it.Clip != nil, tuples.Dim
	if isPicture {
		dim = 2
	}
	if landmarks.Len() == 0 {
		return errors.New("no landmark is placed")
	}
	if landmarks.Dim != dim {
		return fmt.Errorf("the landmarks have %d coordinates, but %s has %d", landmarks.Dim, it.Form(), dim)
	}
	positions := tuples.Columns(dim)
	tree, radius, near := kdtree.New(positions.Data, dim), positions.Radius(dim), 0
	for l := range landmarks.Len() {
		if math.Sqrt(tree.Nearest(landmarks.At(l)).Squared) <= radius/2 {
			near++
		}
	}
	if 2*near < landmarks.Len() && !isPicture {
		return errors.New("most of the landmarks lie far from it: they are another item's, or in other units or axes (RAS for LPS?)")
	}
	return nil
}

// followTuples moves each landmark, in the common frame, by a weighted mean of
// the moves of the tuples near it. One that sits on a tuple goes with that tuple.
func followTuples(m *Model, from Fitted, landmarks bag.Bag) placer {
	dim, spatial := landmarks.Dim, min(m.Spatial, landmarks.Dim)
	starts, posed := from.Aligned.Columns(dim), landmarks.Moved(from.Pose.Inverse(), spatial)
	tree, near := kdtree.New(starts.Data, dim), make([][]kdtree.Neighbour, posed.Len())
	for l := range near {
		near[l] = tree.KNearest(make([]kdtree.Neighbour, min(max(starts.Len()/10, 3), 16)), posed.At(l))
	}
	return func(_ item.Item, to Fitted) bag.Bag {
		moved := posed.Clone()
		for l, neighbours := range near {
			shift, total := make([]float64, dim), 0.0
			reach := neighbours[len(neighbours)-1].Squared + 1e-300
			for _, n := range neighbours {
				w := math.Exp(-2 * n.Squared / reach)
				if neighbours[0].Squared < 1e-12*reach && n != neighbours[0] {
					break
				}
				simd.AddScaled(shift, w, to.Aligned.At(n.Index))
				simd.AddScaled(shift, -w, starts.At(n.Index))
				total += w
			}
			simd.AddScaled(moved.At(l), 1/total, shift)
		}
		return moved.Moved(to.Pose, spatial)
	}
}
