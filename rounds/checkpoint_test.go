package rounds_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"math"
	"testing"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
	"github.com/congeal/congeal/rounds/roundstest"
)

// A mixer's result depends on every round of every chunk.
type mixer struct {
	Round  int
	Value  float64
	hidden float64 // breaks the contract when set
}

func init() { gob.Register(new(mixer)) }

func (m *mixer) ChunkSize() int { return 2 }

func (m *mixer) Next() (rounds.Round, bool) { return rounds.Round{}, m.Round < 6 }

func (m *mixer) Step(_ context.Context, c rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	own, _ := state.(float64)
	own = math.Sin(own + m.Value + m.hidden + float64(c.Hi))
	sum.Count("all", own)
	return own, nil
}

func (m *mixer) Reduce(total *rounds.Sum) error {
	m.Round, m.Value = m.Round+1, total.Number("all")
	return nil
}

// mix runs a mixer, and stops it at the given step unless that is 0. It also counts the steps.
func mix(engine rounds.Engine, m *mixer, stopAt int) (value float64, steps int) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	outcome, err := engine.Run(ctx, m, make(item.List, 7), func(string, int, int) {
		if steps++; steps == stopAt {
			stop()
		}
	})
	if err != nil {
		return math.NaN(), steps
	}
	return outcome.Estimator.(*mixer).Value, steps
}

type memory map[string][]byte

func (m memory) Open(name string) (io.ReadCloser, error) {
	if m[name] == nil {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(m[name])), nil
}

func (m memory) Replace(name string, fill func(io.Writer) error) error {
	if m == nil {
		return errors.New("the disk is full")
	}
	var file bytes.Buffer
	err := fill(&file)
	m[name] = file.Bytes()
	return err
}

func everyRound(store memory) rounds.Local {
	return rounds.Local{Checkpoints: &rounds.Checkpoints{Store: store, Interval: -1}}
}

func TestResumedRunsGiveTheSameResult(t *testing.T) {
	first, all := mix(rounds.Local{}, &mixer{}, 0)
	second, _ := mix(rounds.Local{}, &mixer{Value: 1}, 0)

	store := memory{}
	engine := everyRound(store)
	mix(engine, &mixer{}, 0)
	mix(engine, &mixer{Value: 1}, all/2)

	engine = everyRound(store)
	if got, steps := mix(engine, &mixer{}, 0); got != first || steps != 0 {
		t.Errorf("the finished run gave %v in %d steps, want %v in none", got, steps, first)
	}
	if got, steps := mix(engine, &mixer{Value: 1}, 0); got != second || steps != all/2 || engine.Checkpoints.Resumed() != 9 {
		t.Errorf("the stopped run gave %v in %d steps, want %v in %d", got, steps, second, all/2)
	}

	for name, file := range store {
		store[name] = file[:len(file)-3]
	}
	if got, steps := mix(everyRound(store), &mixer{}, 0); got != first || steps != all {
		t.Errorf("after a cut checkpoint: %v in %d steps", got, steps)
	}
	engine = everyRound(nil)
	if got, _ := mix(engine, &mixer{}, 0); got != first || engine.Checkpoints.Err() == nil {
		t.Errorf("with a full disk: %v, %v", got, engine.Checkpoints.Err())
	}
}

func TestStrictEngineCatchesHiddenState(t *testing.T) {
	for _, hidden := range []float64{0, 1} {
		local, _ := mix(rounds.Local{}, &mixer{hidden: hidden}, 0)
		if strict, _ := mix(roundstest.Engine{}, &mixer{hidden: hidden}, 0); (strict == local) != (hidden == 0) {
			t.Errorf("hidden %v: got %v and %v", hidden, local, strict)
		}
	}
}
