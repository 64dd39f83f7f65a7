//go:build unix

package object

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// changeTime is the one that no program can set back.
func changeTime(location string) (time.Time, bool) {
	var status unix.Stat_t
	if err := unix.Stat(location, &status); err != nil {
		return time.Time{}, false
	}
	return time.Unix(status.Ctim.Unix()), true
}

// isSurelyAbsent is quicker than failing to open a file, for which the kernel first sets up a descriptor.
func isSurelyAbsent(location string) bool {
	return errors.Is(unix.Access(location, unix.F_OK), unix.ENOENT)
}
