// Package temp is a node's room on disk for spilled rows.
//
// A file is unlinked as soon as it is made. Nobody else can open it, and the
// kernel frees it when the process ends, however that happens.
package temp

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Disk is a node's room for spill files. It is safe for concurrent use.
type Disk struct {
	absent          bool
	dir             string
	limit           int64
	backingFileSize int64
	used            atomic.Int64
	written         atomic.Int64
	read            atomic.Int64
}

// NewDisk spills up to limit bytes into dir. An empty dir is the system's, and a limit of 0 is none.
func NewDisk(dir string, limit int64) *Disk {
	return &Disk{dir: dir, limit: limit, backingFileSize: 128 << 20}
}

// NoDisk returns a disk on which every spill fails, for a node that has no folder for them.
func NoDisk() *Disk {
	d := NewDisk("", 0)
	d.absent = true
	return d
}

// Used returns the bytes now in spill files.
func (d *Disk) Used() int64 { return d.used.Load() }

// Traffic returns the bytes ever written to spill files and read from them.
func (d *Disk) Traffic() (written, read int64) { return d.written.Load(), d.read.Load() }

func (d *Disk) create() (*os.File, error) {
	if d.absent {
		return nil, sqlerr.New(sqlerr.DiskFull, "the node has no folder for spill files").WithHint("Start it with --temp-dir, or raise --memory-limit.")
	}
	file, err := os.CreateTemp(d.dir, "shoal-spill-")
	if err != nil {
		return nil, diskError(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, diskError(errors.Join(err, file.Close()))
	}
	return file, nil
}

func (d *Disk) reserve(bytes int64) error {
	if used := d.used.Add(bytes); d.limit > 0 && used > d.limit {
		d.used.Add(-bytes)
		return sqlerr.New(sqlerr.DiskFull, "spill files would exceed the node's limit of %d bytes", d.limit).
			WithHint("Raise --temp-limit or --memory-limit.")
	}
	d.written.Add(bytes)
	return nil
}

func diskError(err error) error {
	code := sqlerr.IOError
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code = sqlerr.DiskFull
	}
	return sqlerr.New(code, "could not use a spill file: %v", err)
}
