package block

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/storage/diskcache"
)

// UseDisk has the reader keep indexes and chunks in a disk cache too, as they are stored. It must come before any read.
// Only bytes whose checksum has matched go there, and a file's name is never reused, so an entry cannot be stale.
func (r *Reader) UseDisk(disk *diskcache.Cache) { r.disk = disk }

func (c *placedChunk) diskKey(path string) string {
	return fmt.Sprintf("%s %d %d %x", path, c.offset, c.size, c.checksum)
}

// diskFor returns the disk cache, or nil for a read that bypasses the caches.
func (r *Reader) diskFor(cached bool) *diskcache.Cache {
	if !cached {
		return nil
	}
	return r.disk
}

func (r *Reader) readIndex(ctx context.Context, path string) (*Index, error) {
	if sealed, found := r.disk.Get(path); found {
		return openIndex(path, sealed)
	}
	sealed, err := r.store.Get(ctx, path)
	if err != nil {
		return nil, explain(path, err)
	}
	index, err := openIndex(path, sealed)
	if err == nil {
		r.disk.Put(path, sealed)
	}
	return index, err
}

// chunkThroughDisk reads one chunk from the disk cache, or else from source.
type chunkThroughDisk struct {
	disk   *diskcache.Cache
	chunk  *placedChunk
	source rangeReader
}

func (c chunkThroughDisk) ReadAt(ctx context.Context, path string, dst []byte, offset int64) error {
	if c.disk.Read(c.chunk.diskKey(path), dst) {
		return nil
	}
	err := c.source.ReadAt(ctx, path, dst, offset)
	if err == nil {
		c.chunk.copyToDisk(c.disk, path, dst)
	}
	return err
}

func (c *placedChunk) copyToDisk(disk *diskcache.Cache, path string, data []byte) {
	if disk != nil && xxh3.Hash(data) == c.checksum {
		disk.Put(c.diskKey(path), data)
	}
}
