package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// A Fit is the [rounds.Estimator] that learns a model: the model so far, and the stages still to run.
type Fit struct {
	Options Options
	Model   *Model
	Count   int     // items
	Learnt  int     // of those, how many made the modes
	Chunk   int     // items in a chunk; a method's plan may change it
	Form    string  // what every item must be
	Stages  []Stage // the first is running
	// Notes are what one stage leaves for a later one, by name. Unlike the model's Arrays they are not saved.
	Notes   map[string][]float64
	History []Step
	Stopped string
}

// A Stage is one phase of a fit, lasting one or more rounds. Like the fit, it
// travels through gob: list it in [Method.States], and export what must last.
type Stage interface {
	Next(f *Fit) rounds.Round
	// Step works on one chunk, and changes neither the stage nor f.
	Step(ctx context.Context, f *Fit, c Chunk, sum *rounds.Sum) error
	Reduce(f *Fit, total *rounds.Sum) (done bool, err error)
}

// A Member is the state of one item. It starts with status OK and nothing else.
type Member struct {
	Fitted
	Work any // the running stages' own; registered with gob
}

// A Chunk is a run of items with their states: Members[k] belongs to item Lo+k.
type Chunk struct {
	rounds.Chunk
	Members []Member
	form    string
}

// Active yields the index in the collection and the state of each item that takes part.
func (c Chunk) Active(yield func(int, *Member) bool) {
	for k := range c.Members {
		if c.Members[k].Status == item.OK && !yield(c.Lo+k, &c.Members[k]) {
			return
		}
	}
}

// Read calls use with each item that takes part. It retires those that the user
// chose to skip, and puts the item's name on any error.
func (c Chunk) Read(ctx context.Context, use func(i int, it item.Item, m *Member) error) error {
	for i, m := range c.Active {
		it, err := c.Items.Item(i)
		if errors.Is(err, item.ErrSkipped) {
			m.Status = item.Unreadable
			continue
		}
		if err == nil {
			err = errors.Join(ctx.Err(), CheckItem(it, c.Items.Name(i)))
		}
		if err != nil {
			return err
		}
		if it.Form() != c.form {
			return fmt.Errorf("%s is %s, unlike the other items", c.Items.Name(i), it.Form())
		}
		if err := use(i, it, m); err != nil {
			return fmt.Errorf("%s: %w", c.Items.Name(i), err)
		}
	}
	return nil
}

// ChunkSize implements [rounds.Estimator].
func (f *Fit) ChunkSize() int { return f.Chunk }

// Next implements [rounds.Estimator].
func (f *Fit) Next() (rounds.Round, bool) {
	if len(f.Stages) == 0 {
		return rounds.Round{}, false
	}
	return f.Stages[0].Next(f), true
}

// Step implements [rounds.Estimator].
func (f *Fit) Step(ctx context.Context, c rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	members, started := state.([]Member)
	if !started {
		members = make([]Member, c.Hi-c.Lo)
		for k := range members {
			members[k].Status = item.OK
		}
	}
	return members, f.Stages[0].Step(ctx, f, Chunk{c, members, f.Form}, sum)
}

// Reduce implements [rounds.Estimator].
func (f *Fit) Reduce(total *rounds.Sum) error {
	if f.Notes == nil {
		f.Notes = map[string][]float64{}
	}
	done, err := f.Stages[0].Reduce(f, total)
	if done {
		f.Stages = f.Stages[1:]
	}
	return err
}

// ChunksOf returns the chunks that hold the given items, rising.
func (f *Fit) ChunksOf(items ...int) (chunks []int) {
	for _, i := range items {
		chunks = append(chunks, i/f.Chunk)
	}
	slices.Sort(chunks)
	return slices.Compact(chunks)
}

// AddMisfits notes a round's mean misfit in the history.
func (f *Fit) AddMisfits(stage string, misfits []float64) {
	step := Step{Stage: stage}
	for _, misfit := range misfits {
		step.Objective += misfit / float64(len(misfits))
	}
	f.History = append(f.History, step)
}

// Reader returns access to the members, keeping the last chunk at hand.
func (f *Fit) Reader(outcome rounds.Outcome) func(int) (Fitted, error) {
	var (
		mutex   sync.Mutex
		held    = -1
		members []Member
	)
	return func(i int) (Fitted, error) {
		mutex.Lock()
		defer mutex.Unlock()
		if c := i / f.Chunk; c != held {
			state, err := outcome.State(c)
			if err != nil {
				return Fitted{}, err
			}
			held, members = c, state.([]Member)
		}
		return members[i%f.Chunk].Fitted, nil
	}
}
