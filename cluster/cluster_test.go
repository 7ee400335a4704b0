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
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"
	"gocloud.dev/blob"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// tally sums the items' first numbers each round, times how often each chunk has been visited.
// Odd rounds visit only chunk 1.
type tally struct {
	Rounds  int
	Ballast int // bytes in each state
	Totals  []float64
}

type visits struct {
	Count   int
	Ballast []byte
}

var (
	tallySteps    atomic.Int64
	whileReducing = func() {}
)

func init() {
	gob.Register(new(tally))
	gob.Register(visits{})
}

func (*tally) ChunkSize() int { return 2 }

func (e *tally) Next() (rounds.Round, bool) {
	return rounds.Round{Chunks: [][]int{nil, {1}}[len(e.Totals)%2]}, len(e.Totals) < e.Rounds
}

func (e *tally) Step(_ context.Context, chunk rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	tallySteps.Add(1)
	past, _ := state.(visits)
	for i := chunk.Lo; i < chunk.Hi; i++ {
		it, err := chunk.Items.Item(i)
		if err != nil {
			return nil, err
		}
		if it.Points.Len() == 0 {
			return nil, fmt.Errorf("%s has no points", chunk.Items.Name(i))
		}
		sum.Count("total", float64(past.Count+1)*it.Points.Data[0])
	}
	return visits{past.Count + 1, make([]byte, e.Ballast)}, nil
}

func (e *tally) Reduce(total *rounds.Sum) error {
	whileReducing()
	e.Totals = append(e.Totals, total.Number("total"))
	return nil
}

func numbers(values ...float64) (items item.List) {
	for _, v := range values {
		items = append(items, item.Item{Points: bag.Bag{Dim: 1, Data: []float64{v}}})
	}
	return items
}

const testRun = "congeal-test"

