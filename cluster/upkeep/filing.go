package upkeep

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	// Delete bitmaps are in every node's memory and in every checkpoint. Those of the
	// first size go to a delete file, once together they have the second.
	heavyBitmap, heavyBitmaps = 512, 64 << 10
	// maxFiledBlocks bounds a delete file, whose index a scan of any of its blocks reads.
	maxFiledBlocks = 1024
)

func isHeavy(segment *catalog.Segment, d *catalog.Deleted) bool {
	return d != nil && segment.Path != "" && len(d.Rows) >= heavyBitmap
}

func (s *Service) hasDeletesToFile(contents *catalog.Contents) bool {
	bytes := 0
	for _, segment := range contents.Segments {
		for i := range segment.Deleted {
			if d := &segment.Deleted[i]; isHeavy(segment, d) {
				bytes += len(d.Rows)
			}
		}
	}
	return bytes >= heavyBitmaps && s.config.Transactions.Format() >= state.DeleteFileFormat
}

// fileDeletes writes one delete file, if the table needs any. It reports whether that is all.
func (r *run) fileDeletes() (done bool, _ error) {
	ctx, node := r.env.Context, r.config.Node
	c, err := r.config.Transactions.BeginCompaction(ctx, r.table)
	if c == nil {
		return true, err
	}
	defer c.Close()
	if !r.hasDeletesToFile(c.Contents) {
		return true, nil
	}
	tablets, err := r.tabletsOf(ctx, c.Contents)
	if err != nil {
		return true, err
	}
	heavy := slices.DeleteFunc(slices.Concat(tablets...), func(b txn.Block) bool { return !isHeavy(b.Segment, b.Segment.DeletedFrom(b.Number)) })
	return len(heavy) <= maxFiledBlocks, c.FileDeletes(ctx, heavy[:min(len(heavy), maxFiledBlocks)], node.Blocks, &node.Budget.Account)
}
