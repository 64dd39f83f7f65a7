package block

import (
	"context"
	"slices"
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
	// These go into the names of its objects.
	folder     string
	generation uint64
	// moves is nil unless the rows have been in the table before.
	moves *MovesWriter

	mu       sync.Mutex
	idle     []*file
	objects  []string
	files    int
	segments []*draft
}

// draft is a segment that is being written.
type draft struct {
	Written
	// blocks is dropped once the index is stored.
	blocks []placedBlock
}

// NewWriter returns a writer that has stored nothing yet, for a statement whose snapshot has the generation.
func NewWriter(ctx context.Context, store object.Store, table *catalog.Table, generation uint64) *Writer {
	w := &Writer{ctx: ctx, store: store, table: table, folder: DataFolder, generation: generation}
	if table.Name.Schema == catalog.TempSchema {
		w.folder = TempFolder
	}
	return w
}

// Add stores a block of a tablet. Positions count a write's blocks from 0, and may be added in any order.
func (w *Writer) Add(position int, tablet Tablet, b *Encoded) error {
	f, err := w.borrow(b)
	if err != nil {
		return err
	}
	start, err := f.add(b)
	if err != nil {
		f.out.Abort()
		return err
	}
	if ended := w.giveBack(f); ended != nil {
		err = ended.finish()
	}
	tablet.Blocks, tablet.Rows = 1, int64(b.rows)
	if d := w.note(position, tablet, b, f.path, start); err == nil && d != nil {
		err = w.storeIndex(d)
	}
	return err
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
	w.idle = append(w.idle, f)
	if len(w.idle) <= maxIdleFiles {
		return nil
	}
	f, w.idle = w.idle[0], w.idle[1:]
	return f
}

func (w *Writer) newObject(extension string) string {
	name := newName(w.folder, w.table.ID, w.generation, extension)
	w.objects = append(w.objects, name)
	return name
}

// note returns the block's segment if that is now full.
func (w *Writer) note(position int, tablet Tablet, b *Encoded, path string, start int64) *draft {
	placed := placedBlock{path: path, tablet: tablet, chunks: make([]placedChunk, len(b.chunks)), bytes: int64(len(b.data))}
	for i, c := range b.chunks {
		placed.chunks[i] = c.placed(start, c.appendBounds(nil))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	segment, within := position/w.table.BlocksPerSegment, position%w.table.BlocksPerSegment
	for len(w.segments) <= segment {
		w.segments = append(w.segments, &draft{Written: Written{Path: w.newObject("segment")}})
	}
	d := w.segments[segment]
	for len(d.blocks) <= within {
		d.blocks = append(d.blocks, placedBlock{})
	}
	d.blocks[within] = placed
	d.Blocks, d.Rows, d.Bytes = d.Blocks+1, d.Rows+tablet.Rows, d.Bytes+int64(len(b.data))
	if d.Blocks < w.table.BlocksPerSegment {
		return nil
	}
	return d
}

func (w *Writer) storeIndex(d *draft) error {
	places := map[tabletLabel]int{}
	for _, b := range d.blocks {
		label := tabletLabel{b.tablet.Slot, b.tablet.Bucket}
		if at, seen := places[label]; seen {
			d.Tablets[at].Blocks++
			d.Tablets[at].Rows += b.tablet.Rows
		} else {
			places[label], d.Tablets = len(d.Tablets), append(d.Tablets, b.tablet)
		}
	}
	d.Bounds = packBounds(w.table, d.blocks)
	sealed, err := envelope.Seal(envelope.Segment, newStoredIndex(w.table.Columns, d.blocks))
	d.blocks = nil
	if err != nil {
		return err
	}
	return w.store.Put(w.ctx, d.Path, sealed)
}

// Files returns how many Parquet files have been started.
func (w *Writer) Files() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.files
}

// Finish makes everything durable, once every Add has returned. The write's summary goes with its first segment.
func (w *Writer) Finish(summary Summary) (*Receipt, error) {
	for _, f := range w.idle {
		if err := f.finish(); err != nil {
			return nil, err
		}
	}
	w.idle = nil
	receipt := &Receipt{Table: w.table.ID}
	for _, d := range w.segments {
		if d.blocks != nil {
			if err := w.storeIndex(d); err != nil {
				return nil, err
			}
		}
		d.Summary, summary = summary, nil
		receipt.Segments = append(receipt.Segments, d.Written)
	}
	receipt.Objects = w.objects
	if w.moves != nil {
		return receipt, w.moves.finish(receipt)
	}
	return receipt, nil
}

// Abort removes what a failed write stored, once every Add has returned.
func (w *Writer) Abort() {
	for _, f := range w.idle {
		f.out.Abort()
	}
	Discard(w.store, w.objects)
	w.idle, w.objects = nil, nil
	if w.moves != nil {
		w.moves.files.Abort()
	}
}
