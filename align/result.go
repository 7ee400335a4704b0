package align

import (
	"image"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A Result is the outcome of [Align].
type Result struct {
	Items  []Placement  // one for each item, in order
	Family group.Family // the one asked for, or the one chosen
	// Width and Height are the size of the common frame: that of the reference, or of a typical item.
	Width, Height int
	// Channel is the one that was aligned. It is 0 when that was the brightness of colour images.
	Channel int
	// MeanBefore and MeanAfter average the ok items in their own units: red, green and blue
	// for colour, and otherwise the one channel that was aligned. A pixel that no item
	// covers is NaN. Both are nil under [Options.SkipMeans].
	MeanBefore, MeanAfter []*raster.Plane
	// Objective is what the rounds lowered, and History its value after each of them:
	// the mean of 1 - Score², or the mean entropy of a pixel's stack in bits.
	Objective Objective
	History   []float64
	Rounds    int // passes over the items, in all
	Stop      Stop
	// Periods is the number of stretches of time that had a template of their own.
	// It is 1 unless the scene changes.
	Periods int
	Model   *Model // lets later items join the common frame
}

// A Placement is what was found for one item.
type Placement struct {
	Status item.Status
	// Transform maps the common frame to the item: aligned(x) = item(M x).
	// It is the identity unless the status is ok.
	Transform group.Transform
	// Score is the correlation of the item's local contrast with the template's, at most 1.
	Score float64
	// LogDensity says how usual the transform is among those of the other ok items.
	// It is NaN if the item is not ok or there are too few others.
	LogDensity float64
	// Size is the item's width and height, or zero if it is unreadable.
	Size image.Point
}

// A Stop is the reason why the rounds ended.
type Stop string

// The reasons to stop.
const (
	Converged  Stop = "converged"
	RoundLimit Stop = "round limit"
)

// An Objective is the measure of a pixel's stack that congealing lowers.
type Objective string

// The objectives.
const (
	// LeastSquares is the robust variance. It is the faster and the more precise.
	LeastSquares Objective = "least-squares"
	// Entropy is the measure of the original method. It starts where LeastSquares ends.
	Entropy Objective = "entropy"
)

// Transforms returns each item's transform.
func (r *Result) Transforms() []group.Transform {
	transforms := make([]group.Transform, len(r.Items))
	for i, p := range r.Items {
		transforms[i] = p.Transform
	}
	return transforms
}
