package cluster

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// tally sums the items' first numbers each round, times how often each chunk has been visited.
// Odd rounds visit only chunk 1.
type tally struct {
	Rounds int
	Totals []float64
}

var tallySteps atomic.Int64

func init() { gob.Register(new(tally)) }

func (*tally) ChunkSize() int { return 2 }

func (e *tally) Next() (rounds.Round, bool) {
	return rounds.Round{Chunks: [][]int{nil, {1}}[len(e.Totals)%2]}, len(e.Totals) < e.Rounds
}

func (*tally) Step(_ context.Context, chunk rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	tallySteps.Add(1)
	visits, _ := state.(int)
	for i := chunk.Lo; i < chunk.Hi; i++ {
		it, err := chunk.Items.Item(i)
		if err != nil {
			return nil, err
		}
		if it.Points.Len() == 0 {
			return nil, fmt.Errorf("%s has no points", chunk.Items.Name(i))
		}
		sum.Count("total", float64(visits+1)*it.Points.Data[0])
	}
	return visits + 1, nil
}

func (e *tally) Reduce(total *rounds.Sum) error {
	e.Totals = append(e.Totals, total.Number("total"))
	return nil
}

func numbers(values ...float64) (items item.List) {
	for _, v := range values {
		items = append(items, item.Item{Points: bag.Bag{Dim: 1, Data: []float64{v}}})
	}
	return items
}

func begun(t *testing.T, e rounds.Estimator, items item.Collection) (Cluster, *store) {
	t.Helper()
	bucket, err := OpenStore(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := Cluster{Store: bucket}
	s := c.storeOf("congeal-test")
	if err := begin(t.Context(), s, e, items, nil); err != nil {
		t.Fatal(err)
	}
	return c, s
}

func suite() *testsuite.WorkflowTestSuite {
	s := new(testsuite.WorkflowTestSuite)
	s.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return s
}

// execute runs the workflow in memory. Its history is too long after every few activities.
func execute(c Cluster, s *store) (histories int, err error) {
	for r := (run{Prefix: s.prefix, Heartbeat: DefaultHeartbeat}); ; {
		env, activities := suite().NewTestWorkflowEnvironment(), 0
		c.register(env)
		env.SetOnActivityCompletedListener(func(*activity.Info, converter.EncodedValue, error) {
			activities++
			env.SetCurrentHistoryLength(activities * historyEvents / 4)
		})
		env.ExecuteWorkflow(workflowName, r)
		histories++
		var again *workflow.ContinueAsNewError
		if !errors.As(env.GetWorkflowError(), &again) {
			return histories, plainly("test", env.GetWorkflowError())
		}
		if err := converter.GetDefaultDataConverter().FromPayloads(again.Input, &r); err != nil {
			return histories, err
		}
	}
}

func TestWorkflowAgreesWithOneMachineAndTidiesUp(t *testing.T) {
	items, local := numbers(1, 10, 100, 1000, 10000), &tally{Rounds: 7}
	if _, err := rounds.Run(t.Context(), nil, local, items, nil); err != nil {
		t.Fatal(err)
	}
	c, s := begun(t, &tally{Rounds: 7}, items)
	if histories, err := execute(c, s); err != nil || histories < 3 {
		t.Fatalf("%d histories: %v", histories, err)
	}
	h, err := latestHead(t.Context(), s)
	if err != nil || !slices.Equal(h.Estimator.(*tally).Totals, local.Totals) {
		t.Fatalf("got %v, %v; want %v", h, err, local.Totals)
	}
	keys, _ := s.keys(t.Context(), "s")
	if want := []string{"state/0.6", "state/1.6", "state/2.6"}; !slices.Equal(keys, want) {
		t.Errorf("the store still holds %v", keys)
	}
	if err := c.Remove(t.Context(), "congeal-test"); err != nil {
		t.Fatal(err)
	}
	if keys, _ := s.keys(t.Context(), ""); keys != nil {
		t.Errorf("left %v", keys)
	}
}

func TestRepeatedActivitiesDoNoHarm(t *testing.T) {
	c, s := begun(t, &tally{Rounds: 3}, numbers(1, 10, 100))
	env := suite().NewTestActivityEnvironment()
	env.RegisterActivity(&activities{bucket: c.Store})
	type call struct {
		activity    string
		round, step int
	}
	calls := []call{{"Step", 0, 0}, {"Step", 0, 1}, {"Reduce", 0, 0}, {"Step", 1, 0}, {"Reduce", 1, 0}, {"Step", 2, 0}, {"Step", 2, 1}, {"Reduce", 2, 0}}
	for n := range calls {
		// Each comes twice, and then all before it come again, late. Only the late may fail.
		for k, c := range slices.Concat(calls[n:n+1], calls[n:n+1], calls[:n]) {
			if _, err := env.ExecuteActivity(c.activity, task{s.prefix, c.round, c.step}); err != nil && k < 2 {
				t.Fatalf("%v: %v", c, err)
			}
		}
	}
	if h, err := latestHead(t.Context(), s); err != nil || !slices.Equal(h.Estimator.(*tally).Totals, []float64{111, 200, 322}) {
		t.Errorf("got %v, %v", h, err)
	}
}

func TestABadItemFailsTheRunAtOnce(t *testing.T) {
	c, s := begun(t, &tally{Rounds: 3}, append(numbers(1), item.Item{}))
	before := tallySteps.Load()
	if _, err := execute(c, s); err == nil || err.Error() != "run test: #1 has no points" || tallySteps.Load() != before+1 {
		t.Errorf("after %d tries: %v", tallySteps.Load()-before, err)
	}
}

func TestALostItemFailsTheRunByName(t *testing.T) {
	c, s := begun(t, &tally{Rounds: 3}, numbers(1))
	before := tallySteps.Load()
	if err := s.remove(t.Context(), packKey(0, 0)); err != nil {
		t.Fatal(err)
	}
	if _, err := execute(c, s); err == nil || !strings.Contains(err.Error(), "#0: the store has no") || tallySteps.Load() != before+attempts {
		t.Errorf("after %d tries: %v", tallySteps.Load()-before, err)
	}
}

func TestLargeItemsComeBackFromSeveralPacks(t *testing.T) {
	var items item.List
	for i := range 5 {
		frame := raster.NewImage(raster.Layout{W: 2048, H: 2048})
		frame.Data[0] = byte(i)
		items = append(items, item.Item{Image: frame})
	}
	_, s := begun(t, &tally{}, item.List{})
	if err := stage(t.Context(), s, rounds.ChunkAt(items, 5, 0)); err != nil {
		t.Fatal(err)
	}
	staged := newStagedItems(t.Context(), s, 5, 0, 5)
	for _, i := range []int{4, 0, 3, 2, 1} {
		if it, err := staged.Item(i); err != nil || it.Image.Data[0] != byte(i) || len(staged.pack) > 2 {
			t.Errorf("item %d: %v, with %d held", i, err, len(staged.pack))
		}
	}
}

func TestOnlyRunsCanBeRemoved(t *testing.T) {
	for _, name := range []string{"", "photos", "congeal-x/../photos"} {
		if err := (Cluster{}).Remove(t.Context(), name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}
