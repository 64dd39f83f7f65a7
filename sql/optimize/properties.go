package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// What follows is proved from the tree and the schema, never from statistics.
// Each test errs towards the answer that allows no rewrite.

// exactlyOneRow reports whether node always gives one row.
func exactlyOneRow(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Values:
		return len(n.Tuples) == 1
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Project, *plan.Sort, *plan.Window, *plan.Barrier:
		return exactlyOneRow(*n.Inputs()[0])
	case *plan.Join:
		switch n.Kind {
		case plan.InnerJoin:
			return n.Condition == nil && len(n.Keys) == 0 && exactlyOneRow(n.Left) && exactlyOneRow(n.Right)
		case plan.LeftJoin:
			return exactlyOneRow(n.Left) && uniqueOn(n.Right, expr.ColumnSet{})
		case plan.MarkJoin:
			return exactlyOneRow(n.Left)
		}
	}
	return false
}

// uniqueOn reports whether no two rows of node agree in all the given columns.
// With none, that is whether it has at most one row.
func uniqueOn(node plan.Node, columns expr.ColumnSet) bool {
	switch n := node.(type) {
	case *plan.Values:
		return len(n.Tuples) <= 1
	case *plan.Scan:
		return hasKeyAmong(n, columns)
	case *plan.Aggregate:
		return expr.SetOf(n.Keys).SubsetOf(columns)
	case *plan.Limit:
		count, ok := constantInt(n.Count)
		return ok && count <= 1 && len(n.Ties) == 0 || uniqueOn(n.Input, columns)
	case *plan.Filter, *plan.Sort, *plan.Window, *plan.Barrier:
		return uniqueOn(*n.Inputs()[0], columns)
	case *plan.Project:
		var sources expr.ColumnSet
		for i, value := range n.Values {
			if value.Op == expr.OpColumn && columns.Has(n.Output[i].ID) {
				sources.Add(value.Column)
			}
		}
		return uniqueOn(n.Input, sources)
	}
	return false
}

// hasKeyAmong reports whether some columns of a scan include a key that always holds, and that no null can get round.
func hasKeyAmong(scan *plan.Scan, columns expr.ColumnSet) bool {
	return scan.Table() != nil && slices.ContainsFunc(scan.Table().Constraints, func(key catalog.Constraint) bool {
		return key.IsUnique() && key.Valid && !key.Deferrable && every(key.Columns, func(id catalog.ColumnID) bool {
			return slices.ContainsFunc(scan.Read, func(c plan.ScanColumn) bool {
				return c.Stored.ID == id && columns.Has(c.ID) && (c.Stored.NotNull || key.NullsEqual)
			})
		})
	})
}

func constantInt(e *expr.Expr) (int64, bool) {
	if e == nil || e.Op != expr.OpConst || e.Value.Null {
		return 0, false
	}
	return e.Value.Int, true
}

// neverNull reports whether e has a value in every row of node.
func neverNull(node plan.Node, e *expr.Expr) bool {
	switch e.Op {
	case expr.OpConst:
		return !e.Value.Null
	case expr.OpCast:
		return neverNull(node, e.Args[0])
	case expr.OpColumn:
		return columnNeverNull(node, e)
	}
	return false
}

func columnNeverNull(node plan.Node, ref *expr.Expr) bool {
	excludes := func(condition *expr.Expr) bool {
		return condition != nil && rejectsNulls(condition, ref.Columns())
	}
	switch n := node.(type) {
	case *plan.Scan:
		return excludes(n.Filter) ||
			slices.ContainsFunc(n.Read, func(c plan.ScanColumn) bool { return c.ID == ref.Column && c.Stored.NotNull })
	case *plan.Filter:
		return excludes(n.Condition) || columnNeverNull(n.Input, ref)
	case *plan.Project:
		i := plan.Position(n.Output, ref.Column)
		return i >= 0 && neverNull(n.Input, n.Values[i])
	case *plan.Aggregate:
		return len(n.Seeds) == 0 && plan.Position(n.Keys, ref.Column) >= 0 && columnNeverNull(n.Input, ref)
	case *plan.Sort, *plan.Limit, *plan.Window, *plan.Unnest, *plan.Barrier:
		return columnNeverNull(*n.Inputs()[0], ref)
	case *plan.Join:
		switch n.Kind {
		case plan.InnerJoin:
			return excludes(n.Condition) || columnNeverNull(n.Left, ref) || columnNeverNull(n.Right, ref)
		case plan.LeftJoin, plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
			return columnNeverNull(n.Left, ref)
		}
	}
	return false
}

// rejectsNulls reports whether a condition cannot be true when all the given columns are null.
func rejectsNulls(e *expr.Expr, nulls expr.ColumnSet) bool {
	switch {
	case e.Op == expr.OpAnd:
		return slices.ContainsFunc(e.Args, func(term *expr.Expr) bool { return rejectsNulls(term, nulls) })
	case e.Op == expr.OpOr:
		return every(e.Args, func(term *expr.Expr) bool { return rejectsNulls(term, nulls) })
	case e.Op == expr.OpNot && e.Args[0].Op == expr.OpIsNull:
		return propagatesNulls(e.Args[0].Args[0], nulls)
	}
	return e.Equal(expr.False) || propagatesNulls(e, nulls)
}

// propagatesNulls reports whether e is null when all the given columns are.
func propagatesNulls(e *expr.Expr, nulls expr.ColumnSet) bool {
	isNull := func(arg *expr.Expr) bool { return propagatesNulls(arg, nulls) }
	switch e.Op {
	case expr.OpConst:
		return e.Value.Null
	case expr.OpColumn:
		return nulls.Has(e.Column)
	case expr.OpCall:
		if e.Func.Form == function.CheckedFirst {
			return isNull(e.Args[0])
		}
		return !e.Func.CalledOnNull && slices.ContainsFunc(e.Args, isNull)
	case expr.OpCast, expr.OpCompare, expr.OpNot:
		return slices.ContainsFunc(e.Args, isNull)
	case expr.OpIn:
		return len(e.Args) > 1 && isNull(e.Args[0])
	case expr.OpCoalesce, expr.OpAnd, expr.OpOr:
		return every(e.Args, isNull)
	}
	return false
}

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func isLike(e *expr.Expr) bool {
	return e.Op == expr.OpCall && e.Func.Form == function.Like
}

// isWidening reports whether a cast keeps every value apart and in order.
func isWidening(from, to types.Type) bool {
	switch {
	case from.Array || to.Array || to.Mod.Set:
		return false
	case from.Kind == to.Kind:
		return true
	case from.IsInteger():
		return to.IsInteger() && to.Kind > from.Kind || to.Kind == types.KindNumeric
	case from.Kind == types.KindDate:
		return to.Kind == types.KindTimestamp
	}
	return to.Kind == types.KindText &&
		(from.Kind == types.KindVarchar || from.Kind == types.KindChar || from.Kind == types.KindName)
}

func isEquality(e *expr.Expr) bool { return e.Op == expr.OpCompare && e.Relation == vector.Equal }

// asKey reads a condition as an equality between something of left and something of right.
func asKey(e *expr.Expr, left, right expr.ColumnSet) (plan.JoinKey, bool) {
	if !isEquality(e) && e.Op != expr.OpNotDistinct || e.IsVolatile() {
		return plan.JoinKey{}, false
	}
	for i, a := range e.Args {
		if b := e.Args[1-i]; touches(a, left) && within(a, left) && touches(b, right) && within(b, right) {
			return plan.JoinKey{Left: a, Right: b, NullsEqual: e.Op == expr.OpNotDistinct}, true
		}
	}
	return plan.JoinKey{}, false
}
