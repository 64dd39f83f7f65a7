package temp

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// File is an append-only file that is made at the first write. It is safe for concurrent use.
type File struct {
	disk *Disk
	mu   sync.Mutex
	file *os.File
	end  int64
	held int64
	// length is zero until the file passes cachedBytes, and then ahead of end.
	length int64
	direct atomic.Pointer[os.File]

	discarded      []span
	discardedBytes int64
	freeing        sync.WaitGroup
}

type span struct{ from, to int64 }

const (
	// The kernel's cache absorbs the start of a file. Beyond that, rows are unlikely to be read
	// before they reach the disk, and copying them through the cache takes as long as the query.
	cachedBytes = 128 << 20
	pageSize    = 4096
	// leastWorthACall is the least that is worth waiting for the disk, or the file system's bookkeeping.
	leastWorthACall = 256 << 10
	// discardBatch is how many bytes are freed at once. Each time stalls the file's reads and writes.
	discardBatch = 16 << 20
)

// NewFile returns an empty file, which the caller must close.
func (d *Disk) NewFile() *File { return &File{disk: d} }

// Append writes data and returns where. A full disk is 53100.
func (f *File) Append(data []byte) (offset int64, err error) {
	if offset, err = f.allot(int64(len(data))); err != nil {
		return 0, err
	}
	if direct, pages := f.directly(data, offset); direct != nil {
		if _, err := direct.WriteAt(pages, offset); err == nil {
			return offset, nil
		}
	}
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return 0, diskError(err)
	}
	return offset, nil
}

// roomFor returns the bytes that a write takes at an offset. Past cachedBytes that is whole pages.
func roomFor(size, offset int64) int64 {
	if end := offset + size; end > cachedBytes {
		return (end+pageSize-1)&^(pageSize-1) - offset
	}
	return size
}

func (f *File) allot(size int64) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		if f.file, err = f.disk.create(); err != nil {
			return 0, err
		}
	}
	offset, size = f.end, roomFor(size, f.end)
	if err := f.disk.reserve(size); err != nil {
		return 0, err
	}
	f.end, f.held = f.end+size, f.held+size
	if f.end > max(cachedBytes, f.length) {
		if f.length == 0 {
			f.direct.Store(reopenDirect(f.file))
		}
		// Direct writes that lengthen a file go one at a time. If this fails they are only slower.
		f.length = f.end + cachedBytes
		_ = f.file.Truncate(f.length)
	}
	return offset, nil
}

// directly returns the way past the kernel's cache and data's whole pages, if that is possible and pays.
// The caller falls back on the cache if it fails, since some file systems want more alignment.
func (f *File) directly(data []byte, offset int64) (*os.File, []byte) {
	size := roomFor(int64(len(data)), offset)
	if offset < cachedBytes || size < leastWorthACall || int64(cap(data)) < size || uintptr(unsafe.Pointer(&data[0]))%pageSize != 0 {
		return nil, nil
	}
	return f.direct.Load(), data[:size]
}

// ReadAt fills data from an offset that Append returned. It may overwrite data's spare capacity.
func (f *File) ReadAt(data []byte, offset int64) error {
	f.disk.read.Add(int64(len(data)))
	if direct, pages := f.directly(data, offset); direct != nil {
		if _, err := direct.ReadAt(pages, offset); err == nil {
			return nil
		}
	}
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return diskError(err)
	}
	return nil
}

// Discard says that some bytes will not be read again. Their room comes free soon after.
func (f *File) Discard(offset, size int64) {
	size = roomFor(size, offset)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.discarded, f.discardedBytes = append(f.discarded, span{offset, offset + size}), f.discardedBytes+size; f.discardedBytes < discardBatch {
		return
	}
	spans := f.discarded
	f.discarded, f.discardedBytes = nil, 0
	f.freeing.Go(func() { f.free(spans) })
}

// free punches neighbours out together, and leaves pieces that would cost the file system more than they are worth.
func (f *File) free(spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for len(spans) > 0 {
		run := spans[0]
		for spans = spans[1:]; len(spans) > 0 && spans[0].from == run.to; spans = spans[1:] {
			run.to = spans[0].to
		}
		if size := run.to - run.from; size >= leastWorthACall && punch(f.file, run.from, size) {
			f.mu.Lock()
			f.held -= size
			f.mu.Unlock()
			f.disk.used.Add(-size)
		}
	}
}

// Close frees the file.
func (f *File) Close() {
	f.freeing.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if direct := f.direct.Swap(nil); direct != nil {
		_ = direct.Close()
	}
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
		f.disk.used.Add(-f.held)
		f.file, f.held = nil, 0
	}
}