func openFolder(t *testing.T, folder string) *blob.Bucket {
	t.Helper()
	bucket, err := OpenStore(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	return bucket
}

// A bench is a run that has begun, with one worker.
type bench struct {
	*testing.T
	claim  claim
	store  *store
	worker *activities
	solo   time.Duration
	// between, if set, is called after each activity of the workflow.
	between func()
}

func begun(t *testing.T, e rounds.Estimator, items item.Collection) *bench {
	t.Helper()
	bucket := openFolder(t, t.TempDir())
	c, err := begin(t.Context(), bucket, testRun+"/0", e, items, nil)
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{T: t, claim: c, store: c.open(bucket), worker: newActivities(bucket, "worker")}
	t.Cleanup(b.loseShelf)
	return b
}

func (b *bench) loseShelf() { b.worker.shelf.drop(func(label) bool { return true }) }

func suite() *testsuite.WorkflowTestSuite {
	s := new(testsuite.WorkflowTestSuite)
	s.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return s
}

// execute runs the workflow in memory. Its history is too long after every few activities.
func (b *bench) execute() (final Status, histories int, err error) {
	for r := (run{Claim: b.claim, Heartbeat: DefaultHeartbeat, Solo: b.solo}); ; {
		env, activities := suite().NewTestWorkflowEnvironment(), 0
		env.SetTestTimeout(time.Minute)
		env.RegisterWorkflowWithOptions(runRounds, workflow.RegisterOptions{Name: workflowName})
		env.RegisterActivity(b.worker)
		env.SetOnActivityCompletedListener(func(*activity.Info, converter.EncodedValue, error) {
			activities++
			env.SetCurrentHistoryLength(activities * historyEvents / 8)
			if b.between != nil {
				b.between()
			}
		})
		env.ExecuteWorkflow(workflowName, r)
		histories++
		again, ok := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
		if !ok {
			return final, histories, plainly("test", env.GetWorkflowResult(&final))
		}
		r = run{}
		if err := converter.GetDefaultDataConverter().FromPayloads(again.Input, &r); err != nil {
			return final, histories, err
		}
	}
}

// call runs one activity.
func (b *bench) call(activity string, t task) error {
	env := suite().NewTestActivityEnvironment()
	env.RegisterActivity(b.worker)
	t.Claim = b.claim
	_, err := env.ExecuteActivity(activity, t)
	return err
}

// agrees checks the stored result against that of one machine.
func (b *bench) agrees(roundCount int, items item.List) {
	b.Helper()
	local := &tally{Rounds: roundCount}
	outcome, err := rounds.Run(b.Context(), nil, local, items, nil)
	if err != nil {
		b.Fatal(err)
	}
	h, err := latestHead(b.Context(), b.store)
	if err != nil || !h.plan().Over || !slices.Equal(h.Estimator.(*tally).Totals, local.Totals) {
		b.Fatalf("got %v, %v; want %v", h, err, local.Totals)
	}
	for c := range h.Chunks {
		want, _ := outcome.State(c)
		if got, err := h.saved(b.Context(), b.store, c); err != nil || got.(visits).Count != want.(visits).Count {
			b.Errorf("chunk %d ends as %v, %v; want %v", c, got, err, want)
		}
	}
}

var fiveItems = numbers(1, 10, 100, 1000, 10000)

func TestWorkflowAgreesWithOneMachineAndMovesLittle(t *testing.T) {
	const roundCount, steps, ballast = 41, 21*3 + 20, 200_000
	b, before := begun(t, &tally{Rounds: roundCount, Ballast: ballast}, fiveItems), tallySteps.Load()
	final, histories, err := b.execute()
	if err != nil || histories < 3 || tallySteps.Load() != before+steps {
		t.Fatalf("%d histories and %d steps: %v", histories, tallySteps.Load()-before, err)
	}
	b.agrees(roundCount, fiveItems)
	if readAndWritten := int64(2 * steps * ballast); final.Bytes > readAndWritten/8 {
		t.Errorf("%d bytes moved, where the steps took and gave %d", final.Bytes, readAndWritten)
	}
	// All that is left over is what the last reduction made obsolete.
	h, _ := latestHead(t.Context(), b.store)
	keys, _ := b.store.keys(t.Context(), "")
	keys = slices.DeleteFunc(keys, func(key string) bool { return strings.HasPrefix(key, "items/") || slices.Contains(h.Obsolete, key) })
	if want := []string{"begun", headKey(42), "state/0.41", "state/1.41", "state/2.41"}; !slices.Equal(keys, want) || len(b.worker.shelf.files) > 0 {
		t.Errorf("the store still holds %v, and the shelf %v", keys, b.worker.shelf.files)
	}
}

func TestLostStatesAreComputedAgain(t *testing.T) {
	for _, period := range []int{1, 7} {
		b, activities := begun(t, &tally{Rounds: 23}, fiveItems), 0
		b.between = func() {
			if activities++; activities%period == 0 {
				b.loseShelf()
			}
		}
		if _, _, err := b.execute(); err != nil {
			t.Fatal(err)
		}
		b.agrees(23, fiveItems)
	}
}

func TestASmallRunIsOneActivityUnlessTimeRunsOut(t *testing.T) {
	for solo, alone := range map[time.Duration]bool{time.Hour: true, time.Nanosecond: false} {
		b := begun(t, &tally{Rounds: 5}, fiveItems)
		b.solo = solo
		if final, _, err := b.execute(); err != nil || (final.Activities == 1) != alone || final.Round < 5 {
			t.Fatalf("given %v: %+v, %v", solo, final, err)
		}
		b.agrees(5, fiveItems)
	}
}

func TestRepeatedActivitiesDoNoHarm(t *testing.T) {
	items := numbers(1, 10, 100)
	b := begun(t, &tally{Rounds: 3}, items)
	type call struct {
		activity string
		task
	}
	calls := []call{{"Step", task{To: 1}}, {"Step", task{From: 1, To: 2}}, {"Reduce", task{}}}
	for round, chunks := range []int{1, 2, 2} { // the last round only saves
		calls = append(calls, call{"Step", task{Round: round + 1, Holder: "worker", To: chunks}}, call{"Reduce", task{Round: round + 1}})
	}
	for n := range calls {
		// Each comes twice, and then all before it come again, late. Only the late may fail.
		for k, c := range slices.Concat(calls[n:n+1], calls[n:n+1], calls[:n]) {
			if err := b.call(c.activity, c.task); err != nil && k < 2 {
				t.Fatalf("%v: %v", c, err)
			}
		}
	}
	b.agrees(3, items)
}

func TestABadItemFailsTheRunAtOnce(t *testing.T) {
	b, before := begun(t, &tally{Rounds: 3}, append(numbers(1), item.Item{})), tallySteps.Load()
	if _, _, err := b.execute(); err == nil || err.Error() != "run test: #1 has no points" || tallySteps.Load() != before+1 {
		t.Errorf("after %d tries: %v", tallySteps.Load()-before, err)
	}
}

func TestALostItemFailsTheRunByName(t *testing.T) {
	b, before := begun(t, &tally{Rounds: 3}, numbers(1)), tallySteps.Load()
	if err := b.store.remove(t.Context(), packKey(0, 0)); err != nil {
		t.Fatal(err)
	}
	if _, _, err := b.execute(); err == nil || !strings.Contains(err.Error(), "#0: the store has no") || tallySteps.Load() != before+attempts {
		t.Errorf("after %d tries: %v", tallySteps.Load()-before, err)
	}
}

func TestLargeItemsComeBackFromSeveralPacks(t *testing.T) {
	var items item.List
	for i := range 5 {
		frame := raster.NewImage(raster.Layout{W: 2048, H: 2048})
		frame.Data[0], frame.ToWorld = byte(i), group.Scale(0.5, 3)
		items = append(items, item.Item{Image: frame})
	}
	b := begun(t, &tally{}, item.List{})
	if _, err := stage(t.Context(), b.store, rounds.ChunkAt(items, 5, 0)); err != nil {
		t.Fatal(err)
	}
	staged := newStagedItems(t.Context(), &shift{worker: b.worker, claim: b.claim, store: b.store}, 5, 0, 5)
	for _, i := range []int{4, 0, 3, 2, 1, 4} {
		if it, err := staged.Item(i); err != nil || it.Image.Data[0] != byte(i) || it.Image.ToWorld != items[i].Image.ToWorld || len(staged.pack) > 2 {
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
