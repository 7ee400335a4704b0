package cluster

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"gocloud.dev/blob"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/rounds"
)

// activities do a run's work on one worker. Each reads keys whose meaning never changes and
// writes keys of its own, so one that is repeated, even long after, does no harm.
type activities struct {
	bucket *blob.Bucket
	queue  string        // the worker's own, and so its name
	cores  chan struct{} // holds a token for each chunk at work
	shelf  shelf

	// The steps of a round share its head, and so whatever the estimator derives from it.
	mutex   sync.Mutex
	heldKey string
	held    *head
}

func newActivities(bucket *blob.Bucket, queue string) *activities {
	return &activities{bucket: bucket, queue: queue, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// A shift is one activity at work.
type shift struct {
	worker    *activities
	claim     claim
	store     *store
	computing atomic.Int64 // nanoseconds in the estimator
}

// compute counts the time of a call to the estimator.
func (s *shift) compute(call func() error) error {
	began := time.Now()
	defer func() { s.computing.Add(int64(time.Since(began))) }()
	return call()
}

// Resume returns the plan of the round that a run has reached. It first tries to finish a new run alone.
func (a *activities) Resume(ctx context.Context, t task) (report, error) {
	return a.perform(ctx, t, func(s *shift) (*head, error) {
		h, err := latestHead(ctx, s.store)
		if err == nil && h.Round == 0 && t.Solo > 0 && h.ItemBytes <= soloBytes && !h.plan().Over {
			if err = s.solo(ctx, h, t.Solo); err == nil {
				h, err = latestHead(ctx, s.store)
			}
		}
		return h, err
	})
}

// Step does one round's work on some chunks.
func (a *activities) Step(ctx context.Context, t task) (report, error) {
	return a.perform(ctx, t, func(s *shift) (*head, error) {
		h, err := a.sharedHead(ctx, s.store, t.Round)
		if err != nil {
			return nil, err
		}
		chunks := h.shares()[t.Holder][t.From:t.To]
		return nil, parallel.For(ctx, len(chunks), func(i int) error {
			a.cores <- struct{}{}
			defer func() { <-a.cores }()
			return s.visit(ctx, h, chunks[i])
		})
	})
}

func (a *activities) sharedHead(ctx context.Context, s *store, round int) (*head, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if key := s.prefix + headKey(round); key != a.heldKey {
		h, err := s.get[*head](ctx, headKey(round))
		if err != nil {
			return nil, err
		}
		a.heldKey, a.held = key, h
	}
	return a.held, nil
}

// Reduce adds a round's sums in order, stores the next head, and returns its plan.
func (a *activities) Reduce(ctx context.Context, t task) (report, error) {
	return a.perform(ctx, t, func(s *shift) (*head, error) {
		h, err := latestHead(ctx, s.store)
		if err != nil || h.Round != t.Round {
			return h, err
		}
		// Only now is it sure that no one will ask for the round before.
		if err := s.store.remove(ctx, h.Obsolete...); err != nil {
			return nil, err
		}
		return h, s.advance(ctx, h)
	})
}

// advance turns h into the next round's head, and stores that.
func (s *shift) advance(ctx context.Context, h *head) error {
	_, chunks, steps := h.round()
	if !steps {
		h.moveOn(chunks, nil)
		return s.store.put(ctx, headKey(h.Round), h)
	}
	total, workers := new(rounds.Sum), make([]string, len(chunks))
	err := parallel.Ordered(ctx, len(chunks),
		func(i int) (contribution, error) { return s.store.get[contribution](ctx, sumKey(chunks[i], h.Round)) },
		func(i int, c contribution) error {
			total.Add(&c.Sum)
			workers[i] = c.Worker
			return nil
		})
	if err != nil {
		return err
	}
	h.moveOn(chunks, workers)
	if err := s.compute(func() error { return h.Estimator.Reduce(total) }); err != nil {
		return err
	}
	return s.store.put(ctx, headKey(h.Round), h)
}

// perform runs work under a heartbeat, and reports the plan of the head that it returns, if any.
// It tells Temporal not to retry what would only fail again.
func (a *activities) perform(ctx context.Context, t task, work func(*shift) (*head, error)) (report, error) {
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go every(beating, activity.GetInfo(ctx).HeartbeatTimeout/4, func() { activity.RecordHeartbeat(ctx) })

	s, began := &shift{worker: a, claim: t.Claim, store: t.Claim.open(a.bucket)}, time.Now()
	h, err := work(s)
	if lapsed := t.Claim.confirm(ctx, s.store); errors.Is(lapsed, errMissing) {
		a.shelf.drop(func(l label) bool { return l.claim == t.Claim })
		err = lapsed
	} else if err == nil {
		err = lapsed
	}
	r := report{Worker: a.queue, Usage: Usage{1, s.store.bytes.Load(), time.Since(began), time.Duration(s.computing.Load())}}
	switch {
	case err == nil && h != nil:
		r.Plan = h.plan()
	case err != nil && ctx.Err() == nil && !errors.As(err, new(storeError)):
		err = temporal.NewNonRetryableApplicationError(err.Error(), "congeal", nil)
	}
	return r, err
}

// sweep clears the shelf of runs that have been deleted.
func (a *activities) sweep(ctx context.Context) {
	for c := range a.shelf.claims() {
		if errors.Is(c.check(ctx, a.bucket), errMissing) {
			a.shelf.drop(func(l label) bool { return l.claim == c })
		}
	}
}

// every calls do at each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for tick := time.Tick(interval); ; {
		select {
		case <-tick:
			do()
		case <-ctx.Done():
			return
		}
	}
}
