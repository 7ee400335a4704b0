package cli

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// adviseHugePages asks for huge pages behind the next size bytes that the heap hands out.
func adviseHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // a kernel without them is only slower
	runtime.GC()                                             // frees the addresses, which keep the advice
}
