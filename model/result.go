package model

import (
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/model/internal/core"
)

type (
	// Fitted is one item as a model sees it: its status, points, pose, scores, error and rank.
	Fitted = core.Fitted
	// A Step is the state of a fit after one round over all items.
	Step = core.Step
)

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

// complete fills in what follows from the rest of f.
func (m *Model) complete(f Fitted) Fitted {
	if f.Scores == nil && f.Aligned.Len() == 0 {
		nan := []float64{math.NaN()}
		missing := bag.Bag{Dim: m.Mean.Dim, Data: slices.Repeat(nan, len(m.Mean.Data))}
		return Fitted{Status: f.Status, Points: missing, Aligned: missing, Pose: group.Identity(),
			Size: nan[0], Scores: slices.Repeat(nan, m.Rank()), Error: nan[0], Oddness: nan[0], Rank: nan[0], SizeRatio: nan[0]}
	}
	if f.Points.Len() == 0 {
		f.Points = m.method().Own(m.state(), f)
	}
	if f.Size == 0 {
		f.Size = f.Points.Radius(m.Spatial)
	}
	m.state().Judge(&f)
	return f
}
