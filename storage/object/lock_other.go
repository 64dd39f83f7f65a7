//go:build !unix

package object

import "os"

// tryLock cannot tell whether a file is in use, so none is taken for abandoned.
func tryLock(*os.File) bool { return false }
