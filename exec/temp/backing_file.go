package temp

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// backingFile is one of the system's files.
type backingFile struct {
	disk *Disk
	file *os.File
	// direct, unless nil, reaches it past the kernel's cache.
	direct *os.File
	// held is its bytes that count against the disk's limit.
	held atomic.Int64
	// freeing keeps it open while holes are punched.
	freeing sync.Mutex

	// The rest is guarded by its File's lock. live is the bytes that are not discarded.
	end, live      int64
	discarded      []span
	discardedSince time.Time
}

type span struct{ from, to int64 }

const (
	pageSize = 4096
	// leastWorthACall is the least that is worth waiting for the disk, or the file system's bookkeeping.
	leastWorthACall = 256 << 10
)

func (d *Disk) newBackingFile(uncached bool) (*backingFile, error) {
	file, err := d.create()
	if err != nil {
		return nil, err
	}
	p := &backingFile{disk: d, file: file}
	if uncached {
		// Direct writes that lengthen a file go one at a time. If this fails they are only slower.
		_ = file.Truncate(d.backingFileSize)
		p.direct = reopenDirect(file)
	}
	return p, nil
}

// roomFor returns what a write of so many bytes takes.
func (p *backingFile) roomFor(bytes int) int64 {
	if p.direct != nil {
		return int64(bytes+pageSize-1) &^ (pageSize - 1)
	}
	return int64(bytes)
}

func (p *backingFile) writeAt(data []byte, place int64) error {
	return p.transfer((*os.File).WriteAt, data, place)
}

func (p *backingFile) readAt(data []byte, place int64) error {
	return p.transfer((*os.File).ReadAt, data, place)
}

// transfer goes past the kernel's cache if that is possible and pays. It falls back on
// the cache after any failure, since some file systems want more alignment.
func (p *backingFile) transfer(move func(*os.File, []byte, int64) (int, error), data []byte, place int64) error {
	size := int(p.roomFor(len(data)))
	if p.direct != nil && size >= leastWorthACall && size <= cap(data) && uintptr(unsafe.Pointer(&data[0]))%pageSize == 0 {
		if _, err := move(p.direct, data[:size], place); err == nil {
			return nil
		}
	}
	if _, err := move(p.file, data, place); err != nil {
		return diskError(err)
	}
	return nil
}

// punch frees neighbours together, and leaves pieces that would cost the file system more than they are worth.
func (p *backingFile) punch(spans []span) {
	p.freeing.Lock()
	defer p.freeing.Unlock()
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for len(spans) > 0 && p.held.Load() > 0 {
		run := spans[0]
		for spans = spans[1:]; len(spans) > 0 && spans[0].from == run.to; spans = spans[1:] {
			run.to = spans[0].to
		}
		if size := run.to - run.from; size >= leastWorthACall && punch(p.file, run.from, size) {
			p.held.Add(-size)
			p.disk.count(-size)
		}
	}
}

// close may be called twice. Nothing in the backing file is wanted any more, so it cannot fail.
func (p *backingFile) close() {
	p.freeing.Lock()
	defer p.freeing.Unlock()
	_, _ = p.file.Close(), p.direct.Close()
	p.disk.count(-p.held.Swap(0))
}
