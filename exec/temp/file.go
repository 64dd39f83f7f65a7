package temp

import (
	"cmp"
	"os"
	"slices"
	"sync"
)

// File is an append-only file that is made at the first write. It is safe for concurrent use.
type File struct {
	disk *Disk
	mu   sync.Mutex
	file *os.File
	end  int64
	held int64

	discarded      []span
	discardedBytes int64
	freeing        sync.WaitGroup
}

type span struct{ from, to int64 }

// discardBatch is how many bytes are freed at once. Each time stalls the file's reads and writes.
const discardBatch = 16 << 20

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

// Discard says that some bytes will not be read again. Their room comes free soon after.
func (f *File) Discard(offset, size int64) {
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
	const leastWorthFreeing = 256 << 10
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for len(spans) > 0 {
		run := spans[0]
		for spans = spans[1:]; len(spans) > 0 && spans[0].from == run.to; spans = spans[1:] {
			run.to = spans[0].to
		}
		if size := run.to - run.from; size >= leastWorthFreeing && punch(f.file, run.from, size) {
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
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
		f.disk.used.Add(-f.held)
		f.file, f.held = nil, 0
	}
}
