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

// Disk is a node's room for spill files, as someone with some quotas sees it. It is safe for concurrent use.
type Disk struct {
	*space
	quotas []*Quota
}

type space struct {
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
	return &Disk{space: &space{dir: dir, limit: limit, backingFileSize: 128 << 20}}
}

// NoDisk returns a disk on which every spill fails, for a node that has no folder for them.
func NoDisk() *Disk {
	d := NewDisk("", 0)
	d.absent = true
	return d
}

// Within returns the same disk, for files that also count against the quotas.
func (d *Disk) Within(quotas ...*Quota) *Disk { return &Disk{d.space, quotas} }

// Limit returns the most bytes that spill files may have, or 0.
func (d *Disk) Limit() int64 { return d.limit }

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
	d.count(bytes)
	if err := d.checkLimits(); err != nil {
		d.count(-bytes)
		return err
	}
	d.written.Add(bytes)
	return nil
}

func (d *Disk) count(bytes int64) {
	d.used.Add(bytes)
	for _, quota := range d.quotas {
		quota.used.Add(bytes)
	}
}

func (d *Disk) checkLimits() error {
	if d.limit > 0 && d.Used() > d.limit {
		return sqlerr.New(sqlerr.DiskFull, "spill files would exceed the node's limit of %d bytes", d.limit).
			WithHint("Raise --temp-limit or --memory-limit.")
	}
	for _, quota := range d.quotas {
		if limit := quota.limit.Load(); limit > 0 && quota.Used() > limit {
			return sqlerr.New(sqlerr.DiskFull, "spill files would exceed the limit of %d bytes for %s", limit, quota.holder).WithHint("%s", quota.hint)
		}
	}
	return nil
}

// Quota bounds one holder's spill files. It is safe for concurrent use.
type Quota struct {
	holder, hint string
	limit, used  atomic.Int64
}

// NewQuota returns one without a limit. The error for passing it names the holder and gives the hint.
func NewQuota(holder, hint string) *Quota { return &Quota{holder: holder, hint: hint} }

// SetLimit changes the limit, of which 0 is none.
func (q *Quota) SetLimit(bytes int64) { q.limit.Store(bytes) }

// Used returns the bytes that count against it.
func (q *Quota) Used() int64 { return q.used.Load() }

func diskError(err error) error {
	code := sqlerr.IOError
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code = sqlerr.DiskFull
	}
	return sqlerr.New(code, "could not use a spill file: %v", err)
}
