package core

import (
	"slices"
	"sync/atomic"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/model/internal/subspace"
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

	subspace.Subspace
	// Errors are rising quantiles of the error to expect of an ordinary new item.
	Errors []float64

	Canvas Canvas     // for models of images
	Faces  [][3]int32 // for surfaces: triangles over the N points
	// Arrays holds what only one kind needs, by name. It is saved with the model.
	Arrays map[string][]float64

	derived  atomic.Value
	ordinary atomic.Pointer[norms]
}

// Prepared returns what a kind derives from a finished model, building it on first use.
func Prepared[T any](m *Model, build func() T) T {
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

// StoreFlag keeps a setting as an array that holds 1, or leaves it out.
func (m *Model) StoreFlag(name string, set bool) {
	if set {
		m.Arrays[name] = []float64{1}
	}
}

// Flag reads what [Model.StoreFlag] kept.
func (m *Model) Flag(name string) bool { return slices.Equal(m.Arrays[name], []float64{1}) }
