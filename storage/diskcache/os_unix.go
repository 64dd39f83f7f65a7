//go:build unix

package diskcache

import (
	"io/fs"
	"os"
	"syscall"
)

func isOwn(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() }

// tryLock takes a lock that lasts until unlock, or until the file is closed or its process ends.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
