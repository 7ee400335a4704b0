package rounds

import (
	"context"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
)

// Local is the engine that runs on this machine's cores.
type Local struct {
	// Checkpoints, if not nil, let a run that was stopped resume from the end of a round.
	Checkpoints *Checkpoints
}

// Run implements [Engine].
func (l Local) Run(ctx context.Context, e Estimator, items item.Collection, progress Progress) (Outcome, error) {
	size := e.ChunkSize()
	states := make([]any, ChunkCount(items.Len(), size))
	saved := l.Checkpoints.begin(e, items)
	e = saved.restore(e, states)
	for round, more := e.Next(); more; round, more = e.Next() {
		chunks, total := round.Visits(len(states)), new(Sum)
		step := func(i int) (sum *Sum, err error) {
			c, sum := chunks[i], new(Sum)
			states[c], err = e.Step(ctx, ChunkAt(items, size, c), states[c], sum)
			return sum, err
		}
		add := func(i int, sum *Sum) error {
			total.Add(sum)
			progress.Report(round.Label, i+1, len(chunks))
			return nil
		}
		if err := parallel.Ordered(ctx, len(chunks), step, add); err != nil {
			return Outcome{}, err
		}
		if err := e.Reduce(total); err != nil {
			return Outcome{}, err
		}
		saved.endRound(e, states)
	}
	return Outcome{Estimator: e, State: func(chunk int) (any, error) { return states[chunk], nil }}, nil
}
