package block

import (
	"context"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// keyRun is a block's rows in the order of the hashes of a key, so that a look-up need read no block that lacks its value.
//
// It is made from the key's columns when it is first wanted, and then cached. So a load pays
// nothing for it, and it serves a key that was declared after the block was written.
type keyRun struct {
	// The top bits of a hash choose a bucket, whose entries are from its start to the next one's.
	starts []uint32
	// An entry is a row's place in its low rowBits, and above those the same bits of its hash.
	entries             []uint32
	bucketBits, rowBits int
}

// rowsPerBucket trades memory against the rows that are taken for a value that they lack: one in 4,000 full blocks.
const rowsPerBucket = 8

// runKey names a keyRun.
type runKey struct {
	source  xxh3.Uint128
	place   int32
	columns uint64
}

// MixHash returns the hash of a key's columns so far and one more, given that one's from a vector.Hasher. It starts from 0.
func MixHash(before, column uint64) uint64 { return vector.HashInt(int64(before + column)) }

func newKeyRun(hashes []uint64, account *memory.Account) *keyRun {
	r := &keyRun{bucketBits: bits.Len(uint(len(hashes) / rowsPerBucket)), rowBits: bits.Len(uint(len(hashes)))}
	r.starts, r.entries = memory.Zeroed[uint32](account, 1<<r.bucketBits+1), memory.Make[uint32](account, len(hashes))
	for _, hash := range hashes {
		r.starts[r.bucketOf(hash)]++
	}
	for i := 1; i < len(r.starts); i++ {
		r.starts[i] += r.starts[i-1]
	}
	for row, hash := range hashes {
		end := &r.starts[r.bucketOf(hash)]
		*end--
		r.entries[*end] = uint32(hash)>>r.rowBits<<r.rowBits | uint32(row)
	}
	return r
}

func (r *keyRun) bucketOf(hash uint64) uint64 { return hash >> (64 - r.bucketBits) }

// span returns rows [from, to), outside which none has one of some hashes.
func (r *keyRun) span(hashes []uint64) (from, to int) {
	from = len(r.entries)
	for _, hash := range hashes {
		bucket := r.bucketOf(hash)
		for _, entry := range r.entries[r.starts[bucket]:r.starts[bucket+1]] {
			if (entry^uint32(hash))>>r.rowBits == 0 {
				row := int(entry & (1<<r.rowBits - 1))
				from, to = min(from, row), max(to, row+1)
			}
		}
	}
	return min(from, to), to
}

// HasRoomForRuns reports whether the cache can keep the runs of so many rows. Making them anew for each look-up would cost more than a scan.
func (r *Reader) HasRoomForRuns(rows int) bool {
	const bytesPerRow, cacheShare = 5, 2
	return int64(rows)*bytesPerRow <= r.cache.Limit()/cacheShare
}

func runKeyOf(index *Index, block int, key []catalog.Column) runKey {
	name := runKey{source: index.source, place: index.Blocks[block].place}
	for _, column := range key {
		name.columns = MixHash(name.columns, uint64(column.ID))
	}
	return name
}

// HasRun reports whether Locate would have nothing to read.
func (r *Reader) HasRun(index *Index, block int, key []catalog.Column) bool {
	return r.runs.Has(runKeyOf(index, block, key))
}

// Locate returns rows [from, to) of index.Blocks[block], outside which no value of a key has one of some hashes from MixHash.
func (r *Reader) Locate(ctx context.Context, index *Index, block int, key []catalog.Column, hashes []uint64) (from, to int, _ error) {
	info := &index.Blocks[block]
	if info.Path == "" || slices.ContainsFunc(key, func(c catalog.Column) bool { return index.columns[c.ID] == nil }) {
		return 0, info.Rows, nil
	}
	run, pin, err := r.runs.Get(ctx, runKeyOf(index, block, key), func(account *memory.Account) (*keyRun, error) {
		all := memory.Zeroed[uint64](account, info.Rows)
		defer memory.Free(account, all)
		for _, column := range key {
			if err := r.mixColumn(ctx, index, block, column, all); err != nil {
				return nil, err
			}
		}
		return newKeyRun(all, account), nil
	})
	if err != nil {
		return 0, 0, err
	}
	defer pin.Release()
	from, to = run.span(hashes)
	return from, to, nil
}

// mixColumn leaves a column out of the cache unless it is there, or making a table's runs would evict the first of them.
func (r *Reader) mixColumn(ctx context.Context, index *Index, block int, column catalog.Column, hashes []uint64) error {
	values, err := r.Column(ctx, index, block, column, r.columns.Has(columnKey{index.source, index.Blocks[block].place, column.ID}))
	if err != nil {
		return err
	}
	defer values.Release()
	var hasher vector.Hasher
	var picker vector.BatchPicker
	for from := 0; from < len(hashes); from += vector.BatchSize {
		part := picker.SlicePacked([]*vector.Packed{&values.Packed}, from, min(from+vector.BatchSize, len(hashes)))
		for i, hash := range hasher.Hash(part.Columns, part.Len) {
			hashes[from+i] = MixHash(hashes[from+i], hash)
		}
	}
	return nil
}
