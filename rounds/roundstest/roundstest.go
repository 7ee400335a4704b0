// Package roundstest helps to test that an estimator keeps the contract of package rounds.
package roundstest

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// Engine takes every liberty that the contract allows. It passes the estimator,
// the states and the sums through gob between all calls, steps the chunks last
// to first, and fails a step that reads an item outside its chunk. An estimator
// that keeps the contract gives the same result, to the bit, as on [rounds.Local].
type Engine struct{}

// Run implements [rounds.Engine].
func (Engine) Run(ctx context.Context, e rounds.Estimator, items item.Collection, progress rounds.Progress) (rounds.Outcome, error) {
	states := make([]any, rounds.ChunkCount(items.Len(), e.ChunkSize()))
	for {
		var err error
		if e, err = throughGob(e); err != nil {
			return rounds.Outcome{}, err
		}
		round, more := e.Next()
		if !more {
			return rounds.Outcome{Estimator: e, State: func(chunk int) (any, error) { return throughGob(states[chunk]) }}, nil
		}
		chunks := round.Visits(len(states))
		sums, total := make([]*rounds.Sum, len(chunks)), new(rounds.Sum)
		for i, c := range slices.Backward(chunks) {
			if states[c], sums[i], err = step(ctx, e, rounds.ChunkAt(items, e.ChunkSize(), c), states[c]); err != nil {
				return rounds.Outcome{}, err
			}
		}
		for i, sum := range sums {
			total.Add(sum)
			progress.Report(round.Label, i+1, len(chunks))
		}
		if e, err = throughGob(e); err == nil {
			err = e.Reduce(total)
		}
		if err != nil {
			return rounds.Outcome{}, err
		}
	}
}

// step runs one step on a copy of the estimator, so that changes to it are lost.
func step(ctx context.Context, e rounds.Estimator, chunk rounds.Chunk, state any) (any, *rounds.Sum, error) {
	e, err := throughGob(e)
	if err != nil {
		return nil, nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	chunk.Items = fenced{chunk.Items, chunk.Lo, chunk.Hi}
	sum := new(rounds.Sum)
	if state, err = e.Step(ctx, chunk, state, sum); err != nil {
		return nil, nil, err
	}
	if state, err = throughGob(state); err != nil {
		return nil, nil, err
	}
	*sum, err = throughGob(*sum)
	return state, sum, err
}

// throughGob returns what is left of a value after encoding and decoding.
func throughGob[T any](value T) (T, error) {
	var buffer bytes.Buffer
	var copied struct{ Value T }
	if err := gob.NewEncoder(&buffer).Encode(struct{ Value T }{value}); err != nil {
		return value, fmt.Errorf("encoding %T: %w", value, err)
	}
	err := gob.NewDecoder(&buffer).Decode(&copied)
	return copied.Value, err
}

// fenced is a collection that gives only the items from lo to hi-1.
type fenced struct {
	item.Collection
	lo, hi int
}

func (f fenced) Item(i int) (item.Item, error) {
	if i < f.lo || i >= f.hi {
		return item.Item{}, fmt.Errorf("a step on items %d to %d read item %d", f.lo, f.hi-1, i)
	}
	return f.Collection.Item(i)
}
