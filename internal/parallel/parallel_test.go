package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestOrderedConsumesInOrderAndHoldsFew(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var held atomic.Int64
	next := 0
	err := Ordered(t.Context(), 5000, func(i int) (int, error) {
		if held.Add(1) > 16 {
			return 0, errors.New("too many results are waiting")
		}
		if i%7 == 0 {
			runtime.Gosched()
		}
		return i * i, nil
	}, func(i, square int) error {
		if held.Add(-1); i != next || square != i*i {
			return fmt.Errorf("got %d, %d in place %d", i, square, next)
		}
		next++
		return nil
	})
	if err != nil || next != 5000 {
		t.Errorf("consumed %d: %v", next, err)
	}
}

func TestTheEarliestFailureIsReported(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	fail := func(i int) error {
		if i >= 40 {
			return fmt.Errorf("item %d", i)
		}
		return nil
	}
	for range 100 {
		for name, err := range map[string]error{
			"For":     For(t.Context(), 500, fail),
			"produce": Ordered(t.Context(), 500, func(i int) (int, error) { return i, fail(i) }, func(int, int) error { return nil }),
			"consume": Ordered(t.Context(), 500, func(i int) (int, error) { return i, nil }, func(i, _ int) error { return fail(i) }),
		} {
			if err == nil || err.Error() != "item 40" {
				t.Fatalf("%s: got %v", name, err)
			}
		}
	}
}

func TestCancellingStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Ordered(ctx, 1<<30, func(i int) (int, error) { return i, nil }, func(i, _ int) error {
		if i == 10 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
