//go:build unix

package output

import (
	"errors"
	"os"
	"syscall"
)

// isLocked locks f until it is closed, or reports that another holds it. Where there are no locks, nobody does.
func isLocked(f *os.File) bool {
	return errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
