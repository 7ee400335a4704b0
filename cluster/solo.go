package cluster

import (
	"context"
	"time"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// soloBytes of items are the most that one worker tries alone, for it holds them in memory.
const soloBytes = 64 << 20

// solo runs all rounds here, from the first head, and stores the last. Handing out a small job's
// rounds costs many times their work. If the time runs out, it stores nothing; either way h is spent.
func (s *shift) solo(ctx context.Context, h *head, limit time.Duration) error {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	all, counter := allStaged{size: h.Estimator.ChunkSize(), count: h.Items}, &roundCounter{Estimator: h.Estimator}
	for c := range h.Chunks {
		all.chunks = append(all.chunks, newStagedItems(timed, s, h.Items, c, all.size))
	}
	var outcome rounds.Outcome
	err := s.compute(func() (err error) {
		outcome, err = rounds.Local{}.Run(timed, counter, all, nil)
		return err
	})
	if err != nil && timed.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	s.worker.shelf.drop(func(l label) bool { return l.claim == s.claim })
	h.Round = counter.rounds
	err = parallel.For(ctx, len(h.Chunks), func(c int) error {
		state, _ := outcome.State(c) // it is in memory
		h.Chunks[c].Saved = h.Round
		return s.store.put(ctx, stateKey(c, h.Round-1), state)
	})
	if err != nil {
		return err
	}
	return s.store.put(ctx, headKey(h.Round), h)
}

type roundCounter struct {
	rounds.Estimator
	rounds int
}

func (c *roundCounter) Reduce(total *rounds.Sum) error {
	c.rounds++
	return c.Estimator.Reduce(total)
}

// allStaged is the whole collection, in chunks of the given size.
type allStaged struct {
	size, count int
	chunks      []*stagedItems
}

func (a allStaged) Len() int                      { return a.count }
func (a allStaged) Name(i int) string             { return a.chunks[i/a.size].Name(i) }
func (a allStaged) Item(i int) (item.Item, error) { return a.chunks[i/a.size].Item(i) }
