package core

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
)

// A Placer returns the landmarks in the coordinates of another projected item. It is called concurrently.
type Placer func(it item.Item, to Fitted) bag.Bag

// A Target is an item made ready for landmarks to be carried from it and to it.
type Target interface {
	Status() item.Status
	// Tuples are places on the item, in its own coordinates. There are none if it could not be used.
	Tuples() bag.Bag
	// Carry prepares to move finite landmarks to other targets of the same model. The function,
	// which may be called concurrently, also marks those that fall in a piece which the other lacks.
	Carry(landmarks bag.Bag) func(to Target) (bag.Bag, []bool)
	// Settle moves a blend of carried landmarks back onto the item, if they must lie on it.
	Settle(landmark []float64)
}

// A Carrier is a [Method] that carries landmarks by more than its tuples, in place of its Project and Carry.
type Carrier interface {
	Target(m *Model, it item.Item) (Target, error)
}

// PlacedRows returns the rows of the landmarks that have all their coordinates.
func PlacedRows(landmarks bag.Bag) (rows []int32) {
	for l := range landmarks.Len() {
		if !slices.ContainsFunc(landmarks.At(l), func(v float64) bool { return !(math.Abs(v) <= MaxCoordinate) }) {
			rows = append(rows, int32(l))
		}
	}
	return rows
}

// CheckLandmarks refuses landmarks that cannot belong to the item whose tuples are given.
func CheckLandmarks(landmarks bag.Bag, it item.Item, tuples bag.Bag) error {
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
	Positions := tuples.Columns(dim)
	tree, radius, near := kdtree.New(Positions.Data, dim), Positions.Radius(dim), 0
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

// FollowTuples moves each landmark, in the common frame, by a weighted mean of
// the moves of the tuples near it. One that sits on a tuple goes with that tuple.
func FollowTuples(m *Model, from Fitted, landmarks bag.Bag) Placer {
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

// CheckKnownLandmarks makes sure that each item that has landmarks has the same number, of dim coordinates.
func CheckKnownLandmarks(f *Fit, dim int) error {
	count := -1
	for _, i := range slices.Sorted(maps.Keys(f.Options.Landmarks)) {
		switch marks := f.Options.Landmarks[i]; {
		case i < 0 || i >= f.Count:
			return fmt.Errorf("landmarks are given for item %d of %d", i, f.Count)
		case marks.Dim != dim:
			return fmt.Errorf("the landmarks of item %d have %d coordinates, not %d", i, marks.Dim, dim)
		case count >= 0 && marks.Len() != count:
			return fmt.Errorf("item %d has %d landmarks, but an earlier one has %d", i, marks.Len(), count)
		default:
			count = marks.Len()
		}
	}
	return nil
}
