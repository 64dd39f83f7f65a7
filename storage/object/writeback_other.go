//go:build !linux

package object

import "os"

// Other systems leave all the work to the final sync.
func startWriteback(*os.File, int64, int64) {}
