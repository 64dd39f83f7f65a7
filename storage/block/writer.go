package block

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// maxIdleFiles bounds the files that stay open in case a block of their forms comes.
const maxIdleFiles = 16

// Writer stores the blocks of one write. Add may be called concurrently: a caller
// borrows an open file, so there are only as many as are written to at once.
type Writer struct {
	ctx   context.Context
	store object.Store
	table *catalog.Table

	mu       sync.Mutex
	idle     []*file
	objects  []string
	files    int
	segments []*draft
}

// draft is a segment that is being written.
type draft struct {
	blocks  []placedBlock
	summary Summary
}

// NewWriter returns a writer that has stored nothing yet.
func NewWriter(ctx context.Context, store object.Store, table *catalog.Table) *Writer {
	return &Writer{ctx: ctx, store: store, table: table}
}

// Add stores a block. Positions count a write's blocks from 0, and may be added in any order.
func (w *Writer) Add(position int, b *Encoded) error {
	f, err := w.borrow(b)
	if err != nil {
		return err
	}
	start, err := f.add(b)
	if err != nil {
		f.out.Abort()
		return err
	}
	w.note(position, b, f.path, start)
	if ended := w.giveBack(f); ended != nil {
		return ended.finish()
	}
	return nil
}

func (w *Writer) borrow(b *Encoded) (*file, error) {
	w.mu.Lock()
	if i := slices.IndexFunc(w.idle, func(f *file) bool { return f.accepts(b) }); i >= 0 {
		defer w.mu.Unlock()
		f := w.idle[i]
		w.idle = slices.Delete(w.idle, i, i+1)
		return f, nil
	}
	w.files++
	path := w.newObject("parquet")
	w.mu.Unlock()
	return createFile(w.ctx, w.store, path, b)
}

// giveBack returns a file that the caller must finish, or nil.
func (w *Writer) giveBack(f *file) *file {
	if f.full() {
		return f
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.idle = append(w.idle, f); len(w.idle) <= maxIdleFiles {
		return nil
	}
	f, w.idle = w.idle[0], w.idle[1:]
	return f
}

func (w *Writer) newObject(extension string) string {
	name := fmt.Sprintf("data/%d/%s.%s", w.table.ID, strings.ToLower(rand.Text()), extension)
	w.objects = append(w.objects, name)
	return name
}

func (w *Writer) note(position int, b *Encoded, path string, start int64) {
	placed, summary := placedBlock{path: path, rows: b.rows}, make(Summary, len(b.chunks))
	for i, c := range b.chunks {
		summary[i] = c.summary()
		placed.chunks = append(placed.chunks, placedChunk{
			offset: start + int64(c.start), size: int64(c.end - c.start), nulls: int64(c.rows - c.values),
			checksum: c.checksum, form: c.form, bounds: summary[i].Range,
		})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	segment, within := position/w.table.BlocksPerSegment, position%w.table.BlocksPerSegment
	for len(w.segments) <= segment {
		w.segments = append(w.segments, &draft{})
	}
	d := w.segments[segment]
	for len(d.blocks) <= within {
		d.blocks = append(d.blocks, placedBlock{})
	}
	d.blocks[within], d.summary = placed, d.summary.Merge(summary)
}

// Files returns how many Parquet files have been started.
func (w *Writer) Files() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.files
}

// Finish makes everything durable, once every Add has returned.
func (w *Writer) Finish() (*Receipt, error) {
	for _, f := range w.idle {
		if err := f.finish(); err != nil {
			return nil, err
		}
	}
	w.idle = nil
	receipt := &Receipt{Table: w.table.ID}
	for _, d := range w.segments {
		written := Written{Blocks: len(d.blocks), Path: w.newObject("segment"), Summary: d.summary}
		for _, b := range d.blocks {
			written.Rows += int64(b.rows)
			for _, c := range b.chunks {
				written.Bytes += c.size
			}
		}
		sealed, err := envelope.Seal(envelope.Segment, newStoredIndex(w.table.Columns, d.blocks))
		if err == nil {
			err = w.store.Put(w.ctx, written.Path, sealed)
		}
		if err != nil {
			return nil, err
		}
		receipt.Segments = append(receipt.Segments, written)
	}
	receipt.Objects = w.objects
	return receipt, nil
}

// Abort removes what a failed write stored, once every Add has returned.
func (w *Writer) Abort() {
	for _, f := range w.idle {
		f.out.Abort()
	}
	Discard(w.store, w.objects)
	w.idle, w.objects = nil, nil
}
