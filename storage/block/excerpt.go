package block

import (
	"context"
	"slices"

	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A look-up wants a few rows of a block. Values that do not compress, such as random UUIDs, are
// the dearest to cache, but each is at a known place in its file, so they are read by themselves.

const (
	// maxExcerpt is the most rows that are read without the rest of their chunk.
	maxExcerpt = 256
	// stripeBytes is how much of a chunk one checksum covers, and so the least that is read.
	stripeBytes = 4096
)

// stripes locates the values of a chunk that has them all at one width, uncompressed. It is
// made when the chunk has been read whole and checked, so its checksums stand in for the chunk's.
type stripes struct {
	// The values are bytes [start, end) of the file. width is 0 if the chunk is of another kind.
	start, end, width int64
	checksums         []uint64
}

// ColumnRows is FetchedColumn for a reader of only the rows [from, to). The result may lack the others.
func (r *Reader) ColumnRows(ctx context.Context, fetched *Fetch, index *Index, block int, column catalog.Column, cached bool, from, to int) (Pinned, error) {
	info := &index.Blocks[block]
	if column.ID == catalog.RowID.ID {
		return r.rowIDs(info, from, to)
	}
	// The disk cache has whole chunks, and is nearer than the store.
	if cached && to-from <= maxExcerpt && to-from < info.Rows && fetched == nil && r.disk == nil {
		if p, found, err := r.excerpt(ctx, index, info, column, from, to); found || err != nil {
			return p, err
		}
	}
	return r.FetchedColumn(ctx, fetched, index, block, column, cached)
}

// excerpt finds nothing if the column is in the cache, or has to be decoded whole.
func (r *Reader) excerpt(ctx context.Context, index *Index, info *Info, column catalog.Column, from, to int) (_ Pinned, found bool, _ error) {
	stored, key := index.columns[column.ID], columnKey{index.source, info.place, column.ID}
	if stored == nil || stored.inline != nil || stored.typ.Base().OID() != column.Type.Base().OID() {
		return Pinned{}, false, nil
	}
	chunk := &stored.chunks[info.place]
	wide := []format.Type{format.Float, format.Double, format.FixedLenByteArray}
	if chunk.nulls > 0 || !slices.Contains(wide, physicalType(column.Type, chunk.form)) || r.columns.Has(key) {
		return Pinned{}, false, nil
	}
	s, pin, err := r.stripes.Get(ctx, key, func(account *memory.Account) (stripes, error) {
		return findStripes(ctx, r.store, info, chunk, column, account)
	})
	defer pin.Release()
	if err != nil || s.width == 0 {
		return Pinned{}, false, err
	}
	p, err := r.unsharedFrom(from, func(account *memory.Account) (*vector.Vector, error) {
		values, intact, err := s.read(ctx, r.store, info.Path, from, to, account)
		if err != nil {
			return nil, explain(info.Path, err)
		} else if !intact {
			return nil, chunk.mismatch(info, column)
		}
		d := decoder{kept: account, scratch: account}
		v, err := d.decodePlain(values, column.Type, chunk.form, to-from)
		return v, chunk.undecodable(info, column, err)
	})
	return p, true, err
}

func findStripes(ctx context.Context, store rangeReader, info *Info, c *placedChunk, column catalog.Column, account *memory.Account) (stripes, error) {
	scratch := account.Child("a block being decoded", 0)
	defer scratch.Close()
	data, err := c.read(ctx, store, info, column, scratch)
	if err != nil {
		return stripes{}, err
	}
	d := decoder{scratch: scratch, in: cursor{rest: data}}
	header, body := d.readPage()
	plain := header.Type == format.DataPage && header.DataPageHeader.V.Encoding == format.Plain && header.UncompressedPageSize == header.CompressedPageSize
	alone := len(d.in.rest) == 0 // display scales may follow the page
	d.in.rest = body
	d.in.take(uint64(d.in.uint32())) // the definition levels
	values := d.in.rest
	if d.in.err != nil || !plain || !alone || len(values)%info.Rows != 0 {
		return stripes{}, nil
	}
	s := stripes{end: c.offset + c.size, width: int64(len(values) / info.Rows)}
	s.start, s.checksums = s.end-int64(len(values)), memory.Make[uint64](account, (len(values)+stripeBytes-1)/stripeBytes)[:0]
	for stripe := range slices.Chunk(values, stripeBytes) {
		s.checksums = append(s.checksums, xxh3.Hash(stripe))
	}
	return s, nil
}

// read returns the values of the rows [from, to) as they are stored, and whether they are still as they were.
func (s *stripes) read(ctx context.Context, store rangeReader, path string, from, to int, account *memory.Account) (values []byte, intact bool, _ error) {
	first, past := int64(from)*s.width, int64(to)*s.width
	stripe := first / stripeBytes
	begin := stripe * stripeBytes
	end := min((past+stripeBytes-1)/stripeBytes*stripeBytes, s.end-s.start)
	data := memory.Make[byte](account, int(end-begin))
	if err := store.ReadAt(ctx, path, data, s.start+begin); err != nil {
		return nil, false, err
	}
	for part := range slices.Chunk(data, stripeBytes) {
		if xxh3.Hash(part) != s.checksums[stripe] {
			return nil, false, nil
		}
		stripe++
	}
	return data[first-begin : past-begin], true, nil
}
