package state

import "github.com/shoaldb/shoal/storage/block"

// Inline rows and delete bitmaps live in memory. Each is there twice once it has been read: as it is kept, and as scans take it.
const residentCopies = 2

// The limits on inline rows, in bytes as they are stored.
const (
	// maxInlineBlock is the size at which an inline block takes no more rows. Each version of one that is read is copied whole.
	maxInlineBlock = 32 << 10
	// InlineCap is for the whole store. Compaction keeps it under half of this, and above it writes go to files.
	InlineCap = 16 << 20
)

// Footprint is what rows keep in the memory of every node.
type Footprint struct {
	// Resident is about the bytes of inline rows, delete bitmaps and statistics.
	Resident int64
	// InlineBytes is the stored size of the inline rows. A snapshot's leaves out the tables where that is negligible.
	InlineBytes int64
}

// exchange counts one part in place of another.
func (f *Footprint) exchange(old, now Footprint) {
	f.Resident += now.Resident - old.Resident
	f.InlineBytes += now.InlineBytes - old.InlineBytes
}

// footprint allows h to be nil.
func (h *Segment) footprint() (f Footprint) {
	if h == nil {
		return f
	}
	if h.Inline != nil {
		f.InlineBytes = h.Bytes
	}
	f.Resident = residentCopies*f.InlineBytes + int64(len(h.Bounds))
	for _, d := range h.Deleted {
		f.Resident += residentCopies * int64(d.Rows.GetSizeInBytes())
	}
	return f
}

// footprint allows e to be nil.
func (e *Entry) footprint() (f Footprint) {
	if e == nil || e.Rows == nil {
		return f
	}
	f.Resident = e.Rows.Resident + e.Rows.summary.Size()
	if e.Rows.InlineBytes >= block.NegligibleInline {
		f.InlineBytes = e.Rows.InlineBytes
	}
	return f
}

// withInline returns f with so many more bytes of inline rows.
func (f Footprint) withInline(bytes int64) Footprint {
	return Footprint{f.Resident + residentCopies*bytes, f.InlineBytes + bytes}
}
