package temp

import (
	"sync"
	"time"
)

// File is an append-only file that is made at the first write. It is safe for concurrent use.
//
// It is kept in several backing files, because dropping one that has been read through is far cheaper than punching holes in it.
type File struct {
	disk *Disk

	mu           sync.Mutex
	backingFiles []*backingFile
	freeing      sync.WaitGroup
}

const (
	// An offset is a backing file's number above so many bits, and a place in that file.
	placeBits = 40
	// punchDelay is how long discarded bytes wait for the rest of their backing file to follow.
	punchDelay = time.Second
)

// NewFile returns an empty file, which the caller must close.
func (d *Disk) NewFile() *File { return &File{disk: d} }

// Append writes data and returns where, which need not follow on from the last. A full disk is 53100.
func (f *File) Append(data []byte) (offset int64, err error) {
	p, offset, err := f.allot(len(data))
	if err != nil {
		return 0, err
	}
	return offset, p.writeAt(data, placeOf(offset))
}

func placeOf(offset int64) int64 { return offset & (1<<placeBits - 1) }

func (f *File) allot(bytes int) (p *backingFile, offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.backingFiles) == 0 || f.backingFiles[len(f.backingFiles)-1].end >= f.disk.backingFileSize {
		// The kernel's cache absorbs the first backing file. Beyond it, rows are unlikely to be read
		// before they reach the disk, and copying them through the cache takes as long as the query.
		if p, err = f.disk.newBackingFile(len(f.backingFiles) > 0); err != nil {
			return nil, 0, err
		}
		f.backingFiles = append(f.backingFiles, p)
	}
	number := len(f.backingFiles) - 1
	p = f.backingFiles[number]
	size := p.roomFor(bytes)
	if err := f.disk.reserve(size); err != nil {
		return nil, 0, err
	}
	offset, p.end, p.live = int64(number)<<placeBits|p.end, p.end+size, p.live+size
	p.held.Add(size)
	return p, offset, nil
}

// ReadAt fills data from within what one Append wrote. It may overwrite data's spare capacity.
func (f *File) ReadAt(data []byte, offset int64) error {
	f.mu.Lock()
	p := f.backingFiles[offset>>placeBits]
	f.mu.Unlock()
	f.disk.read.Add(int64(len(data)))
	return p.readAt(data, placeOf(offset))
}

// Discard says that what one Append wrote will not be read again. Its room is freed in the background.
func (f *File) Discard(offset int64, bytes int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.backingFiles == nil {
		return
	}
	p := f.backingFiles[offset>>placeBits]
	if len(p.discarded) == 0 {
		p.discardedSince = time.Now()
	}
	place, size := placeOf(offset), p.roomFor(bytes)
	p.discarded, p.live = append(p.discarded, span{place, place + size}), p.live-size
	if spans := p.discarded; p.live == 0 && p.end >= f.disk.backingFileSize {
		f.freeing.Go(p.close)
	} else if time.Since(p.discardedSince) > punchDelay {
		p.discarded = nil
		f.freeing.Go(func() { p.punch(spans) })
	}
}

// Close frees the file.
func (f *File) Close() {
	f.freeing.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.backingFiles {
		p.close()
	}
	f.backingFiles = nil
}
