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
	// Distances are from a model that has not seen the item: its error, its squared distance
	// from the mean, and a squared Mahalanobis distance of its scores and residual together.
	Distances [3]float64
	// Oddness is the most unusual of the Distances. It is 1 at their median over the training
	// items, 2 where a tenth of them lie further, and doubles with each such step.
	Oddness float64
	// Rank is the share of ordinary unseen items that are less odd; near 1 is odd. It is
	// NaN if too few items made the model.
	Rank      float64
	SizeRatio float64 // Size over the training items' median
	Flags     []Flag
	// Missing marks the tuples that a partial item lacks, which were estimated. It is nil for a whole item.
	Missing []bool
	// Strays counts the lone points, far from the rest, that were left out.
	Strays int
	// Departure is the distance from the model at each tuple. Only projection gives it.
	Departure []float64
}

// Flipped reports whether the item is a mirror image of the model.
func (f Fitted) Flipped() bool { return f.Pose.Det() < 0 }

// OneHanded returns the map that gives the item the model's handedness, and leaves it where it is:
// for a mirror image a reflection of x about its centroid, and else the identity.
func (f Fitted) OneHanded() group.Transform {
	if !f.Flipped() {
		return group.Identity()
	}
	return group.Planar(-1, 0, 2*f.Points.Centroid()[0], 0, 1, 0)
}

// CentroidSize returns the root of the summed squared distances of Points from their centroid.
func (f Fitted) CentroidSize() float64 { return f.Size * math.Sqrt(float64(f.Points.Len())) }

// A Step is the state of a fit after one round over all items.
type Step struct {
	Stage string `json:"stage"`
	// Objective can be compared between steps of equal Stage and Regularisation.
	Objective      float64 `json:"objective"`
	Regularisation float64 `json:"regularisation"`
}
