// Package block writes a table's rows to the store and reads them back.
//
// A block is one row group of a Parquet file. A segment is an index of some of one
// write's blocks: their bounds, and where each column's chunk is and its checksum.
// Reading needs only the index, never a footer, and checks a chunk before decoding it.
// A small write has no files: its rows go inline, into the commit log. Chunks are dictionary- or
// delta-encoded, deleted rows are Roaring bitmaps, and distinct values are counted with HyperLogLog.
//
// An Encoder makes blocks, a Writer stores them and gives a Receipt for a
// transaction to commit, and a node's one Reader serves scans. The bytes are
// specified in docs/storage-format.md.
package block

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Field is a column as it is stored: by id, and with its type's OID.
type Field struct {
	ID  catalog.ColumnID `json:"id"`
	OID uint32           `json:"type"`
	// Modifier is empty, or the size and the scale.
	Modifier []int32 `json:"modifier,omitempty"`
	// Composite says that a user's type is one, or an array of one. It is of format 2.
	Composite bool `json:"composite,omitempty"`
	// Subtype is the OID of the bounds of a user's range or multirange, and Caseless marks citext. They are of format 2.
	Subtype  uint32 `json:"subtype,omitempty"`
	Caseless bool   `json:"caseless,omitempty"`
}

// FieldOf returns the stored form of a column.
func FieldOf(c catalog.Column) Field {
	f := Field{ID: c.ID, OID: c.Type.OID(), Composite: c.Type.Kind == types.KindRecord && c.Type.UserOID() != 0}
	f.Caseless = c.Type.Kind == types.KindCIText
	if c.Type.Kind == types.KindRange || c.Type.Kind == types.KindMultirange {
		f.Subtype = c.Type.Subtype().OID()
	}
	if mod := c.Type.Mod; mod.Set {
		f.Modifier = []int32{mod.Size, int32(mod.Scale)}
	}
	return f
}

// Type returns the field's type, which a newer version may know and this one not.
func (f Field) Type() (types.Type, error) {
	if f.Composite {
		t := types.CompositeOf(f.OID&^types.ArrayBit, "", nil)
		t.Array = f.OID&types.ArrayBit != 0
		return t, nil
	} else if f.Caseless || f.Subtype != 0 {
		return f.comparedByKey()
	} else if f.OID >= types.FirstUserOID {
		return types.Undescribed(f.OID), nil
	}
	t, known := types.ByOID(f.OID)
	if !known {
		return t, sqlerr.Unsupported("a stored column of the type with OID %d", f.OID)
	}
	if len(f.Modifier) == 2 {
		t.Mod = types.Modifier{Set: true, Size: f.Modifier[0], Scale: int16(f.Modifier[1])}
	}
	return t, nil
}

// comparedByKey returns a user's type whose values do not compare as their bytes, with just enough to compare them. A multirange does so as a range.
func (f Field) comparedByKey() (t types.Type, err error) {
	kind, described := types.KindCIText, types.Description{OID: f.OID &^ types.ArrayBit, Class: types.ClassBase}
	if f.Subtype != 0 {
		kind, described.Class = types.KindRange, types.ClassRange
		described.Base, err = Field{OID: f.Subtype}.Type()
	}
	t = types.Define(kind, described)
	t.Array = f.OID&types.ArrayBit != 0
	return t, err
}
