//go:build unix

package object

import (
	"os"
	"syscall"
)

// tryLock reports whether f is now locked, which it stays until it is closed or its process dies.
func tryLock(f *os.File) bool {
	return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
