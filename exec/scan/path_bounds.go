package scan

import (
	"math"
	"strconv"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// pathExtent describes a path's column in one block. It is known only if no row of the block has an error.
func pathExtent(p *plan.Path, index *block.Index, place int) (x extent, known bool) {
	if p.Each || p.View != plan.TextView && p.View != plan.NumberView {
		return x, false
	}
	b, stored := index.PartBounds(p.Of.ID, place, p.Steps)
	x = extent{least: b.Min, greatest: b.Max, hasNulls: b.Missing > 0, hasValues: true}
	switch {
	case !stored || b.Numeric != (p.View == plan.NumberView):
		return x, false
	case !b.Numeric:
		x.hasNulls = x.hasNulls || b.Kinds != shred.Strings
		return x, true
	}
	var leastFits, greatestFits bool
	x.least, leastFits = boundAs(p.Value.Type, b.Min, b.Scale)
	x.greatest, greatestFits = boundAs(p.Value.Type, b.Max, b.Scale)
	return x, leastFits && greatestFits
}

// boundAs converts a bound of numerics that have at most some scale. If both bounds convert, all between them do, and in order.
func boundAs(t types.Type, bound types.Value, scale uint8) (types.Value, bool) {
	switch {
	case bound.Null:
	case t == types.Numeric:
		return bound, true
	case t == types.Float8:
		f, err := strconv.ParseFloat(types.DecodeDecimal(bound.Bytes).String(), 64)
		return types.Value{Float: f}, err == nil
	case t.IsInteger() && scale == 0:
		n := types.DecodeDecimal(bound.Bytes).Coef.Int64()
		return types.Value{Int: n}, t == types.Int8 || t == types.Int4 && n == int64(int32(n)) || n == int64(int16(n))
	}
	return types.Null, false
}

// asWritten returns a scan's filter with each path spelled as the query had it, so that a partition
// key's expression can be found there. It adds the columns that this reads to those known by their ids in the table.
func asWritten(node *plan.Scan, read map[expr.ColumnID]*expr.Expr) *expr.Expr {
	var restore func(*expr.Expr) *expr.Expr
	restore = func(e *expr.Expr) *expr.Expr {
		column := node.PathColumn(e)
		if column == nil || column.Path.Written == nil {
			return e.MapArgs(restore)
		}
		if id := expr.ColumnID(column.Path.Of.ID); read[id] == nil {
			read[id] = expr.Column{ID: math.MaxInt32/2 + id, Type: types.JSONB}.Ref()
		}
		return column.Path.Written.Substitute(read)
	}
	return restore(node.Filter)
}
