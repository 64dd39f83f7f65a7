//go:build unix

package object

import (
	"errors"

	"golang.org/x/sys/unix"
)

// isSurelyAbsent is quicker than failing to open a file, for which the kernel first sets up a descriptor.
func isSurelyAbsent(location string) bool {
	return errors.Is(unix.Access(location, unix.F_OK), unix.ENOENT)
}
