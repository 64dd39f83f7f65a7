package temp

import (
	"os"

	"golang.org/x/sys/unix"
)

// punch frees part of a file, and reports whether the file system could.
func punch(file *os.File, offset, size int64) bool {
	return unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size) == nil
}
