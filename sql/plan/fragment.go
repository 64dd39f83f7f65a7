package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Peer is a node's place in the list that an attempt runs on. The coordinator is one of them.
type Peer int

// FragmentID is a fragment's place in its plan. Fragment 0 gives the result.
type FragmentID int

// Fragment is a part of a plan that runs without crossing the network.
type Fragment struct {
	// Root is an Exchange or a With, except in fragment 0.
	Root Node
	// Peers are the nodes that each run it once.
	Peers []Peer
}

// Share is the part of one segment that a node scans.
type Share struct {
	Segment *catalog.Segment
	// Blocks, unless Whole, lists places in the segment that the coordinator has kept after pruning.
	Blocks []int32
	// Whole leaves the segment for the node to open and prune.
	Whole bool
	// Ceded says that the blocks were first another node's.
	Ceded bool
	// Only, unless nil, is the rows that are this node's. Such shares of a scan come last, and all have the same.
	Only *KeyRanges
}

// KeyRanges is some values of an integer column of a scan.
type KeyRanges struct {
	Key    expr.ColumnID
	Ranges []KeyRange
	Nulls  bool
}

// KeyRange includes both its ends.
type KeyRange struct{ Least, Greatest int64 }

// Condition returns the test that a row of the scan has one of the values.
func (k *KeyRanges) Condition(scan *Scan) *expr.Expr {
	column := scan.Read[slices.IndexFunc(scan.Read, func(c ScanColumn) bool { return c.ID == k.Key })].Ref()
	key := expr.Cast(column, types.Int8)
	var terms []*expr.Expr
	for _, r := range k.Ranges {
		terms = append(terms, expr.And(
			expr.Compare(vector.GreaterOrEqual, key, expr.Int(types.Int8, r.Least)),
			expr.Compare(vector.LessOrEqual, key, expr.Int(types.Int8, r.Greatest))))
	}
	if k.Nulls {
		terms = append(terms, expr.IsNull(column))
	}
	return expr.Or(terms...)
}
