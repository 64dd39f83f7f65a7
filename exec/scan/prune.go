package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// Prune returns the places of those blocks of a segment whose bounds leave room for a row to pass the scan's filter.
func Prune(node *plan.Scan, index *block.Index) []int32 {
	p := pruner{node: node, index: index}
	kept := make([]int32, 0, len(index.Blocks))
	for place := range index.Blocks {
		if node.Filter == nil || p.mayHold(node.Filter, place) {
			kept = append(kept, int32(place))
		}
	}
	return kept
}

type pruner struct {
	node  *plan.Scan
	index *block.Index
}

// extent is what one block's metadata says of a column. Its bounds are null if unknown.
type extent struct {
	least, greatest     types.Value
	hasNulls, hasValues bool
}

// extentOf describes e in one block, if e is a column, or one widened in a way that keeps its values.
func (p pruner) extentOf(e *expr.Expr, place int) (extent, bool) {
	for e.Op == expr.OpCast && keepsValues(e.Args[0].Type, e.Type) {
		e = e.Args[0]
	}
	at := slices.IndexFunc(p.node.Read, func(c plan.ScanColumn) bool { return e.Op == expr.OpColumn && c.ID == e.Column })
	if at < 0 {
		return extent{}, false
	}
	bounds := p.index.Bounds(p.node.Read[at].Stored)
	nulls := bounds.Nulls[place]
	return extent{bounds.Min.Peek(place), bounds.Max.Peek(place), nulls > 0, nulls < int64(p.index.Blocks[place].Rows)}, true
}

func keepsValues(from, to types.Type) bool {
	return from.IsInteger() && to.IsInteger() && from.Kind <= to.Kind ||
		from.Base() == to || from.Is(types.KindVarchar) && to == types.Text
}

// mayHold is false only if the condition is true of no row in the block.
func (p pruner) mayHold(condition *expr.Expr, place int) bool {
	args := condition.Args
	switch condition.Op {
	case expr.OpAnd:
		return !slices.ContainsFunc(args, func(term *expr.Expr) bool { return !p.mayHold(term, place) })
	case expr.OpOr:
		return slices.ContainsFunc(args, func(term *expr.Expr) bool { return p.mayHold(term, place) })
	case expr.OpCompare:
		return p.mayCompare(args[0], condition.Relation, args[1:], place) &&
			p.mayCompare(args[1], condition.Relation.Mirrored(), args[:1], place)
	case expr.OpIn:
		return p.mayCompare(args[0], vector.Equal, args[1:], place)
	case expr.OpIsNull:
		x, known := p.extentOf(args[0], place)
		return !known || x.hasNulls
	case expr.OpNot:
		if args[0].Op == expr.OpIsNull {
			x, known := p.extentOf(args[0].Args[0], place)
			return !known || x.hasValues
		}
	case expr.OpColumn:
		return p.mayCompare(condition, vector.Equal, []*expr.Expr{expr.True}, place)
	}
	return true
}

// mayCompare reports whether "e r other" may hold for any of the others.
func (p pruner) mayCompare(e *expr.Expr, r vector.Relation, others []*expr.Expr, place int) bool {
	x, known := p.extentOf(e, place)
	if !known {
		return true
	}
	return x.hasValues && slices.ContainsFunc(others, func(other *expr.Expr) bool {
		if other.Op != expr.OpConst || x.least.Null || x.greatest.Null {
			return true
		}
		if other.Value.Null {
			return false
		}
		// The outcomes over the block run from that of its least value to that of its greatest.
		for order := types.Compare(e.Type, x.least, other.Value); order <= types.Compare(e.Type, x.greatest, other.Value); order++ {
			if r.Holds(order) {
				return true
			}
		}
		return false
	})
}
