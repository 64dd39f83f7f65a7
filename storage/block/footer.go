package block

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// Mirrors reports whether another program that reads a file finds just so many rows, and these columns by these names.
func Mirrors(ctx context.Context, store object.Store, file object.Info, rows int64, columns []catalog.Column) (bool, error) {
	var tail [4 + len(parquetMagic)]byte
	end := max(file.Size-int64(len(tail)), 0)
	if err := store.ReadAt(ctx, file.Name, tail[:], end); err != nil {
		return false, explain(file.Name, err)
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != parquetMagic || size > end {
		return false, envelope.Damaged(file.Name, "It does not end as a Parquet file does.")
	}
	encoded, footer := make([]byte, size), format.FileMetaData{}
	if err := store.ReadAt(ctx, file.Name, encoded, end-size); err != nil {
		return false, explain(file.Name, err)
	}
	if err := thrift.Unmarshal(&compactThrift, encoded, &footer); err != nil || len(footer.Schema) == 0 {
		return false, envelope.Damaged(file.Name, "Its footer is malformed.")
	}
	same := func(e format.SchemaElement, c catalog.Column) bool {
		return e.FieldID == int32(c.ID) && e.Name == c.Name
	}
	withoutParts := slices.DeleteFunc(footer.Schema[1:], func(e format.SchemaElement) bool { return e.FieldID == 0 })
	return footer.NumRows == rows && slices.EqualFunc(withoutParts, columns, same), nil
}
