package block

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestSomeRowsComeBackAsAllDo(t *testing.T) {
	store := objecttest.NewStore(t)
	reader := newReader(store)
	for _, typ := range storedTypes {
		t.Run(typ.String(), rapid.MakeCheck(func(r *rapid.T) {
			table, want := tableOf(typ), drawRows(r, typ)
			index := must(reader.Index(t.Context(), segmentOf(write(t, store, table, batchOf(vector.FromValues(typ, want...))))))
			from := rapid.IntRange(0, len(want)-1).Draw(r, "from")
			to := rapid.IntRange(from+1, len(want)).Draw(r, "to")
			got := must(reader.ColumnRows(t.Context(), nil, index, 0, table.Columns[0], true, from, to))
			defer got.Release()
			if err := checkRows(&got.Packed, want, from, to); err != nil {
				r.Fatal(err)
			}
		}))
	}
}

// checkRows reads the rows [from, to) in both ways that a scan does.
func checkRows(got *vector.Packed, want []types.Value, from, to int) error {
	var slicer, picker vector.BatchPicker
	columns := []*vector.Packed{got}
	for _, read := range []*vector.Batch{slicer.SlicePacked(columns, from, to), picker.PickPacked(columns, vector.AllRows(to)[from:])} {
		v := read.Columns[0]
		for i, value := range want[from:to] {
			if !bytes.Equal(appendValue(nil, v.Type, v.Value(i)), appendValue(nil, v.Type, value)) {
				return sqlerr.Internal("row %d is %#v, want %#v", from+i, v.Value(i), value)
			}
		}
	}
	return nil
}

// meteredStore counts the bytes of ranged reads.
type meteredStore struct {
	object.Store
	read int
}

func (s *meteredStore) ReadAt(ctx context.Context, name string, dst []byte, offset int64) error {
	s.read += len(dst)
	return s.Store.ReadAt(ctx, name, dst, offset)
}

func TestRandomValuesAreReadByTheStripeAndChecked(t *testing.T) {
	const rows = 3000
	for typ, valueOf := range map[types.Type]func(hash uint64) types.Value{
		{Kind: types.KindUUID}: func(hash uint64) types.Value {
			return types.Value{Bytes: string(binary.LittleEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, hash), hash*hash))}
		},
		types.Float8: func(hash uint64) types.Value { return types.Value{Float: math.Float64frombits(hash >> 2)} },
		types.Interval: func(hash uint64) types.Value { // at 12 bytes, some lie across two stripes
			return types.Value{Span: types.Span{Months: int32(hash >> 33), Days: int32(hash * hash >> 33), Micros: 1000 * int64(uint32(hash))}}
		},
	} {
		store, table, want := &meteredStore{Store: objecttest.NewStore(t)}, tableOf(typ), make([]types.Value, rows)
		for i := range want {
			want[i] = valueOf(vector.HashInt(int64(i + 1)))
		}
		reader := newReader(store)
		index := must(reader.Index(t.Context(), segmentOf(write(t, store, table, batchOf(vector.FromValues(typ, want...))))))
		lookUp := func(row int) error {
			got, err := reader.ColumnRows(t.Context(), nil, index, 0, table.Columns[0], true, row, row+1)
			if err != nil {
				return err
			}
			defer got.Release()
			return checkRows(&got.Packed, want, row, row+1)
		}
		for row := range rows {
			store.read = 0
			if err := lookUp(row); err != nil {
				t.Fatalf("%s: %v", typ, err)
			} else if row > 0 && (store.read == 0 || store.read > 2*stripeBytes) {
				t.Fatalf("%s: row %d took %d bytes", typ, row, store.read)
			}
		}

		path, chunk := index.Blocks[0].Path, index.columns[1].chunks[0]
		file := must(store.Get(t.Context(), path))
		file[chunk.offset+chunk.size-1] ^= 1
		if err := store.Put(t.Context(), path, file); err != nil {
			t.Fatal(err)
		}
		if err := lookUp(rows - 1); !sqlerr.Is(err, sqlerr.DataCorrupted) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: a flipped bit gave %v", typ, err)
		}
	}
}
