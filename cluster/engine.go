package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// An Engine runs one job on a cluster. Pass it as the Engine of model.Options or
// align.Options, and call [Cluster.Remove] when done with the result.
type Engine struct {
	Cluster
	// Name identifies the run, and starts with "congeal-". Running under a name
	// that is in use rejoins that run, so the items and options must be the same.
	Name string
	// Final is the status in which the run ended.
	Final Status

	runs int
}

// Run implements [rounds.Engine]. If ctx ends once the items are staged, the run goes on without it.
func (e *Engine) Run(ctx context.Context, estimator rounds.Estimator, items item.Collection, progress rounds.Progress) (rounds.Outcome, error) {
	if err := checkName(e.Name); err != nil {
		return rounds.Outcome{}, err
	}
	// A job may run several estimators, one after the other.
	s := e.storeOf(fmt.Sprintf("%s/%d", e.Name, e.runs))
	e.runs++
	if err := begin(ctx, s, estimator, items, progress); err != nil {
		if ctx.Err() == nil && !errors.As(err, new(storeError)) {
			err = errors.Join(err, e.Remove(ctx, e.Name))
		}
		return rounds.Outcome{}, err
	}
	progress.Report("waiting for a worker", 0, 1)
	h, err := latestHead(ctx, s)
	for err == nil && !h.plan().Over {
		if err = e.await(ctx, s, progress); err == nil {
			h, err = latestHead(ctx, s)
		}
	}
	if err != nil {
		return rounds.Outcome{}, err
	}
	return rounds.Outcome{Estimator: h.Estimator, State: func(chunk int) (any, error) { return h.state(ctx, s, chunk) }}, nil
}

// await starts the workflow, or joins the one that is running, and waits for its end.
func (e *Engine) await(ctx context.Context, s *store, progress rounds.Progress) (err error) {
	options := client.StartWorkflowOptions{ID: e.Name, TaskQueue: e.queue(), WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
	if _, err := e.Client.ExecuteWorkflow(ctx, options, workflowName, run{Prefix: s.prefix, Heartbeat: cmp.Or(e.Heartbeat, DefaultHeartbeat)}); err != nil {
		return plainly(e.Name, err)
	}
	e.Final, err = e.Watch(ctx, e.Name, func(status Status) { progress.Report(status.Label, status.Done, status.Steps) })
	return err
}

// begin puts the items and the first head in the store, unless the run has begun before.
func begin(ctx context.Context, s *store, estimator rounds.Estimator, items item.Collection, progress rounds.Progress) error {
	const begun = "begun"
	if exists, err := s.bucket.Exists(ctx, s.prefix+begun); err != nil {
		return storeError{err}
	} else if exists {
		return nil
	}
	size := estimator.ChunkSize()
	chunks := rounds.ChunkCount(items.Len(), size)
	err := parallel.Ordered(ctx, chunks,
		func(c int) (struct{}, error) { return struct{}{}, stage(ctx, s, rounds.ChunkAt(items, size, c)) },
		func(c int, _ struct{}) error {
			progress.Report("copying items to the store", c+1, chunks)
			return nil
		})
	if err == nil {
		err = put(ctx, s, headKey(0), &head{Items: items.Len(), Estimator: estimator, Written: make([]int, chunks)})
	}
	if err != nil {
		return err
	}
	return put(ctx, s, begun, true)
}
