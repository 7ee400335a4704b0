package core

import (
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
)

// Fitted is one item as a model sees it. If the item could not be used, Status
// says why and the numbers are NaN.
type Fitted struct {
	Status item.Status
	// Points are the item's tuples in its own coordinates; row j is the same place on every item.
	Points bag.Bag
	// Aligned is Points with the pose taken out.
	Aligned bag.Bag
	Pose    group.Transform // from the common frame to the item
	Size    float64         // root mean square distance of Points from their centroid
	Scores  []float64       // along each mode
	// Error is the mean squared departure from the model: per tuple, or for a
	// photograph per pixel of its worst patch.
	Error float64
	// Rank is the share of ordinary items with a smaller error; near 1 is odd.
	Rank float64
	// Departure is the distance from the model at each tuple. Only projection gives it.
	Departure []float64
}

// Flipped reports whether the item is a mirror image of the model.
func (f Fitted) Flipped() bool { return f.Pose.Det() < 0 }

// CentroidSize returns the root of the summed squared distances of Points from their centroid.
func (f Fitted) CentroidSize() float64 { return f.Size * math.Sqrt(float64(f.Points.Len())) }

// A Step is the state of a fit after one round over all items.
type Step struct {
	Stage string `json:"stage"`
	// Objective can be compared between steps of equal Stage and Regularisation.
	Objective      float64 `json:"objective"`
	Regularisation float64 `json:"regularisation"`
}
