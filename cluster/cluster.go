// Package cluster runs fits and alignments on many machines, through Temporal.
//
// It is only a [rounds.Engine]: the steps and reductions are the estimators' own,
// and the results are those of one machine. Items, states and sums live in a blob
// store, and Temporal does all scheduling and retrying.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"uuid"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"gocloud.dev/blob"

	// A worker must know the types of every estimator.
	_ "github.com/congeal/congeal/align"
	_ "github.com/congeal/congeal/model"
)

// Defaults of a [Cluster].
const (
	DefaultQueue     = "congeal"
	DefaultHeartbeat = 30 * time.Second
	DefaultSolo      = 5 * time.Second
)

// A Cluster is a Temporal task queue and the store that its workers share.
type Cluster struct {
	Client client.Client
	Store  *blob.Bucket
	Queue  string // default DefaultQueue
	// Heartbeat is how long a worker may be silent before its chunks go to others.
	Heartbeat time.Duration
	// Solo is how long one worker tries to finish a small run alone, before it is shared out. Negative means not at all.
	Solo time.Duration
}

// Validate reports settings with which no run can be made.
func (c Cluster) Validate() error {
	switch {
	case c.Heartbeat != 0 && c.Heartbeat < time.Second:
		return errors.New("the heartbeat must be a second or more")
	case c.Client == nil || c.Store == nil:
		return errors.New("a cluster needs a client and a store")
	}
	return nil
}

func (c Cluster) queue() string { return cmp.Or(c.Queue, DefaultQueue) }

// sweepInterval is how often a worker looks for files of deleted runs.
const sweepInterval = time.Minute

// Work steps chunks, one on each core, until ctx ends. It keeps the states of those that it holds in the temporary folder.
func (c Cluster) Work(ctx context.Context) error {
	if err := c.Validate(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := newActivities(c.Store, c.queue()+"-"+uuid.New().String())
	defer a.shelf.drop(func(label) bool { return true })
	go every(ctx, sweepInterval, func() { a.sweep(ctx) })

	// Work on the worker's own queue is taken up at once, which shows that it lives, and then waits for cores.
	own := worker.New(c.Client, a.queue, worker.Options{DisableWorkflowWorker: true})
	own.RegisterActivity(a)
	if err := own.Start(); err != nil {
		return err
	}
	defer own.Stop()
	common := worker.New(c.Client, c.queue(), worker.Options{MaxConcurrentActivityExecutionSize: cap(a.cores)})
	common.RegisterWorkflowWithOptions(runRounds, workflow.RegisterOptions{Name: workflowName})
	common.RegisterActivity(a)
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	return common.Run(stop)
}

// A Listing is one run as the server knows it.
type Listing struct {
	Name  string
	State string    // Running, Completed, Failed, Terminated, ...
	Since time.Time // when its present history began
}

// Runs lists the latest hundred runs.
func (c Cluster) Runs(ctx context.Context) (runs []Listing, err error) {
	query := fmt.Sprintf("WorkflowType = '%s' AND ExecutionStatus != 'ContinuedAsNew'", workflowName)
	found, err := c.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: 100})
	for _, run := range found.GetExecutions() {
		runs = append(runs, Listing{run.GetExecution().GetWorkflowId(), run.GetStatus().String(), run.GetStartTime().AsTime()})
	}
	return runs, err
}

// pollInterval is how often a watcher asks how far a run has come.
const pollInterval = 2 * time.Second

// Watch waits for a run to end. Meanwhile it tells seen how far it has come, as long as a worker is there to answer.
func (c Cluster) Watch(ctx context.Context, run string, seen func(Status)) (Status, error) {
	polling, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		every(polling, pollInterval, func() {
			var status Status
			if answer, err := c.Client.QueryWorkflow(polling, run, "", statusQuery); err == nil && answer.Get(&status) == nil {
				seen(status)
			}
		})
	}()
	var final Status
	err := c.Client.GetWorkflow(ctx, run, "").Get(ctx, &final)
	stop()
	<-stopped
	return final, plainly(run, err)
}

// plainly strips from an error the layers that Temporal has added.
func plainly(run string, err error) error {
	var failed *temporal.ApplicationError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &failed):
		err = errors.New(failed.Message())
	case temporal.IsCanceledError(err), temporal.IsTerminatedError(err):
		err = errors.New("it was cancelled")
	case errors.As(err, new(*serviceerror.NotFound)):
		err = errors.New("the server knows no such run")
	}
	return fmt.Errorf("run %s: %w", run, err)
}

// Cancel stops a run, whether or not any worker is up, and deletes it from the store.
func (c Cluster) Cancel(ctx context.Context, run string) error {
	if err := checkName(run); err != nil {
		return err
	}
	err := c.Client.TerminateWorkflow(ctx, run, "", "cancelled")
	if err != nil && !errors.As(err, new(*serviceerror.NotFound)) { // a run that has ended is not found
		return plainly(run, err)
	}
	return c.Remove(ctx, run)
}

// Remove deletes a run from the store. Its result can no longer be read.
func (c Cluster) Remove(ctx context.Context, run string) error {
	if err := checkName(run); err != nil {
		return err
	}
	return erase(ctx, &store{bucket: c.Store, prefix: run + "/"})
}

// runPrefix starts the name of every run, so that Remove can delete nothing else in a store.
const runPrefix = "congeal-"

func checkName(run string) error {
	if !strings.HasPrefix(run, runPrefix) || strings.ContainsAny(run, `/\`) {
		return fmt.Errorf("%q is not the name of a run, which starts with %s and has no slash", run, runPrefix)
	}
	return nil
}
