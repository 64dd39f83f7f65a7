package block

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/diskcache"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// Reader reads blocks for all of a node's scans. It is safe for concurrent use.
// A file that is damaged or missing gives XX001, with its name.
type Reader struct {
	store   object.Store
	indexes *cache.Map[indexKey, *Index]
	columns *cache.Map[columnKey, vector.Packed]
	runs    *cache.Map[runKey, *keyRun]
	stripes *cache.Map[columnKey, stripes]
	derived *cache.Map[derivedKey, *Derived]
	samples samples
	cache   *cache.Cache
	disk    *diskcache.Cache

	inline  recentInline
	distant atomic.Bool
	// fetching has a place for each request that reads ahead.
	fetching chan struct{}
}

// indexKey names a segment's index as a snapshot has it, or with only its source, as it was written.
type indexKey struct {
	source, tablets, gone xxh3.Uint128
	firstBlock            int64
}

type columnKey struct {
	source xxh3.Uint128
	place  int32
	column catalog.ColumnID
}

// NewReader returns a reader that keeps what it decodes in c.
func NewReader(store object.Store, c *cache.Cache) *Reader {
	r := &Reader{indexes: cache.NewMap[indexKey, *Index](c), columns: cache.NewMap[columnKey, vector.Packed](c)}
	r.runs, r.derived, r.cache = cache.NewMap[runKey, *keyRun](c), cache.NewMap[derivedKey, *Derived](c), c
	r.stripes, r.samples = cache.NewMap[columnKey, stripes](c), newSamples(c)
	r.store, r.fetching = timedStore{store, r}, make(chan struct{}, parallelFetches)
	return r
}

func sourceOf(segment *catalog.Segment) xxh3.Uint128 {
	if segment.Path == "" {
		return xxh3.Hash128(segment.Inline)
	}
	return xxh3.HashString128(segment.Path)
}

// Index returns the index of a segment. It lists the blocks of the segment's Tablets, and no others.
func (r *Reader) Index(ctx context.Context, segment *catalog.Segment) (*Index, error) {
	source := sourceOf(segment)
	key := indexKey{source, xxh3.Hash128(recast[byte](segment.Tablets)), xxh3.Hash128(recast[byte](segment.Gone)), segment.FirstBlock}
	return r.cachedIndex(ctx, key, func() (*Index, error) {
		written, err := r.writtenIndex(ctx, key, segment)
		if err != nil {
			return nil, err
		}
		index := written.selected(segment)
		if len(index.Blocks) != segment.Blocks {
			return nil, envelope.Damaged(segment.Path, "It lists %d blocks, and the log says %d.", len(index.Blocks), segment.Blocks)
		}
		return index, nil
	})
}

func (r *Reader) cachedIndex(ctx context.Context, key indexKey, load func() (*Index, error)) (*Index, error) {
	index, pin, err := r.indexes.Get(ctx, key, func(account *memory.Account) (*Index, error) {
		index, err := load()
		if err == nil {
			account.Charge(index.size())
		}
		return index, err
	})
	pin.Release()
	return index, err
}

func (r *Reader) writtenIndex(ctx context.Context, key indexKey, segment *catalog.Segment) (*Index, error) {
	if segment.Path == "" {
		return r.inlineIndex(key, segment)
	}
	return r.cachedIndex(ctx, indexKey{source: key.source}, func() (*Index, error) { return r.readIndex(ctx, segment.Path) })
}

// Files returns the Parquet files that a segment was written to, whether or not they are all still there.
func (r *Reader) Files(ctx context.Context, path string) (files []string, err error) {
	index, err := r.writtenIndex(ctx, indexKey{source: xxh3.HashString128(path)}, &catalog.Segment{Path: path})
	if err != nil {
		return nil, err
	}
	for _, b := range index.Blocks {
		files = append(files, b.Path)
	}
	return slices.Compact(files), nil
}

func readIndex(ctx context.Context, store object.Store, path string) (*Index, error) {
	sealed, err := store.Get(ctx, path)
	if err != nil {
		return nil, explain(path, err)
	}
	return openIndex(path, sealed)
}

func openIndex(path string, sealed []byte) (*Index, error) {
	stored, err := envelope.Open[storedIndex](envelope.Segment, path, sealed)
	if err != nil {
		return nil, err
	}
	index := &Index{source: xxh3.HashString128(path), columns: map[catalog.ColumnID]*indexedColumn{}}
	return index, explain(path, index.addStored(stored))
}

// explain turns the errors that mean a file is not as it was written into XX001.
func explain(path string, err error) error {
	switch {
	case errors.Is(err, object.ErrNotFound):
		return envelope.Missing(path)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return envelope.Damaged(path, "It is too short.")
	case errors.Is(err, errMalformed):
		return envelope.Damaged(path, "Its contents are malformed.")
	default:
		return err
	}
}

// Pinned is a decoded column. It is shared, and must not be touched after Release.
type Pinned struct {
	vector.Packed
	cache.Pin
}

