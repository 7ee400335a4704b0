package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

const (
	// hugeHeap is how much of the heap asks for huge pages. It covers the short jobs, in which
	// faulting memory in by 4 KiB can take longer than the arithmetic.
	hugeHeap = 128 << 20
	// growthPercent is GOGC. The heap is mostly numbers, which cost nothing to mark, so collecting
	// early is cheap, and a large job peaks at 1.4 times what it holds and not at twice.
	growthPercent = 40
	// ballastSize gives every job 16 MiB of garbage between collections, beyond that 40%.
	ballastSize = 40 << 20
)

// ballast counts as live heap but is never touched, so it takes addresses and no memory.
//
// Without it, a job that holds a few megabytes is collected every few milliseconds, and can take nearly twice the
// time. The runtime has no setting that does the same: its least heap is 4 MiB times GOGC/100, so raising
// it raises every large job's peak too, and GOMEMLIMIT is a ceiling, near which a large job only collects.
var ballast []byte

// prepareHeap suits the process's memory to work on a collection. It takes about 3 ms. A user's GOGC is kept.
var prepareHeap = sync.OnceFunc(func() {
	percent := debug.SetGCPercent(-1)
	ballast = make([]byte, ballastSize) // first, since addresses that were used before must be zeroed
	adviseHugePages(hugeHeap)
	runtime.KeepAlive(ballast)
	if os.Getenv("GOGC") == "" {
		percent = growthPercent
	}
	debug.SetGCPercent(percent)
})
