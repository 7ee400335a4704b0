// Package core holds what all kinds of bag share: the model's state, the options, the [Method]
// that each kind implements, and the stages in which a fit runs.
package core

import (
	"context"
	"fmt"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A Kind is a way of turning items into bags.
type Kind string

// The kinds.
const (
	Points    Kind = "points"    // unordered tuples of any dimension
	Ink       Kind = "ink"       // (x, y) sampled from the strokes or silhouette in an image
	Pixels    Kind = "pixels"    // (x, y, intensity), permuted as in the paper
	Landmarks Kind = "landmarks" // points whose rows correspond already
	Outline   Kind = "outline"   // points along a curve, from an ordered table or a mask
	Surface   Kind = "surface"   // points on a mesh
	Photo     Kind = "photo"     // (x, y, colour) under a smooth flow
	Clip      Kind = "clip"      // (x, y, colour, time) under a smooth flow
)

// A Method is all that is particular to one kind of bag. Embed [Defaults] for the parts that most kinds share.
type Method interface {
	// Suits reports whether this kind is the natural one for items like these, under these options.
	Suits(sample []item.Item, o Options) bool
	// Uses lists the options that the kind honours. A fit that is given any other is refused.
	Uses() []Option
	// Plan sets what the sample decides of f.Model and f.Options, and returns the stages of
	// the fit. They leave each member with all that a Fitted holds, as a rule by ending in
	// [Components] and [Scoring]. It is an error if the kind cannot be made from such items.
	Plan(f *Fit, sample []item.Item) ([]Stage, error)
	// States returns a value of each type that the stages put in an interface, themselves included.
	States() []any
	// Check makes sure that a decoded model has all that the other methods need.
	Check(m *Model) error
	// Project fits a new item. It may leave out Points, Size and Rank.
	Project(ctx context.Context, m *Model, it item.Item) (Fitted, error)
	// Draw turns tuples in the model's order and frame into an item like the training ones.
	Draw(m *Model, tuples bag.Bag) item.Item

	// Own returns the Points of an item that has only its Aligned tuples and Pose.
	Own(m *Model, f Fitted) bag.Bag
	// TakesMasks reports whether the model reads an image's alpha channel as its object.
	TakesMasks(m *Model) bool
	// Carry prepares to move finite landmarks, given in the coordinates of a projected item, to others.
	Carry(m *Model, from Fitted, landmarks bag.Bag) Placer
	// Preview is a quicker Draw of at most the given longest side. It reports false if there is none.
	Preview(m *Model, tuples bag.Bag, side int) (item.Item, bool)
	// WorkingSize returns the size of the grid along whose rows the tuples run, or 0, 0.
	WorkingSize(m *Model) (w, h int)
	// DepartureMap draws f.Departure in the item's own w x h pixels, or returns nil.
	DepartureMap(m *Model, f Fitted, w, h int) *raster.Plane
	// Gauge returns a function that gives the mean distance, in the common frame and both ways,
	// between a shape in the model's order and an item's real surface or curve.
	Gauge(m *Model, it item.Item, f Fitted) (func(shape bag.Bag) float64, error)
}

// Defaults is the second half of a [Method], for a kind whose tuples are plain points.
type Defaults struct{}

// Own puts the pose back.
func (Defaults) Own(m *Model, f Fitted) bag.Bag { return f.Aligned.Moved(f.Pose, m.Spatial) }

// TakesMasks holds for a model of drawings, whose ink may be their opacity.
func (Defaults) TakesMasks(m *Model) bool { return m.Canvas.W > 0 }

// Carry is [FollowTuples].
func (Defaults) Carry(m *Model, from Fitted, landmarks bag.Bag) Placer {
	return FollowTuples(m, from, landmarks)
}

// Preview has nothing quicker than Draw.
func (Defaults) Preview(*Model, bag.Bag, int) (item.Item, bool) { return item.Item{}, false }

// WorkingSize has no grid.
func (Defaults) WorkingSize(*Model) (w, h int) { return 0, 0 }

// DepartureMap has no pixels.
func (Defaults) DepartureMap(*Model, Fitted, int, int) *raster.Plane { return nil }

// Gauge has nothing to measure against.
func (Defaults) Gauge(m *Model, _ item.Item, _ Fitted) (func(bag.Bag) float64, error) {
	return nil, fmt.Errorf("a model of %s has no surface or outline to be measured against", m.Kind)
}

// States returns the types of this package that a fit puts in an interface.
func States() []any { return []any{new(Fit), []Member{}, new(Components), new(Scoring)} }
