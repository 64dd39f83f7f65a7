//go:build !unix

package datafile

import "io/fs"

func inodeOf(fs.FileInfo) uint64 { return 0 }
