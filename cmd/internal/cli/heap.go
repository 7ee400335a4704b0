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
	// The heap is mostly numbers, which cost nothing to mark, so it is collected once it has grown by this much.
	growthPercent = 40
	// heapFloor keeps a small job from being collected every few milliseconds.
	heapFloor = 40 << 20
)

// ballast is never touched, so it takes addresses but no memory.
var ballast []byte

// prepareHeap suits the process's memory to work on a collection. It takes about 3 ms.
var prepareHeap = sync.OnceFunc(func() {
	percent := debug.SetGCPercent(-1)
	ballast = make([]byte, heapFloor) // first, since addresses that were used before must be zeroed
	adviseHugePages(hugeHeap)
	runtime.KeepAlive(ballast)
	if os.Getenv("GOGC") == "" {
		percent = growthPercent
	}
	debug.SetGCPercent(percent)
})
