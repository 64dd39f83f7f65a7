package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// Prune returns the places of those blocks of a segment whose bounds leave room for a row to pass the scan's filter.
func Prune(node *plan.Scan, index *block.Index) []int32 {
	p := pruner{node: node, index: index}
	kept := make([]int32, 0, len(index.Blocks))
	for place := range index.Blocks {
		rows := extents(func(e *expr.Expr) (extent, bool) { return p.extentOf(e, place) })
		if node.Filter == nil || rows.mayHold(node.Filter) {
			kept = append(kept, int32(place))
		}
	}
	return kept
}

// MayMatch reports whether a segment's own bounds leave room for a row to pass the scan's filter. It does not open the index.
func MayMatch(node *plan.Scan, segment *catalog.Segment) bool {
	return node.Filter == nil || len(segment.Bounds) == 0 || extents(func(e *expr.Expr) (extent, bool) {
		column, isColumn := storedColumn(node, e)
		if !isColumn {
			return extent{}, false
		}
		b, known := block.SegmentBounds(segment, column)
		return extent{least: b.Min, greatest: b.Max, hasNulls: b.HasNulls, hasValues: b.HasValues}, known
	}).mayHold(node.Filter)
}

type pruner struct {
	node  *plan.Scan
	index *block.Index
}

// extent is what metadata says of a column in some rows. Its bounds are null if unknown.
type extent struct {
	least, greatest     types.Value
	hasNulls, hasValues bool
	// open means that greatest itself is not among the values.
	open bool
}

// extentOf describes e in one block, if e is a column, or one widened in a way that keeps its values.
func (p pruner) extentOf(e *expr.Expr, place int) (extent, bool) {
	if column := p.node.PathColumn(e.Uncast()); column != nil {
		return pathExtent(column.Path, p.index, place)
	}
	column, isColumn := storedColumn(p.node, e)
	if !isColumn {
		return extent{}, false
	}
	bounds := p.index.Bounds(column)
	nulls := bounds.Nulls[place]
	return extent{
		least: bounds.Min.Peek(place), greatest: bounds.Max.Peek(place),
		hasNulls: nulls > 0, hasValues: nulls < int64(p.index.Blocks[place].Rows),
	}, true
}

func storedColumn(node *plan.Scan, e *expr.Expr) (catalog.Column, bool) {
	id := e.Uncast().Column
	for i := range node.Read {
		if c := &node.Read[i]; c.ID == id && c.Path == nil {
			return c.Stored, true
		}
	}
	return catalog.Column{}, false
}

// extents describes the expressions that it knows of, in a block, a segment or a partition.
type extents func(*expr.Expr) (extent, bool)

// mayHold is false only if the condition is true of none of the rows.
func (of extents) mayHold(condition *expr.Expr) bool {
	args := condition.Args
	switch condition.Op {
	case expr.OpAnd:
		return !slices.ContainsFunc(args, func(term *expr.Expr) bool { return !of.mayHold(term) })
	case expr.OpOr:
		return slices.ContainsFunc(args, of.mayHold)
	case expr.OpTry:
		return of.mayHold(args[0])
	case expr.OpCompare:
		return of.mayCompare(args[0], condition.Relation, args[1:]) && of.mayCompare(args[1], condition.Relation.Mirrored(), args[:1])
	case expr.OpIn:
		return of.mayCompare(args[0], vector.Equal, args[1:])
	case expr.OpIsNull:
		x, known := of(args[0])
		return !known || x.hasNulls
	case expr.OpNot:
		if args[0].Op == expr.OpIsNull {
			x, known := of(args[0].Args[0])
			return !known || x.hasValues
		}
	case expr.OpColumn:
		return of.mayCompare(condition, vector.Equal, []*expr.Expr{expr.True})
	}
	return true
}

// mayCompare reports whether "e r other" may hold for any of the others.
func (of extents) mayCompare(e *expr.Expr, r vector.Relation, others []*expr.Expr) bool {
	x, known := of(e)
	// An operand that is computed may raise an error, even beside a null.
	if !known || slices.ContainsFunc(others, func(other *expr.Expr) bool { return len(other.Args) > 0 }) {
		return true
	}
	return x.hasValues && slices.ContainsFunc(others, func(other *expr.Expr) bool {
		return other.Op != expr.OpConst || !other.Value.Null && x.mayRelate(e.Type, r, other.Value)
	})
}

// mayRelate uses that the outcomes of comparing run from that of the least value to that of the greatest.
func (x extent) mayRelate(t types.Type, r vector.Relation, value types.Value) bool {
	first, last := -1, 1
	if !x.least.Null {
		first = types.Compare(t, x.least, value)
	}
	if !x.greatest.Null {
		last = types.Compare(t, x.greatest, value)
		if last == 0 && x.open {
			last = -1
		}
	}
	for order := first; order <= last; order++ {
		if r.Holds(order) {
			return true
		}
	}
	return false
}
