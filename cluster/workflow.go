package cluster

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/congeal/congeal/rounds"
)

const (
	workflowName = "congeal.rounds"
	statusQuery  = "status"

	// maxPending activities share a round's free chunks; Temporal allows a workflow 2,000, holders' included.
	maxPending = 500
	// historyEvents is when a workflow continues as new. A long history is slow to replay.
	historyEvents = 2000
	// attempts lets an activity outlive several workers, or some minutes without the store.
	attempts = 10
)

// A task names one activity's work. Nothing much larger passes through Temporal.
type task struct {
	Claim claim
	Round int
	// A step takes the chunks from From to To-1 of one holder's share.
	Holder   string
	From, To int
	Solo     time.Duration
}

// A plan is what the workflow must know of a round.
type plan struct {
	Round  int
	Label  string
	Shares []share
	Over   bool // there is no such round
}

// A share is how many of a round's chunks one worker holds, or with no holder how many are free.
type share struct {
	Holder string
	Chunks int
}

// Usage is what a run's activities have taken so far.
type Usage struct {
	Activities int
	Bytes      int64         // to and from the store
	Working    time.Duration // in activities, each of which may use several cores
	Computing  time.Duration // in the estimator, summed over chunks
}

func (u *Usage) add(more Usage) {
	u.Activities += more.Activities
	u.Bytes += more.Bytes
	u.Working += more.Working
	u.Computing += more.Computing
}

// A report is an activity's result. A step's has no plan.
type report struct {
	Plan   plan
	Worker string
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
	Claim           claim
	Heartbeat, Solo time.Duration
	Resumed         bool
	Shares          []share
	Lost            []string // workers that have failed their share, and not been heard from since
	Status
}

// runRounds is the workflow: for each round the steps, then the reduction.
func runRounds(ctx workflow.Context, r run) (Status, error) {
	if err := workflow.SetQueryHandler(ctx, statusQuery, func() (Status, error) { return r.Status, nil }); err != nil {
		return r.Status, err
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 7 * 24 * time.Hour, // the heartbeat finds lost workers
		HeartbeatTimeout:    r.Heartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: attempts, MaximumInterval: time.Minute},
		// Else the worker that runs the workflow would take more than its share.
		DisableEagerExecution: true,
	})
	var (
		a   *activities
		err error
	)
	if !r.Resumed {
		r.Resumed, r.Label, r.Steps = true, "starting", 1
		err = r.nextRound(ctx, a.Resume)
	}
	for err == nil && !r.Over {
		if workflow.GetInfo(ctx).GetCurrentHistoryLength() > historyEvents {
			return r.Status, workflow.NewContinueAsNewError(ctx, workflowName, r)
		}
		if err = r.stepAll(ctx); err == nil {
			err = r.nextRound(ctx, a.Reduce)
		}
	}
	return r.Status, err
}

// hear takes in an activity's result.
func (r *run) hear(ctx workflow.Context, result workflow.Future) (done report, err error) {
	if err = result.Get(ctx, &done); err == nil {
		r.add(done.Usage)
		r.Lost = slices.DeleteFunc(r.Lost, func(worker string) bool { return worker == done.Worker })
	}
	return done, err
}

// nextRound runs an activity that returns a plan.
func (r *run) nextRound(ctx workflow.Context, activity any) error {
	done, err := r.hear(ctx, workflow.ExecuteActivity(ctx, activity, task{Claim: r.Claim, Round: r.Round, Solo: r.Solo}))
	if err != nil {
		return err
	}
	r.Round, r.Label, r.Shares, r.Over = done.Plan.Round, done.Plan.Label, done.Plan.Shares, done.Plan.Over
	r.Done, r.Steps = 0, 0
	for _, s := range r.Shares {
		r.Steps += s.Chunks
	}
	return nil
}

// stepAll gives each holder its share in one activity. Free chunks, and those of a holder that fails, go to whoever is idle.
func (r *run) stepAll(ctx workflow.Context) (failure error) {
	var a *activities
	pending := workflow.NewSelector(ctx)
	start := func(ctx workflow.Context, holder string, from, to int, failed func(error)) {
		t := task{Claim: r.Claim, Round: r.Round, Holder: holder, From: from, To: to}
		pending.AddFuture(workflow.ExecuteActivity(ctx, a.Step, t), func(result workflow.Future) {
			if _, err := r.hear(ctx, result); err != nil {
				failed(err)
			} else {
				r.Done += to - from
			}
		})
	}
	scatter := func(s share) {
		for from, batch := 0, rounds.ChunkCount(r.Steps, maxPending); from < s.Chunks; from += batch {
			start(ctx, s.Holder, from, min(from+batch, s.Chunks), func(err error) { failure = err })
		}
	}
	for _, s := range r.Shares {
		if s.Holder == "" || slices.Contains(r.Lost, s.Holder) {
			scatter(s)
			continue
		}
		start(r.toHolder(ctx, s.Holder), s.Holder, 0, s.Chunks, func(err error) {
			if hopeless, ok := errors.AsType[*temporal.ApplicationError](err); ok && hopeless.NonRetryable() {
				failure = err
				return
			}
			r.Lost = append(r.Lost, s.Holder)
			scatter(s)
		})
	}
	for r.Done < r.Steps && failure == nil {
		pending.Select(ctx)
	}
	return failure
}

// toHolder returns a context for activities that one worker must take up at once, and is not asked twice if it falls silent.
func (r *run) toHolder(ctx workflow.Context, holder string) workflow.Context {
	o := workflow.GetActivityOptions(ctx)
	o.TaskQueue, o.ScheduleToStartTimeout = holder, r.Heartbeat
	o.RetryPolicy.NonRetryableErrorTypes = []string{"TemporalTimeout:Heartbeat"}
	return workflow.WithActivityOptions(ctx, o)
}
