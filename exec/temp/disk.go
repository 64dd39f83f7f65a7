// Package temp is a node's room on disk for spilled rows.
//
// A file is unlinked as soon as it is made. Nobody else can open it, and the
// kernel frees it when the process ends, however that happens.
package temp

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Disk is a node's room for spill files. It is safe for concurrent use.
type Disk struct {
	dir     string
	limit   int64
	used    atomic.Int64
	written atomic.Int64
	read    atomic.Int64
}

// NewDisk spills up to limit bytes into dir. An empty dir is the system's, and a limit of 0 is none.
func NewDisk(dir string, limit int64) *Disk { return &Disk{dir: dir, limit: limit} }

// Used returns the bytes now in spill files.
func (d *Disk) Used() int64 { return d.used.Load() }

// Traffic returns the bytes ever written to spill files and read from them.
func (d *Disk) Traffic() (written, read int64) { return d.written.Load(), d.read.Load() }

func (d *Disk) create() (*os.File, error) {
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

// File is an append-only file that is made at the first write. It is safe for concurrent use.
type File struct {
	disk *Disk
	mu   sync.Mutex
	file *os.File
	end  int64
	held int64
}

// NewFile returns an empty file, which the caller must close.
func (d *Disk) NewFile() *File { return &File{disk: d} }

// Append writes data and returns where. A full disk is 53100.
func (f *File) Append(data []byte) (offset int64, err error) {
	if offset, err = f.allot(int64(len(data))); err != nil {
		return 0, err
	}
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return 0, diskError(err)
	}
	return offset, nil
}

func (f *File) allot(size int64) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		if f.file, err = f.disk.create(); err != nil {
			return 0, err
		}
	}
	if err := f.disk.reserve(size); err != nil {
		return 0, err
	}
	f.end, f.held = f.end+size, f.held+size
	return f.end - size, nil
}

// ReadAt fills data from an offset that Append returned.
func (f *File) ReadAt(data []byte, offset int64) error {
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return diskError(err)
	}
	f.disk.read.Add(int64(len(data)))
	return nil
}

// Discard says that some bytes will not be read again.
func (f *File) Discard(offset, size int64) {
	// Freeing less than this costs more in the file system than it is worth.
	const leastWorthFreeing = 256 << 10
	if size >= leastWorthFreeing && punch(f.file, offset, size) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.held -= size
		f.disk.used.Add(-size)
	}
}

// Close frees the file.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
		f.disk.used.Add(-f.held)
		f.file, f.held = nil, 0
	}
}

func diskError(err error) error {
	code := sqlerr.IOError
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code = sqlerr.DiskFull
	}
	return sqlerr.New(code, "could not use a spill file: %v", err)
}
