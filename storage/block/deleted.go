package block

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Bitmap is a set of places in a block. As JSON it is Roaring's portable form. One that has been shared is not changed.
type Bitmap struct{ *roaring.Bitmap }

// MarshalText implements encoding.TextMarshaler.
func (b Bitmap) MarshalText() ([]byte, error) {
	text, err := b.ToBase64()
	return []byte(text), err
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bitmap) UnmarshalText(text []byte) error {
	b.Bitmap = roaring.New()
	_, err := b.FromBase64(string(text))
	return err
}

// Removal is rows that a write deletes from the block that has the number.
type Removal struct {
	Block int64  `json:"block"`
	Rows  Bitmap `json:"rows"`
}

// MarkDeleted returns, in scratch, a mark for each of a block's rows in [from, to), set if it has been deleted.
func (r *Reader) MarkDeleted(ctx context.Context, deleted *catalog.Deleted, from, to int, scratch []bool) ([]bool, error) {
	rows := roaring.New()
	if _, err := rows.FromBuffer(deleted.Rows); err != nil {
		return nil, err
	}
	marks, each := vector.Sized(scratch, to-from), rows.Iterator()
	if deleted.Filed.Path == "" {
		clear(marks)
	} else if err := r.markFiled(ctx, deleted.Filed, from, marks); err != nil {
		return nil, err
	}
	for each.AdvanceIfNeeded(uint32(from)); each.HasNext() && int(each.PeekNext()) < to; {
		marks[int(each.Next())-from] = true
	}
	return marks, nil
}
