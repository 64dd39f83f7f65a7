package coordinator

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/cluster/placement"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/distribute"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// leastRangedRows keeps small tables where rendezvous hashing puts them, and so in the same caches for every query.
const leastRangedRows = 1 << 18

// pieces returns what a scan reads, with the bounds of one of its integer columns.
func (s prunedScans) pieces(node *plan.Scan, key catalog.Column) (pieces []placement.Piece) {
	add := func(piece placement.Piece, least, greatest types.Value, hasNulls bool) {
		piece.Least, piece.Greatest = least.Int, greatest.Int
		if hasNulls || least.Null || greatest.Null {
			piece.Least, piece.Greatest = math.MinInt64, math.MaxInt64
		}
		pieces = append(pieces, piece)
	}
	kept, opened := s[node]
	for _, b := range kept.blocks {
		index, place := kept.indexes[b.Segment], int(b.Place)
		bounds := index.Bounds(key)
		piece := placement.Piece{Segment: b.Segment, Place: b.Place, Rows: int64(index.Blocks[place].Rows)}
		add(piece, bounds.Min.Peek(place), bounds.Max.Peek(place), bounds.Nulls[place] > 0)
	}
	if opened {
		return pieces
	}
	for _, segment := range node.Contents().Segments {
		if scan.MayMatch(node, segment) {
			bounds, known := block.SegmentBounds(segment, key)
			add(placement.Piece{Segment: segment, Whole: true, Rows: segment.Rows}, bounds.Min, bounds.Max, bounds.HasNulls || !known)
		}
	}
	return pieces
}

// isOrdered reports whether a scan is worth dividing among so many nodes by ranges of a column.
func (s prunedScans) isOrdered(node *plan.Scan, key catalog.Column, nodes int) bool {
	if node.Contents().Rows < leastRangedRows {
		return false
	}
	pieces, rows := s.pieces(node, key), int64(0)
	for _, piece := range pieces {
		rows += piece.Rows
	}
	return rows >= leastRangedRows && placement.Ordered(pieces, nodes)
}

// sharesByRange returns each node's shares of the scans that the plan needs divided by ranges.
func (s prunedScans) sharesByRange(groups [][]distribute.RangedScan, nodes int) map[*plan.Scan][][]plan.Share {
	shares := map[*plan.Scan][][]plan.Share{}
	for _, group := range groups {
		pieces := make([][]placement.Piece, len(group))
		for i, ranged := range group {
			pieces[i] = s.pieces(ranged.Scan, ranged.Key.Stored)
		}
		starts := placement.DivideKeys(slices.Concat(pieces...), nodes)
		for i, ranged := range group {
			shares[ranged.Scan] = placement.ByRange(pieces[i], ranged.Key.ID, starts, nodes)
		}
	}
	return shares
}
