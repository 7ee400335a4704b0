// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work for each i in [0, n), on all cores. It stops early on an error
// or when ctx ends, and returns the error of the lowest i that failed.
func For(ctx context.Context, n int, work func(i int) error) error {
	var (
		next     atomic.Int64
		mutex    sync.Mutex
		failedAt = n
		failure  error
		workers  sync.WaitGroup
	)
	loop := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = work(i)
			}
			if err != nil {
				next.Store(int64(n))
				mutex.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mutex.Unlock()
			}
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(loop)
	}
	loop()
	workers.Wait()
	return failure
}

// Each is [For] for short work that cannot fail.
func Each(n int, work func(i int)) {
	_ = For(context.Background(), n, func(i int) error {
		work(i)
		return nil
	})
}

// Ordered computes produce(i) for each i in [0, n) on all cores, and hands the
// results to consume one at a time in order of i. Only a few results per core
// are held at once, so it can stream.
func Ordered[T any](ctx context.Context, n int, produce func(i int) (T, error), consume func(i int, value T) error) error {
	var (
		mutex  sync.Mutex
		turned = sync.NewCond(&mutex)
		ready  = map[int]T{}
		due    int
		failed bool
		window = 2 * runtime.GOMAXPROCS(0)
	)
	deliver := func(i int, value T) error {
		ready[i] = value
		if i != due {
			return nil
		}
		// Whoever brings the result that is due drains the queue.
		for next, ok := ready[due]; ok && !failed; next, ok = ready[due] {
			at := due
			delete(ready, at)
			mutex.Unlock()
			err := consume(at, next)
			mutex.Lock()
			if err != nil {
				return err
			}
			due++
			turned.Broadcast()
		}
		return nil
	}
	// The context is checked here, not by For, so that waiting workers always hear of a failure.
	return For(context.WithoutCancel(ctx), n, func(i int) error {
		mutex.Lock()
		defer mutex.Unlock()
		for i >= due+window && !failed {
			turned.Wait()
		}
		if i >= due+window {
			return nil
		}
		mutex.Unlock()
		var value T
		err := ctx.Err()
		if err == nil {
			value, err = produce(i)
		}
		mutex.Lock()
		if err == nil {
			err = deliver(i, value)
		}
		if err != nil {
			failed = true
			turned.Broadcast()
		}
		return err
	})
}
