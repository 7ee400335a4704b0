package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"gocloud.dev/blob"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/rounds"
)

// A head is a run as it stands between two rounds.
type head struct {
	Round     int
	Items     int
	Estimator rounds.Estimator
	Written   []int    // for each chunk, 1 + the round that wrote its state; 0 if none has
	Obsolete  []string // keys that the round before left behind
}

// chunks returns those that the head's round visits, or false if the run is over.
func (h *head) chunks() (label string, chunks []int, more bool) {
	round, more := h.Estimator.Next()
	return round.Label, round.Visits(len(h.Written)), more
}

func (h *head) plan() plan {
	label, chunks, more := h.chunks()
	return plan{Round: h.Round, Label: label, Steps: len(chunks), Over: !more}
}

func (h *head) state(ctx context.Context, s *store, chunk int) (any, error) {
	if h.Written[chunk] == 0 {
		return nil, nil
	}
	return get[any](ctx, s, stateKey(chunk, h.Written[chunk]-1))
}

// latestHead returns the head of the last round that was begun.
func latestHead(ctx context.Context, s *store) (*head, error) {
	keys, err := s.keys(ctx, "head/")
	// A writer that was killed may have left a temporary file.
	keys = slices.DeleteFunc(keys, func(key string) bool { return strings.Contains(key, ".") })
	if err != nil {
		return nil, err
	}
	return get[*head](ctx, s, slices.Max(append(keys, headKey(0))))
}

// activities do a run's work. Each reads keys that never change and writes keys of
// its own, so one that is repeated, even long after, does no harm.
type activities struct {
	bucket *blob.Bucket

	// The steps of a round share its head, and so whatever the estimator derives from it.
	mutex   sync.Mutex
	heldKey string
	held    *head
}

// Resume returns the plan of the round that a run has reached.
func (a *activities) Resume(ctx context.Context, t task) (report, error) {
	return a.perform(ctx, t, func(s *store, r *report) error {
		h, err := latestHead(ctx, s)
		if err == nil {
			r.Plan = h.plan()
		}
		return err
	})
}

// Step does one round's work on one chunk.
func (a *activities) Step(ctx context.Context, t task) (report, error) {
	return a.perform(ctx, t, func(s *store, r *report) error {
		h, err := a.sharedHead(ctx, s, t.Round)
		if err != nil {
			return err
		}
		_, chunks, _ := h.chunks()
		chunk, size, sum := chunks[t.Step], h.Estimator.ChunkSize(), new(rounds.Sum)
		state, err := h.state(ctx, s, chunk)
		if err != nil {
			return err
		}
		began := time.Now()
		if state, err = h.Estimator.Step(ctx, rounds.ChunkAt(newStagedItems(ctx, s, h.Items, chunk, size), size, chunk), state, sum); err != nil {
			return err
		}
		r.Computing = time.Since(began)
		return errors.Join(put(ctx, s, stateKey(chunk, t.Round), state), put(ctx, s, sumKey(chunk, t.Round), sum))
	})
}

func (a *activities) sharedHead(ctx context.Context, s *store, round int) (*head, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if key := s.prefix + headKey(round); key != a.heldKey {
		h, err := get[*head](ctx, s, headKey(round))
		if err != nil {
			return nil, err
		}
		a.heldKey, a.held = key, h
	}
	return a.held, nil
}

// Reduce adds a round's sums in order, stores the next head, and returns its plan.
func (a *activities) Reduce(ctx context.Context, t task) (report, error) {
	return a.perform(ctx, t, func(s *store, r *report) error {
		h, err := latestHead(ctx, s)
		if err == nil && h.Round == t.Round {
			err = advance(ctx, s, h, r)
		}
		if err != nil {
			return err
		}
		r.Plan = h.plan()
		return s.remove(ctx, h.Obsolete...)
	})
}

// advance turns h into the next round's head, and stores that.
func advance(ctx context.Context, s *store, h *head, r *report) error {
	_, chunks, _ := h.chunks()
	total := new(rounds.Sum)
	err := parallel.Ordered(ctx, len(chunks),
		func(i int) (*rounds.Sum, error) { return get[*rounds.Sum](ctx, s, sumKey(chunks[i], h.Round)) },
		func(_ int, sum *rounds.Sum) error {
			if sum != nil { // gob drops an empty one
				total.Add(sum)
			}
			return nil
		})
	if err != nil {
		return err
	}
	h.Obsolete = []string{headKey(h.Round)}
	for _, chunk := range chunks {
		if h.Obsolete = append(h.Obsolete, sumKey(chunk, h.Round)); h.Written[chunk] > 0 {
			h.Obsolete = append(h.Obsolete, stateKey(chunk, h.Written[chunk]-1))
		}
		h.Written[chunk] = h.Round + 1
	}
	began := time.Now()
	if err := h.Estimator.Reduce(total); err != nil {
		return err
	}
	r.Computing = time.Since(began)
	h.Round++
	return put(ctx, s, headKey(h.Round), h)
}

// perform runs work under a heartbeat, and tells Temporal not to retry what would only fail again.
func (a *activities) perform(ctx context.Context, t task, work func(*store, *report) error) (report, error) {
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for beat := time.Tick(activity.GetInfo(ctx).HeartbeatTimeout / 4); ; {
			select {
			case <-beat:
				activity.RecordHeartbeat(ctx)
			case <-beating.Done():
				return
			}
		}
	}()
	var r report
	s, began := &store{bucket: a.bucket, prefix: t.Prefix}, time.Now()
	err := work(s, &r)
	r.Activities, r.Bytes, r.Working = 1, s.bytes.Load(), time.Since(began)
	if err != nil && ctx.Err() == nil && !errors.As(err, new(storeError)) {
		err = temporal.NewNonRetryableApplicationError(err.Error(), "congeal", nil)
	}
	return r, err
}
