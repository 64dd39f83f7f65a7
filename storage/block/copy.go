package block

import (
	"context"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// parallelCopies is small because a file is copied through memory.
const parallelCopies = 2

// Copy copies the indexes of segments, and the files that have their blocks and deleted rows, to another store. It checks every
// chunk on the way, so damage is reported and not passed on. progress is told bytes, by one goroutine at a time.
func Copy(ctx context.Context, from, to object.Store, segments []*catalog.Segment, progress func(done, total int64)) error {
	chunks := map[string][]placedChunk{}
	for _, segment := range segments {
		err := listChunks(ctx, from, segment.Path, func(written *Index) *Index { return written.selected(segment) }, chunks)
		for _, path := range segment.DeleteFiles() {
			if err == nil && chunks[path] == nil {
				err = listChunks(ctx, from, path, func(written *Index) *Index { return written }, chunks)
			}
		}
		if err != nil {
			return err
		}
	}
	sizes, done, total := map[string]int64{}, int64(0), int64(0)
	for _, folder := range []string{DataFolder, DeletesFolder} {
		listed, err := from.List(ctx, folder, "")
		if err != nil {
			return err
		}
		for _, o := range listed {
			sizes[o.Name] = o.Size
		}
	}
	for name := range chunks {
		total += sizes[name]
	}
	var reporting sync.Mutex
	copies, ctx := errgroup.WithContext(ctx)
	copies.SetLimit(parallelCopies)
	for name, within := range chunks {
		copies.Go(func() error {
			if err := copyObject(ctx, from, to, name, sizes[name], within); err != nil {
				return err
			}
			reporting.Lock()
			defer reporting.Unlock()
			done += sizes[name]
			progress(done, total)
			return nil
		})
	}
	return copies.Wait()
}

// listChunks adds to chunks the objects that have the wanted blocks of a segment. The index itself counts as one chunk.
func listChunks(ctx context.Context, store object.Store, path string, wanted func(*Index) *Index, chunks map[string][]placedChunk) error {
	sealed, err := store.Get(ctx, path)
	if err != nil {
		return explain(path, err)
	}
	index, err := openIndex(path, sealed)
	if err != nil {
		return err
	}
	chunks[path] = []placedChunk{{size: int64(len(sealed)), checksum: xxh3.Hash(sealed)}}
	for _, b := range wanted(index).Blocks {
		within := chunks[b.Path]
		for _, column := range index.columns {
			for _, chunk := range column.chunksFor(b.place, shred.Path{}) {
				within = append(within, *chunk)
			}
		}
		chunks[b.Path] = within
	}
	return nil
}

func copyObject(ctx context.Context, from, to object.Store, name string, size int64, chunks []placedChunk) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if size == 0 {
		return envelope.Missing(name)
	}
	data := make([]byte, size)
	if err := from.ReadAt(ctx, name, data, 0); err != nil {
		return explain(name, err)
	}
	for _, c := range chunks {
		if c.offset+c.size > size || xxh3.Hash(data[c.offset:][:c.size]) != c.checksum {
			return envelope.Damaged(name, "The checksum of the chunk at offset %d does not match.", c.offset)
		}
	}
	// An earlier copy that was interrupted may have got this far.
	if err := to.Delete(ctx, name); err != nil {
		return err
	}
	out, err := to.Create(ctx, name)
	if err != nil {
		return err
	}
	defer out.Abort()
	if _, err := out.Write(data); err != nil {
		return err
	}
	return out.Commit()
}
