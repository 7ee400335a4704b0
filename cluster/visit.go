package cluster

import (
	"context"
	"slices"

	"github.com/congeal/congeal/rounds"
)

// visit does the work of h's round on one chunk, and leaves its state on the shelf or, when that is due, in the store.
func (s *shift) visit(ctx context.Context, h *head, chunk int) error {
	shelf, result := &s.worker.shelf, label{s.claim, chunk, stateKey(chunk, h.Round)}
	if shelf.file(result) != nil {
		return nil // an earlier attempt got this far
	}
	state, err := s.restore(ctx, h, chunk)
	if _, steps := h.Estimator.Next(); steps && err == nil {
		c := contribution{Worker: s.worker.queue}
		if state, err = s.step(ctx, h, chunk, state, &c.Sum); err == nil {
			err = s.store.put(ctx, sumKey(chunk, h.Round), c)
		}
	}
	if err != nil {
		return err
	}
	if h.saves(chunk) {
		if err = s.store.put(ctx, result.key, state); err == nil {
			shelf.drop(func(l label) bool { return l.claim == s.claim && l.chunk == chunk })
		}
		return err
	}
	if err = shelf.put(result, state); err == nil {
		since := h.Chunks[chunk].Since
		shelf.drop(func(l label) bool {
			return l.claim == s.claim && l.chunk == chunk && slices.ContainsFunc(since, func(round int) bool { return l.key == stateKey(chunk, round) })
		})
	}
	return err
}

// restore returns a chunk's state as h's round finds it. What the shelf lacks, it computes again.
func (s *shift) restore(ctx context.Context, h *head, chunk int) (any, error) {
	since := h.Chunks[chunk].Since
	for k, round := range slices.Backward(since) {
		if state, err := s.worker.shelf.get[any](label{s.claim, chunk, stateKey(chunk, round)}); err == nil {
			return s.replay(ctx, chunk, state, since[k+1:])
		}
	}
	state, err := h.saved(ctx, s.store, chunk)
	if err != nil {
		return nil, err
	}
	return s.replay(ctx, chunk, state, since)
}

// replay takes a state through past rounds, whose sums have been counted already.
func (s *shift) replay(ctx context.Context, chunk int, state any, past []int) (any, error) {
	for _, round := range past {
		h, err := s.store.get[*head](ctx, headKey(round))
		if err == nil {
			state, err = s.step(ctx, h, chunk, state, new(rounds.Sum))
		}
		if err != nil {
			return nil, err
		}
	}
	return state, nil
}

func (s *shift) step(ctx context.Context, h *head, chunk int, state any, sum *rounds.Sum) (any, error) {
	size := h.Estimator.ChunkSize()
	err := s.compute(func() (err error) {
		state, err = h.Estimator.Step(ctx, rounds.ChunkAt(newStagedItems(ctx, s, h.Items, chunk, size), size, chunk), state, sum)
		return err
	})
	return state, err
}

// fetch returns a value that never changes: from the shelf, or else from the store, and then keeps it there.
func (s *shift) fetch[T any](ctx context.Context, chunk int, key string) (T, error) {
	shelf, l := &s.worker.shelf, label{s.claim, chunk, key}
	value, err := shelf.get[T](l)
	if err == nil {
		return value, nil
	}
	if value, err = s.store.get[T](ctx, key); err == nil && !shelf.full() {
		_ = shelf.put(l, value) // the store still has it
	}
	return value, err
}
