package upkeep

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/exec/write"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	// OPTIMIZE takes a block of so many stored bytes for full, however few rows it has.
	fullBytes = 32 << 20
	// usualCompression is about how many times as large a block is in memory as in the store.
	usualCompression = 4
	// Inline rows are in every node's memory and in every checkpoint. Their blocks
	// merge as other small ones do, and all go to files once a table's have this size.
	heavyInlineTable = 2 << 20
	// While a table is being written to, it takes so many small blocks to make a merge, or deleted rows to make a rewrite.
	busyFanIn   = 8
	busyDeleted = 1000
	quietFanIn  = 3
)

// policy picks the blocks that are worth compacting in the background. Small
// ones are merged with others of like size, so a row is rewritten only a few times.
type policy struct {
	quiet bool
	// flush is set if the store has too many inline rows, and this table's must go to files.
	flush bool
	// fullRows, unless 0, stands in for the table's rows_per_block.
	fullRows int
	// memory is what a job may use.
	memory int64
}

// isSmall reports whether merging a block with others would make a larger one. A job with little memory cuts blocks short.
func (p policy) isSmall(table *catalog.Table, b txn.Block) bool {
	return live(b) < cmp.Or(p.fullRows, table.RowsPerBlock)/2 && int(b.Bytes)*usualCompression < write.BlockBytes(int(p.memory), 1)
}

// toFlush returns the tables whose inline rows must go to files. Once they have half of the store's cap,
// that is the heaviest, until a quarter is left.
func toFlush(versions []txn.TableVersion) map[catalog.ID]bool {
	var heavy []txn.TableVersion
	var total int64
	for _, v := range versions {
		if v.InlineBytes >= block.NegligibleInline {
			heavy, total = append(heavy, v), total+v.InlineBytes
		}
	}
	if total < state.InlineCap/2 {
		return nil
	}
	slices.SortStableFunc(heavy, func(a, b txn.TableVersion) int { return cmp.Compare(b.InlineBytes, a.InlineBytes) })
	chosen := map[catalog.ID]bool{}
	for ; total > state.InlineCap/4; heavy = heavy[1:] {
		chosen[heavy[0].Table.ID] = true
		total -= heavy[0].InlineBytes
	}
	return chosen
}

// mayPick rules out, without opening a segment, most of the tables in which pick would find nothing.
func (p policy) mayPick(table *catalog.Table, contents *catalog.Contents) bool {
	inline := 0
	for _, segment := range contents.Segments {
		inline += len(segment.Inline)
		if len(segment.Deleted) > 0 || segment.Unused > segment.Rows {
			return true
		}
	}
	return p.flush || inline >= heavyInlineTable || slices.ContainsFunc(contents.Tablets(), func(t catalog.Tablet) bool {
		return t.Blocks >= quietFanIn && int64(t.Blocks-1)*int64(table.RowsPerBlock) > t.Rows
	})
}

func (p policy) pick(table *catalog.Table, tablets []tablet) (picked []tablet) {
	inline := 0
	for _, blocks := range tablets {
		for _, b := range blocks {
			inline += len(b.Segment.Inline)
		}
	}
	for _, blocks := range tablets {
		var needy, small tablet
		for _, b := range blocks {
			if p.wasteful(b) || b.Path == "" && (p.flush || inline >= heavyInlineTable) {
				needy = append(needy, b)
			}
			if p.isSmall(table, b) {
				small = append(small, b)
			}
		}
		if chosen := append(needy, p.mergeable(small, len(needy) > 0)...); len(chosen) > 0 {
			slices.SortFunc(chosen, byNumber)
			picked = append(picked, slices.CompactFunc(chosen, func(a, b txn.Block) bool { return a.Number == b.Number }))
		}
	}
	return picked
}

// wasteful reports whether too much of a block, or of the files that it keeps from being deleted, is of no use.
func (p policy) wasteful(b txn.Block) bool {
	deleted := b.Deleted()
	switch {
	case b.Path == "":
		return false
	case p.quiet:
		return 5*deleted >= b.Rows || b.Segment.Unused > b.Segment.Rows
	default:
		return 2*deleted >= b.Rows && deleted >= busyDeleted
	}
}

// mergeable returns the most of the smallest blocks such that the largest of them does not dwarf the rest.
func (p policy) mergeable(small tablet, writingAnyway bool) tablet {
	fanIn, ratio := busyFanIn, 1
	if p.quiet {
		fanIn, ratio = quietFanIn, 4
	}
	if writingAnyway {
		fanIn = 2
	}
	slices.SortStableFunc(small, func(a, b txn.Block) int { return cmp.Compare(live(a), live(b)) })
	taken, before := 0, 0
	for i, b := range small {
		if i+1 >= fanIn && live(b) <= ratio*before {
			taken = i + 1
		}
		before += live(b)
	}
	return small[:taken]
}

func live(b txn.Block) int { return b.Rows - b.Deleted() }

func byNumber(a, b txn.Block) int { return cmp.Compare(a.Number, b.Number) }
