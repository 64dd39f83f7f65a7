package block

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// A delete file takes the place of bitmaps that are too large to keep in every node's memory. It is a segment
// of one column, with a block for each bitmap, so it is checked, cached and cleaned up as any other is.
var deletedMark = catalog.Column{ID: 1, Name: "deleted", Type: types.Bool}

// WriteDeleteFile stores so many blocks of marks, which it asks for one at a time. The receipt has one segment.
func WriteDeleteFile(ctx context.Context, store object.Store, of catalog.ID, generation uint64, blocks int, marks func(block int) ([]bool, error), account *memory.Account) (_ *Receipt, err error) {
	table := &catalog.Table{Header: catalog.Header{ID: of, Columns: []catalog.Column{deletedMark}}, BlocksPerSegment: blocks}
	w, encoder := NewWriter(ctx, store, table, generation), NewEncoder(table, account)
	w.folder = DeletesFolder
	defer func() {
		if err != nil {
			w.Abort()
		}
	}()
	for position := range blocks {
		marked, err := marks(position)
		if err != nil {
			return nil, err
		}
		encoded, err := encoder.Encode(&vector.Batch{Len: len(marked), Columns: []*vector.Vector{vector.Of(types.Bool, marked)}})
		if err == nil {
			err = w.Add(position, Tablet{}, encoded)
		}
		if err != nil {
			return nil, err
		}
	}
	return w.Finish(nil)
}

func checkDeleteFile(index *Index, filed catalog.Filed) error {
	if index.columns[deletedMark.ID] == nil || int(filed.Block) >= len(index.Blocks) {
		return envelope.Damaged(filed.Path, "It lacks block %d of deleted rows.", filed.Block)
	}
	return nil
}

// markFiled sets the marks of the rows, from some place in their block on, that a delete file has.
func (r *Reader) markFiled(ctx context.Context, filed catalog.Filed, from int, marks []bool) error {
	index, err := r.writtenIndex(ctx, indexKey{source: xxh3.HashString128(filed.Path)}, &catalog.Segment{Path: filed.Path})
	if err == nil {
		err = checkDeleteFile(index, filed)
	}
	if err != nil {
		return err
	}
	pinned, err := r.Column(ctx, index, int(filed.Block), deletedMark, true)
	if err != nil {
		return err
	}
	defer pinned.Release()
	copy(marks, vector.Values[bool](pinned.Whole())[from:])
	return nil
}

// AnyFiled reports whether a delete file has any of some rows of a block.
func AnyFiled(ctx context.Context, store object.Store, filed catalog.Filed, rows Bitmap, account *memory.Account) (found bool, _ error) {
	index, err := readIndex(ctx, store, filed.Path)
	if err == nil {
		err = checkDeleteFile(index, filed)
	}
	if err != nil {
		return false, err
	}
	scratch := account.Child("a block of deleted rows", 0)
	defer scratch.Close()
	column, err := loadChunk(ctx, store, &index.Blocks[filed.Block], &index.columns[deletedMark.ID].chunks[filed.Block], deletedMark, scratch)
	if err != nil {
		return false, err
	}
	marks := vector.Values[bool](column)
	rows.Iterate(func(row uint32) bool {
		found = marks[row]
		return !found
	})
	return found, nil
}
