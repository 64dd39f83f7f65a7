package temp

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// punch frees a range of a file, and reports whether the file system could.
func punch(file *os.File, offset, size int64) bool {
	return unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size) == nil
}

// reopenDirect returns a way into an unlinked file past the kernel's cache, or nil if there is none.
func reopenDirect(file *os.File) *os.File {
	direct, _ := os.OpenFile("/proc/self/fd/"+strconv.Itoa(int(file.Fd())), os.O_RDWR|unix.O_DIRECT, 0)
	return direct
}
