package cli

import (
	"runtime"
	"sync"
)

const (
	// hugeHeap is how much of the heap asks for huge pages. It covers the short jobs, in which
	// faulting memory in by 4 KiB can take longer than the arithmetic.
	hugeHeap = 128 << 20
	// heapFloor keeps a small job from being collected at every 4 MiB.
	heapFloor = 16 << 20
)

// ballast is never touched, so it takes addresses but no memory.
var ballast []byte

// prepareHeap suits the process's memory to work on a collection. It takes about 3 ms.
var prepareHeap = sync.OnceFunc(func() {
	adviseHugePages(hugeHeap)
	ballast = make([]byte, heapFloor)
	runtime.KeepAlive(ballast)
})
