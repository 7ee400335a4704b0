package model

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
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

// A Result is a model with the items that were fitted or projected to it.
type Result struct {
	Model   *Model
	History []Step // empty for a projection
	Stopped string // why the fit ended

	count  int
	fitted func(i int) (Fitted, error)
}

// Len returns the number of items.
func (r *Result) Len() int { return r.count }

// Item returns item i, in input order. It can fail only if the engine keeps items elsewhere.
func (r *Result) Item(i int) (Fitted, error) {
	f, err := r.fitted(i)
	return r.Model.complete(f), err
}

// reader returns access to the members, keeping the last chunk at hand.
func (f *fit) reader(outcome rounds.Outcome) func(int) (Fitted, error) {
	var (
		mutex   sync.Mutex
		held    = -1
		members []member
	)
	return func(i int) (Fitted, error) {
		mutex.Lock()
		defer mutex.Unlock()
		if c := i / f.Chunk; c != held {
			state, err := outcome.State(c)
			if err != nil {
				return Fitted{}, err
			}
			held, members = c, state.([]member)
		}
		return members[i%f.Chunk].Fitted, nil
	}
}

// complete fills in what follows from the rest of f.
func (m *Model) complete(f Fitted) Fitted {
	if f.Scores == nil && f.Aligned.Len() == 0 {
		nan := []float64{math.NaN()}
		missing := bag.Bag{Dim: m.Mean.Dim, Data: slices.Repeat(nan, len(m.Mean.Data))}
		return Fitted{Status: f.Status, Points: missing, Aligned: missing, Pose: group.Identity(),
			Size: nan[0], Scores: slices.Repeat(nan, m.Rank()), Error: nan[0], Rank: nan[0]}
	}
	if f.Points.Len() == 0 && m.Kind == Photo {
		f.Points = easelOf(m).own(f, 1)
	} else if f.Points.Len() == 0 {
		f.Points = f.Aligned.Moved(f.Pose, m.Spatial)
	}
	if f.Size == 0 {
		f.Size = f.Points.Radius(m.Spatial)
	}
	if !math.IsNaN(f.Error) {
		f.Rank = float64(sort.SearchFloat64s(m.Errors, f.Error)) / float64(max(len(m.Errors), 1))
	}
	return f
}
