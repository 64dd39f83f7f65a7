//go:build !unix

package diskcache

import (
	"io/fs"
	"os"
)

// isOwn cannot tell, so Open refuses every directory.
func isOwn(fs.FileInfo) bool { return false }

func tryLock(*os.File) bool { return false }

func unlock(*os.File) {}
