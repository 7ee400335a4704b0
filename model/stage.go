package model

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

func init() {
	gob.Register(new(fit))
	gob.Register([]member{})
}

// A fit is the [rounds.Estimator] behind [Fit]: the model so far, and the stages still to run.
type fit struct {
	Options Options
	Model   Model
	Count   int     // items
	Chunk   int     // items in a chunk; a method's plan may change it
	Form    string  // what every item must be
	Stages  []stage // the first is running; its reduce may insert more after it
	History []Step
	Stopped string
}

// A stage is one phase of a fit, lasting one or more rounds. Like the fit, it
// travels through gob: register its pointer type, and export what must last.
type stage interface {
	round(f *fit) rounds.Round
	// step works on one chunk, and changes neither the stage nor f.
	step(ctx context.Context, f *fit, c chunk, sum *rounds.Sum) error
	reduce(f *fit, total *rounds.Sum) (done bool, err error)
}

// A member is the state of one item. It starts with status OK and nothing else.
type member struct {
	Fitted
	Work any // the running stages' own; registered with gob
}

// A chunk is a run of items with their states: members[k] belongs to item Lo+k.
type chunk struct {
	rounds.Chunk
	members []member
	form    string
}

// active yields the index in the collection and the state of each item that takes part.
func (c chunk) active(yield func(int, *member) bool) {
	for k := range c.members {
		if c.members[k].Status == item.OK && !yield(c.Lo+k, &c.members[k]) {
			return
		}
	}
}

// read calls use with each item that takes part. It retires those that the user
// chose to skip, and puts the item's name on any error.
func (c chunk) read(ctx context.Context, use func(i int, it item.Item, m *member) error) error {
	for i, m := range c.active {
		it, err := c.Items.Item(i)
		if errors.Is(err, item.ErrSkipped) {
			m.Status = item.Unreadable
			continue
		}
		if err == nil {
			err = errors.Join(ctx.Err(), checkItem(it, c.Items.Name(i)))
		}
		if err != nil {
			return err
		}
		if formOf(it) != c.form {
			return fmt.Errorf("%s is %s, unlike the other items", c.Items.Name(i), it.Form())
		}
		if err := use(i, it, m); err != nil {
			return fmt.Errorf("%s: %w", c.Items.Name(i), err)
		}
	}
	return nil
}

// formOf tells which items can share a model.
func formOf(it item.Item) string { return it.Form() }

// checkItem refuses what no kind can use.
func checkItem(it item.Item, name string) error {
	if it.Form() == "empty" {
		return fmt.Errorf("%s is empty", name)
	}
	if at := slices.IndexFunc(it.Points.Data, func(v float64) bool { return !(math.Abs(v) <= maxCoordinate) }); at >= 0 {
		return fmt.Errorf("%s: point %d has the coordinate %v", name, at/it.Points.Dim, it.Points.Data[at])
	}
	return nil
}

// maxCoordinate keeps fourth powers finite.
const maxCoordinate = 1e60

// ChunkSize implements [rounds.Estimator].
func (f *fit) ChunkSize() int { return f.Chunk }

// Next implements [rounds.Estimator].
func (f *fit) Next() (rounds.Round, bool) {
	if len(f.Stages) == 0 {
		return rounds.Round{}, false
	}
	return f.Stages[0].round(f), true
}

// Step implements [rounds.Estimator].
func (f *fit) Step(ctx context.Context, c rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	members, started := state.([]member)
	if !started {
		members = make([]member, c.Hi-c.Lo)
		for k := range members {
			members[k].Status = item.OK
		}
	}
	return members, f.Stages[0].step(ctx, f, chunk{c, members, f.Form}, sum)
}

// Reduce implements [rounds.Estimator].
func (f *fit) Reduce(total *rounds.Sum) error {
	done, err := f.Stages[0].reduce(f, total)
	if done {
		f.Stages = f.Stages[1:]
	}
	return err
}
