// Package model finds what corresponds to what in a collection, with no landmarks
// and no reference, and learns a linear model of how the corresponding tuples vary.
//
// Every item becomes a bag of N tuples in which row j is the same place on all
// items, with its pose taken out (Jebara, "Images as Bags of Pixels", 2003).
package model

import (
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A Model is a mean bag and its modes of variation, in the common frame.
// Its methods are safe for concurrent use.
type Model struct {
	Kind    Kind
	Pose    group.Family // taken out of each item
	Mirror  bool         // items may be mirror images
	Exact   bool         // items keep exactly their own tuples
	Spatial int          // how many of a tuple's first coordinates the pose moves
	Seed    uint64

	Mean          bag.Bag   // N tuples of dimension D
	Modes         []float64 // K orthonormal rows of N*D
	Variances     []float64 // along each mode, falling
	TotalVariance float64   // along all directions, kept or not
	// Errors are rising quantiles of the error to expect of an ordinary new item.
	Errors []float64

	Canvas Canvas     // for models of images
	Faces  [][3]int32 // for surfaces: triangles over the N points
	// Arrays holds what only one kind needs, by name. It is saved with the model.
	Arrays map[string][]float64

	derived atomic.Value
}

// prepared returns what a kind derives from a finished model, building it on first use.
func prepared[T any](m *Model, build func() T) T {
	if value, ok := m.derived.Load().(T); ok {
		return value
	}
	value := build()
	m.derived.Store(value)
	return value
}

// A Canvas describes the images that a model was learnt from and draws.
type Canvas struct {
	raster.Layout
	// Background and Foreground are the values of paper and of full ink, or the
	// darkest and brightest values of photographs.
	Background, Foreground float64
}

// Rank returns K, the number of modes.
func (m *Model) Rank() int { return len(m.Variances) }

// Mode returns mode k, counting from 0, sharing its storage.
func (m *Model) Mode(k int) []float64 {
	size := len(m.Mean.Data)
	return m.Modes[k*size : (k+1)*size]
}

// Deviation returns the standard deviation of the scores along mode k.
func (m *Model) Deviation(k int) float64 { return math.Sqrt(m.Variances[k]) }

// Explained returns the share of the variance that lies along the modes.
func (m *Model) Explained() float64 {
	if m.Rank() == 0 {
		return 1 // the items are identical
	}
	return min(floats.Sum(m.Variances)/m.TotalVariance, 1)
}

// Tuples returns the mean plus scores[k] times each mode k. Modes past the last score add nothing.
func (m *Model) Tuples(scores []float64) bag.Bag {
	tuples := m.Mean.Clone()
	for k, score := range scores {
		simd.AddScaled(tuples.Data, score, m.Mode(k))
	}
	return tuples
}

// Scores returns the coordinates along the modes of tuples that are in the model's order and frame.
func (m *Model) Scores(tuples bag.Bag) []float64 {
	centred, scores := m.centred(tuples), make([]float64, m.Rank())
	for k := range scores {
		scores[k] = simd.Dot(centred, m.Mode(k))
	}
	return scores
}

// centred returns a flattened copy of the tuples, less the mean.
func (m *Model) centred(tuples bag.Bag) []float64 {
	centred := slices.Clone(tuples.Data)
	simd.AddScaled(centred, -1, m.Mean.Data)
	return centred
}
