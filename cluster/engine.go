package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"gocloud.dev/blob"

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
	// Final is the status in which the run ended, with the rounds and usage of all its estimators.
	Final Status

	runs int
}

// Run implements [rounds.Engine]. If ctx ends once the items are staged, the run goes on without it.
func (e *Engine) Run(ctx context.Context, estimator rounds.Estimator, items item.Collection, progress rounds.Progress) (rounds.Outcome, error) {
	if err := cmp.Or(checkName(e.Name), e.Validate()); err != nil {
		return rounds.Outcome{}, err
	}
	// A job may run several estimators, one after the other.
	c, err := begin(ctx, e.Store, fmt.Sprintf("%s/%d", e.Name, e.runs), estimator, items, progress)
	if e.runs++; err != nil {
		return rounds.Outcome{}, err
	}
	progress.Report("waiting for a worker", 0, 1)
	s := c.open(e.Store)
	h, err := latestHead(ctx, s)
	for err == nil && !h.plan().Over {
		if err = e.await(ctx, c, progress); err == nil {
			h, err = latestHead(ctx, s)
		}
	}
	if err != nil {
		return rounds.Outcome{}, err
	}
	return rounds.Outcome{Estimator: h.Estimator, State: func(chunk int) (any, error) { return h.saved(ctx, s, chunk) }}, nil
}

// await starts the workflow, or joins the one that is running, and waits for its end.
func (e *Engine) await(ctx context.Context, c claim, progress rounds.Progress) error {
	options := client.StartWorkflowOptions{ID: e.Name, TaskQueue: e.queue(), WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
	r := run{Claim: c, Heartbeat: cmp.Or(e.Heartbeat, DefaultHeartbeat), Solo: cmp.Or(e.Solo, DefaultSolo)}
	if _, err := e.Client.ExecuteWorkflow(ctx, options, workflowName, r); err != nil {
		return plainly(e.Name, err)
	}
	final, err := e.Watch(ctx, e.Name, func(status Status) { progress.Report(status.Label, status.Done, status.Steps) })
	final.Round += e.Final.Round
	final.add(e.Final.Usage)
	e.Final = final
	return err
}

// begin puts the items and the first head in a place of the store, but for what an earlier call has put there.
// All of that stays if the store fails or ctx ends. It goes if an item is bad, since other items make another run.
func begin(ctx context.Context, bucket *blob.Bucket, place string, estimator rounds.Estimator, items item.Collection, progress rounds.Progress) (claim, error) {
	const begun = "begun"
	c, err := claimOn(ctx, bucket, place)
	if err != nil {
		return c, err
	}
	s := c.open(bucket)
	if _, err := s.get[bool](ctx, begun); !errors.Is(err, errMissing) {
		return c, err
	}
	size := estimator.ChunkSize()
	h := &head{Items: items.Len(), Estimator: estimator, Chunks: make([]lineage, rounds.ChunkCount(items.Len(), size))}
	err = parallel.Ordered(ctx, len(h.Chunks),
		func(chunk int) (int64, error) { return stage(ctx, s, rounds.ChunkAt(items, size, chunk)) },
		func(chunk int, bytes int64) error {
			h.ItemBytes += bytes
			progress.Report("copying items to the store", chunk+1, len(h.Chunks))
			return nil
		})
	if err != nil && ctx.Err() == nil && errors.As(err, new(itemError)) {
		return c, errors.Join(err, erase(ctx, c.outer(bucket)))
	}
	if err == nil {
		err = s.put(ctx, headKey(0), h)
	}
	if err == nil {
		err = s.put(ctx, begun, true)
	}
	return c, cmp.Or(err, c.confirm(ctx, s))
}
