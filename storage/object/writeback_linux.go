package object

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback sends a range to the disk without waiting, so that the final sync has little left to do.
func startWriteback(f *os.File, offset, size int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE)
}
