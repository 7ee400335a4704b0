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
	"runtime"
	"strings"
	"time"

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
)

// A Cluster is a Temporal task queue and the store that its workers share.
type Cluster struct {
	Client client.Client
	Store  *blob.Bucket
	Queue  string // default DefaultQueue
	// Heartbeat is how long a worker may be silent before its chunk goes to another.
	Heartbeat time.Duration
}

func (c Cluster) queue() string { return cmp.Or(c.Queue, DefaultQueue) }

func (c Cluster) storeOf(run string) *store { return &store{bucket: c.Store, prefix: run + "/"} }

// Work steps chunks, one on each core, until ctx ends.
func (c Cluster) Work(ctx context.Context) error {
	w := worker.New(c.Client, c.queue(), worker.Options{MaxConcurrentActivityExecutionSize: runtime.GOMAXPROCS(0)})
	c.register(w)
	stop := make(chan any)
	defer context.AfterFunc(ctx, func() { close(stop) })()
	return w.Run(stop)
}

func (c Cluster) register(r interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
	RegisterActivity(any)
}) {
	r.RegisterWorkflowWithOptions(runRounds, workflow.RegisterOptions{Name: workflowName})
	r.RegisterActivity(&activities{bucket: c.Store})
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
		for poll := time.Tick(pollInterval); ; {
			select {
			case <-polling.Done():
				return
			case <-poll:
			}
			var status Status
			if answer, err := c.Client.QueryWorkflow(polling, run, "", statusQuery); err == nil && answer.Get(&status) == nil {
				seen(status)
			}
		}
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
	s := c.storeOf(run)
	keys, err := s.keys(ctx, "")
	return errors.Join(err, s.remove(ctx, keys...))
}

// runPrefix starts the name of every run, so that Remove can delete nothing else in a store.
const runPrefix = "congeal-"

func checkName(run string) error {
	if !strings.HasPrefix(run, runPrefix) || strings.ContainsAny(run, `/\`) {
		return fmt.Errorf("%q is not the name of a run, which starts with %s and has no slash", run, runPrefix)
	}
	return nil
}
