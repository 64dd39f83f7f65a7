package placement

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// Piece is a block or a whole segment, with the bounds of an integer key in it.
type Piece struct {
	Segment *catalog.Segment
	// Place is the block's in the segment's index, unless Whole.
	Place int32
	Whole bool
	Rows  int64
	// Least and Greatest are the ends of int64 if the piece has nulls, or its bounds are unknown.
	Least, Greatest int64
}

// inOrder returns the pieces by their least keys, and how many rows come before each. A last count is of all.
func inOrder(pieces []Piece) (sorted []Piece, before []int64) {
	sorted = slices.SortedFunc(slices.Values(pieces), func(a, b Piece) int { return cmp.Compare(a.Least, b.Least) })
	before = make([]int64, len(sorted)+1)
	for i, piece := range sorted {
		before[i+1] = before[i] + piece.Rows
	}
	return sorted, before
}

// Ordered reports whether ranges of the key would give so many nodes about equal shares, with few rows read twice.
func Ordered(pieces []Piece, nodes int) bool {
	const piecesPerNode, mostRereads = 3, 0.25
	sorted, before := inOrder(pieces)
	startingBelow := func(key int64) int64 {
		return before[sort.Search(len(sorted), func(i int) bool { return sorted[i].Least >= key })]
	}
	total, rereads := before[len(sorted)], 0.0
	for i, piece := range sorted {
		// Pieces that start at one key may be full of it, and no range could divide them.
		if (before[i+1]-startingBelow(piece.Least))*int64(piecesPerNode*nodes) > total {
			return false
		}
		spanned := float64(max(startingBelow(piece.Greatest)-before[i+1], 0)) / float64(total)
		rereads += float64(piece.Rows) * spanned * float64(nodes)
	}
	return total > 0 && rereads <= mostRereads*float64(total)
}

// Ranges is the keys at which one range ends and the next begins, in order. They go to the nodes in turn.
type Ranges []int64

// DivideKeys returns ranges that have about equal rows of the pieces. A node gets several
// if there are many pieces, so that a filter that keeps one part of the keys still leaves work for all.
func DivideKeys(pieces []Piece, nodes int) (starts Ranges) {
	const piecesPerRange, mostPerNode = 32, 4
	sorted, before := inOrder(pieces)
	ranges := nodes * min(max(len(sorted)/(piecesPerRange*nodes), 1), mostPerNode)
	for r := 1; r < ranges && len(sorted) > 0; r++ {
		wanted := int64(float64(before[len(sorted)]) * float64(r) / float64(ranges))
		i := min(sort.Search(len(sorted), func(i int) bool { return before[i+1] > wanted }), len(sorted)-1)
		start, end := sorted[i].Least, sorted[i].Greatest
		if i+1 < len(sorted) {
			end = min(end, sorted[i+1].Least)
		}
		// Within the piece, its keys are taken to be spread evenly.
		high, low := bits.Mul64(uint64(end-start), uint64(wanted-before[i]))
		offset, _ := bits.Div64(high, low, uint64(sorted[i].Rows+1))
		// The first range is never empty, since it has the nulls.
		starts = append(starts, max(start+int64(offset), math.MinInt64+1))
	}
	return starts
}

// of returns the number of the range that has a key.
func (starts Ranges) of(key int64) int {
	return sort.Search(len(starts), func(i int) bool { return starts[i] > key })
}

// keysOf returns the ranges of one node.
func (starts Ranges) keysOf(node, nodes int, key expr.ColumnID) *plan.KeyRanges {
	keys := &plan.KeyRanges{Key: key, Nulls: node == 0}
	for r := node; r <= len(starts); r += nodes {
		span := plan.KeyRange{Least: math.MinInt64, Greatest: math.MaxInt64}
		if r > 0 {
			span.Least = starts[r-1]
		}
		if r < len(starts) {
			span.Greatest = starts[r] - 1
		}
		keys.Ranges = append(keys.Ranges, span)
	}
	return keys
}

// ByRange returns each node's shares when it reads the rows whose key is in its ranges. A piece that lies
// in several ranges is read by each of their nodes, which keeps only its own rows. Nulls go to the first node.
func ByRange(pieces []Piece, key expr.ColumnID, starts Ranges, nodes int) [][]plan.Share {
	shares := make([][]plan.Share, nodes)
	for _, across := range []bool{false, true} {
		part := make([][]plan.Share, nodes)
		for _, piece := range pieces {
			first, last := starts.of(piece.Least), starts.of(piece.Greatest)
			for r := first; r <= min(last, first+nodes-1) && across == (first < last); r++ {
				if node := r % nodes; piece.Whole {
					part[node] = append(part[node], plan.Share{Segment: piece.Segment, Whole: true})
				} else {
					part[node] = addBlock(part[node], piece.Segment, piece.Place)
				}
			}
		}
		for node := range part {
			for i := 0; across && i < len(part[node]); i++ {
				part[node][i].Only = starts.keysOf(node, nodes, key)
			}
			shares[node] = append(shares[node], part[node]...)
		}
	}
	return shares
}
