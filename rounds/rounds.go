// Package rounds runs estimators that work in rounds: update each chunk of items
// against a shared model, then reduce the chunks' sums to the next model.
//
// Chunks depend on the input alone and their sums are added in order, so threads,
// a resumed checkpoint and a cluster all run the same code and give the same answer.
package rounds

import (
	"context"

	"github.com/congeal/congeal/item"
)

// An Estimator is the state that all chunks share, with the steps that advance it.
//
// An engine may pass it and the chunks' states through encoding/gob between any
// two calls, so their types must be registered with gob, and an unexported field
// can only be a cache that is rebuilt, to the bit, when missing.
type Estimator interface {
	// ChunkSize returns how many items make a chunk. It never changes.
	ChunkSize() int
	// Next describes the coming round, or reports false when the run is over.
	// It changes nothing.
	Next() (Round, bool)
	// Step does a round's work on one chunk. It is given the state that it last
	// returned for that chunk (at first nil), which it may change in place, and
	// adds the chunk's share to sum. Steps run concurrently and must leave the
	// estimator unchanged.
	Step(ctx context.Context, chunk Chunk, state any, sum *Sum) (any, error)
	// Reduce advances the estimator, given the sum over the round's chunks.
	Reduce(total *Sum) error
}

// A Round is one pass over some of the chunks.
type Round struct {
	Label  string // what a progress bar calls it
	Chunks []int  // nil means all
}

// Visits returns the indices of the chunks that the round visits, out of count.
func (r Round) Visits(count int) []int {
	if r.Chunks != nil {
		return r.Chunks
	}
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

// A Chunk is the items [Lo, Hi) of a collection. A step may read no others.
type Chunk struct {
	Index, Lo, Hi int
	Items         item.Collection
}

// ChunkCount returns how many chunks of the given size hold count items.
func ChunkCount(count, size int) int { return (count + size - 1) / size }

// ChunkAt returns one of the chunks of the given size.
func ChunkAt(items item.Collection, size, index int) Chunk {
	return Chunk{Index: index, Lo: index * size, Hi: min((index+1)*size, items.Len()), Items: items}
}

// An Engine runs an estimator to its end.
type Engine interface {
	Run(ctx context.Context, e Estimator, items item.Collection, progress Progress) (Outcome, error)
}

// An Outcome is the end of a run.
type Outcome struct {
	// Estimator is the final shared state. It need not be the value that the run was given.
	Estimator Estimator
	// State returns a chunk's final state. It is safe for concurrent use.
	State func(chunk int) (any, error)
}

// Progress is told, from one goroutine at a time, that done of total units of the
// labelled work are finished. A nil Progress hears nothing.
type Progress func(label string, done, total int)

// Report calls p unless it is nil.
func (p Progress) Report(label string, done, total int) {
	if p != nil {
		p(label, done, total)
	}
}

// Each returns the Progress that tells each of those given, of which there may be none.
func Each(all ...Progress) Progress {
	if len(all) == 1 {
		return all[0]
	}
	return func(label string, done, total int) {
		for _, p := range all {
			p.Report(label, done, total)
		}
	}
}

// Run runs e on the engine, or on a [Local] one if that is nil.
func Run(ctx context.Context, engine Engine, e Estimator, items item.Collection, progress Progress) (Outcome, error) {
	if engine == nil {
		engine = Local{}
	}
	return engine.Run(ctx, e, items, progress)
}
