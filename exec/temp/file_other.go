//go:build !linux

package temp

import "os"

// punch frees nothing here: the space comes back when the file is closed.
func punch(*os.File, int64, int64) bool { return false }

func reopenDirect(*os.File) *os.File { return nil }