// Column returns the whole of one column of index.Blocks[block]. Unless cached, it is read and decoded anew.
func (r *Reader) Column(ctx context.Context, index *Index, block int, column catalog.Column, cached bool) (Pinned, error) {
	return r.FetchedColumn(ctx, nil, index, block, column, cached)
}

// FetchedColumn is Column for a block whose Fetch, which may be nil, has been waited for.
func (r *Reader) FetchedColumn(ctx context.Context, fetched *Fetch, index *Index, block int, column catalog.Column, cached bool) (p Pinned, err error) {
	stored, info := index.columns[column.ID], &index.Blocks[block]
	switch {
	case column.ID == catalog.RowID.ID:
		return r.rowIDs(info, 0, info.Rows)
	case stored == nil:
		return r.unshared(func(account *memory.Account) (*vector.Vector, error) { return filled(column, info.Rows, account), nil })
	case stored.typ.Base().OID() != column.Type.Base().OID():
		return p, sqlerr.Internal("column %q is stored as %s and read as %s", column.Name, stored.typ, column.Type)
	case stored.inline != nil:
		return Pinned{Packed: vector.AsPacked(stored.inline)}, nil
	}
	load := func(account *memory.Account) (*vector.Vector, error) {
		if stored.isShredded(info.place) {
			return r.partsOf(fetched, info, stored, column, cached).documents(ctx, account)
		}
		chunk := &stored.chunks[info.place]
		return loadChunk(ctx, r.sourceFor(chunk, fetched, cached), info, chunk, column, account)
	}
	if !cached {
		return r.unshared(load)
	}
	p.Packed, p.Pin, err = r.columns.Get(ctx, columnKey{index.source, info.place, column.ID}, func(account *memory.Account) (vector.Packed, error) {
		v, err := load(account)
		if err != nil {
			return vector.Packed{}, err
		}
		return vector.Pack(v, account), nil
	})
	return p, err
}

// unshared returns a column that is freed when it is released, and so is not worth packing.
func (r *Reader) unshared(load cache.Loader[*vector.Vector]) (Pinned, error) {
	return r.unsharedFrom(0, load)
}

// unsharedFrom is unshared for a column that lacks the rows before first.
func (r *Reader) unsharedFrom(first int, load cache.Loader[*vector.Vector]) (Pinned, error) {
	v, pin, err := cache.Bypass(r.cache, load)
	if err != nil {
		return Pinned{}, err
	}
	return Pinned{vector.AsPackedFrom(first, v), pin}, nil
}

// sourceFor returns the nearest place that has a chunk.
func (r *Reader) sourceFor(chunk *placedChunk, fetched *Fetch, cached bool) rangeReader {
	source := rangeReader(r.store)
	if fetched != nil {
		source = fetched
	}
	if disk := r.diskFor(cached); disk != nil && !fetched.has(chunk) {
		return chunkThroughDisk{disk, chunk, source}
	}
	return source
}

func (r *Reader) rowIDs(info *Info, from, to int) (Pinned, error) {
	return r.unsharedFrom(from, func(account *memory.Account) (*vector.Vector, error) {
		ids := memory.Make[int64](account, to-from)
		for i := range ids {
			ids[i] = info.Number<<catalog.RowIDShift | int64(from+i)
		}
		return vector.Of(catalog.RowID.Type, ids), nil
	})
}

func loadChunk(ctx context.Context, store rangeReader, info *Info, c *placedChunk, column catalog.Column, account *memory.Account) (*vector.Vector, error) {
	return (&decoder{kept: account}).load(ctx, store, info, c, column)
}

func (d *decoder) load(ctx context.Context, store rangeReader, info *Info, c *placedChunk, column catalog.Column) (*vector.Vector, error) {
	d.scratch = d.kept.Child("a block being decoded", 0)
	defer d.scratch.Close()
	data, err := c.read(ctx, store, info, column, d.scratch)
	if err != nil {
		return nil, err
	}
	v, err := d.decode(data, column.Type, c.form, info.Rows)
	return v, c.undecodable(info, column, err)
}

// read returns the chunk as it is stored, if its checksum matches.
func (c *placedChunk) read(ctx context.Context, store rangeReader, info *Info, column catalog.Column, account *memory.Account) ([]byte, error) {
	data := memory.Make[byte](account, int(c.size))
	if err := store.ReadAt(ctx, info.Path, data, c.offset); err != nil {
		return nil, explain(info.Path, err)
	}
	if xxh3.Hash(data) != c.checksum {
		return nil, c.mismatch(info, column)
	}
	return data, nil
}

func (c *placedChunk) mismatch(info *Info, column catalog.Column) error {
	return envelope.Damaged(info.Path, "The checksum of column %q at offset %d does not match.", column.Name, c.offset)
}

// undecodable explains a decoder's error, which may be nil.
func (c *placedChunk) undecodable(info *Info, column catalog.Column, err error) error {
	if err == nil {
		return nil
	}
	return envelope.Damaged(info.Path, "Column %q at offset %d cannot be decoded: %s.", column.Name, c.offset, err)
}
