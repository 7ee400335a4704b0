package cluster

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	workflowName = "congeal.rounds"
	statusQuery  = "status"

	// wave steps are pending at once; Temporal allows a workflow 2,000.
	wave = 500
	// historyEvents is when a workflow continues as new. A long history is slow to replay.
	historyEvents = 2000
	// attempts lets an activity outlive several workers, or some minutes without the store.
	attempts = 10
)

// A task names one activity's work. Nothing larger passes through Temporal.
type task struct {
	Prefix      string
	Round, Step int
}

// A plan is what the workflow must know of a round.
type plan struct {
	Round int
	Label string
	Steps int
	Over  bool // there is no such round
}

// Usage is what a run's activities have taken so far.
type Usage struct {
	Activities int
	Bytes      int64         // to and from the store
	Working    time.Duration // in activities
	Computing  time.Duration // the part of that in the estimator
}

func (u *Usage) add(more Usage) {
	u.Activities += more.Activities
	u.Bytes += more.Bytes
	u.Working += more.Working
	u.Computing += more.Computing
}

// A report is an activity's result. A step's has no plan.
type report struct {
	Plan plan
	Usage
}

// Status is how far a run has come.
type Status struct {
	Round       int    // counting from 0
	Label       string // what the round does
	Done, Steps int    // of the round's chunks
	Over        bool
	Usage
}

// A run is the workflow's argument, and all that it carries into a new history.
type run struct {
	Prefix    string
	Heartbeat time.Duration
	Resumed   bool
	Status
}

// runRounds is the workflow: for each round a step on each chunk, then the reduction.
func runRounds(ctx workflow.Context, r run) (Status, error) {
	if err := workflow.SetQueryHandler(ctx, statusQuery, func() (Status, error) { return r.Status, nil }); err != nil {
		return r.Status, err
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout:   7 * 24 * time.Hour, // the heartbeat finds lost workers
		HeartbeatTimeout:      r.Heartbeat,
		RetryPolicy:           &temporal.RetryPolicy{MaximumAttempts: attempts, MaximumInterval: time.Minute},
		DisableEagerExecution: true, // or the worker that runs the workflow would take more than its share
	})
	var (
		a   *activities
		err error
	)
	if !r.Resumed {
		r.Resumed, err = true, r.nextRound(ctx, a.Resume)
	}
	for err == nil && !r.Over {
		switch {
		case workflow.GetInfo(ctx).GetCurrentHistoryLength() > historyEvents:
			err = workflow.NewContinueAsNewError(ctx, workflowName, r)
		case r.Done < r.Steps:
			err = r.stepWave(ctx, a.Step)
		default:
			err = r.nextRound(ctx, a.Reduce)
		}
	}
	return r.Status, err
}

// nextRound runs an activity that returns a plan.
func (r *run) nextRound(ctx workflow.Context, activity any) error {
	var done report
	if err := workflow.ExecuteActivity(ctx, activity, task{Prefix: r.Prefix, Round: r.Round}).Get(ctx, &done); err != nil {
		return err
	}
	r.add(done.Usage)
	r.Round, r.Label, r.Done, r.Steps, r.Over = done.Plan.Round, done.Plan.Label, 0, done.Plan.Steps, done.Plan.Over
	return nil
}

func (r *run) stepWave(ctx workflow.Context, activity any) error {
	var pending []workflow.Future
	for step := r.Done; step < min(r.Done+wave, r.Steps); step++ {
		pending = append(pending, workflow.ExecuteActivity(ctx, activity, task{r.Prefix, r.Round, step}))
	}
	for _, future := range pending {
		var done report
		if err := future.Get(ctx, &done); err != nil {
			return err
		}
		r.add(done.Usage)
		r.Done++
	}
	return nil
}
