package optimize

import (
	"math"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// fallibility tells which expressions may raise an error for some rows and not for others.
// It errs towards saying that one may. Arithmetic cannot if the stored bounds of its operands rule out overflow.
type fallibility struct {
	// bounds holds, for the columns where it is known, the greatest absolute value.
	bounds map[expr.ColumnID]float64
	// computed holds the columns that a Project makes from an expression that may fail.
	computed expr.ColumnSet
	withs    map[plan.SharedID]*plan.With
}

// maxCount bounds what counts or numbers rows.
const maxCount = 1e15

// survey learns of the columns that root and the nodes beneath it define.
func (f *fallibility) survey(root plan.Node) {
	if f.bounds == nil {
		f.bounds, f.withs = map[expr.ColumnID]float64{}, map[plan.SharedID]*plan.With{}
	}
	f.computed = expr.ColumnSet{}
	clear(f.bounds)
	clear(f.withs)
	bottomUp(root, func(node plan.Node) plan.Node {
		f.surveyNode(node)
		return node
	})
}

// inherit gives the copies of some columns what is known of the originals.
func (f *fallibility) inherit(copies substitution) {
	for id, ref := range copies {
		if bound, known := f.bounds[id]; known {
			f.bounds[ref.Column] = bound
		}
		if f.computed.Has(id) {
			f.computed.Add(ref.Column)
		}
	}
}

func (f *fallibility) surveyNode(node plan.Node) {
	switch n := node.(type) {
	case *plan.Scan:
		for _, column := range n.Read {
			if stats, known := n.Contents().StatsOf(column.Stored.ID); known && !n.Concealed { // or EXPLAIN would give them away
				f.bounds[column.ID] = max(absolute(column.Type, stats.Min), absolute(column.Type, stats.Max))
			}
		}
	case *plan.Project:
		for i, value := range n.Values {
			if f.isRisky(value) {
				f.computed.Add(n.Output[i].ID)
			}
			f.bounds[n.Output[i].ID] = f.bound(value)
		}
	case *plan.Union:
		for _, branch := range n.Branches {
			for i, column := range branch.Columns() {
				f.bounds[n.Output[i].ID] = max(f.bounds[n.Output[i].ID], f.bound(column.Ref()))
			}
		}
	case *plan.With:
		f.withs[n.Shared] = n
	case *plan.SharedScan:
		for i, from := range n.From {
			if bound, known := f.bounds[from]; known {
				f.bounds[n.Output[i].ID] = bound
			}
		}
	case *plan.Aggregate:
		for _, call := range n.Calls {
			switch call.Func.Yield {
			case function.YieldsCount:
				f.bounds[call.Output.ID] = maxCount
			case function.YieldsArgument:
				f.bounds[call.Output.ID] = f.bound(call.Args[0])
			}
		}
	case *plan.Window:
		for _, call := range n.Calls {
			if call.Func == plan.RowNumber || call.Func == plan.Rank || call.Func == plan.DenseRank {
				f.bounds[call.Output.ID] = maxCount
			}
		}
	}
}

// canFail reports whether e might raise an error, or have an effect, on some row.
func (f *fallibility) canFail(e *expr.Expr) bool {
	switch {
	case e.Op == expr.OpTry || e.Op == expr.OpFailure:
		return false
	case e.Op == expr.OpRaise, e.Op == expr.OpChecked, e.Op == expr.OpCast && !f.castHolds(e), e.Op == expr.OpCall && !f.callHolds(e):
		return true
	}
	return slices.ContainsFunc(e.Args, f.canFail)
}

// isRisky reports whether e can fail, or reads a column that could have.
func (f *fallibility) isRisky(e *expr.Expr) bool { return f.canFail(e) || touches(e, f.computed) }

// mayFail reports whether node itself can fail.
func (f *fallibility) mayFail(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Unnest:
		if n.Failure.ID != 0 || !every(n.Calls, alwaysGivesRows) {
			return n.Failure.ID == 0
		}
	case *plan.Limit:
		return !every(n.Exprs(), func(place **expr.Expr) bool { return isConstant(*place) && (*place).Value.Int >= 0 })
	}
	return !node.IsPure() || slices.ContainsFunc(node.Exprs(), func(place **expr.Expr) bool { return f.canFail(*place) })
}

// mayFailWithin reports whether node, or anything beneath it, can.
func (f *fallibility) mayFailWithin(node plan.Node) bool { return anyNode(node, f.mayFail) }

func alwaysGivesRows(call plan.SetCall) bool {
	return call.Func.NeverFails || call.Func.Series && (len(call.Args) == 2 || isConstant(call.Args[2]))
}

func (f *fallibility) castHolds(cast *expr.Expr) bool {
	from, to := cast.Args[0].Type, cast.Type
	isMoment := func(t types.Type) bool {
		return t.Is(types.KindDate) || t.Is(types.KindTimestamp) || t.Is(types.KindTimestampTZ)
	}
	switch {
	case isMoment(from) && isMoment(to):
		return cast.Lenient || to.Is(types.KindDate) || f.bound(cast.Args[0]) < capacity(to)
	case isWidening(from, to), from.Is(types.KindBool) && to.IsInteger():
		return true
	case to.Category() == types.CategoryString:
		return !to.Mod.Set || cast.Lenient
	case from.Category() != types.CategoryNumeric || to.Category() != types.CategoryNumeric:
		return false
	}
	return to == types.Numeric || f.bound(cast.Args[0]) < capacity(to)
}

// callHolds reports whether a call cannot fail for some rows and not for others.
func (f *fallibility) callHolds(call *expr.Expr) bool {
	switch op := call.Func.Arithmetic; {
	case call.Func.Volatility == function.Volatile:
		return false
	case (op == function.Divide || op == function.Remainder) && !isNonZeroConstant(call.Args[1]):
		return false
	case op != "":
		return call.Type.Is(types.KindNumeric) || f.arithmeticBound(call) < capacity(call.Type)
	case isLike(call):
		return isConstant(call.Args[1]) && !strings.HasSuffix(call.Args[1].Value.Bytes, `\`)
	}
	switch call.Func.Failure {
	case function.NeverFails, function.Leakproof:
		return true
	case function.AcceptsAnyFirst:
		return every(call.Args[1:], isConstant)
	case function.AcceptsAnySecond:
		return isConstant(call.Args[0]) && every(call.Args[2:], isConstant)
	}
	return false
}

func isNonZeroConstant(e *expr.Expr) bool {
	at, known := magnitude(e.Type, e.Value)
	return isConstant(e) && known && at != 0
}

// bound returns a number that e's absolute value does not exceed. Dates and intervals count in microseconds.
func (f *fallibility) bound(e *expr.Expr) float64 {
	bound := math.Inf(1)
	switch e.Op {
	case expr.OpConst:
		if e.Value.Null {
			return 0
		}
		return absolute(e.Type, e.Value)
	case expr.OpColumn:
		if stored, known := f.bounds[e.Column]; known {
			bound = stored
		}
	case expr.OpCast:
		if from := e.Args[0].Type; from.Category() == e.Type.Category() {
			bound = f.bound(e.Args[0]) + 1 // for rounding
		}
	case expr.OpCase, expr.OpCoalesce:
		bound = 0
		for i, arg := range e.Args {
			if e.Op == expr.OpCoalesce || i%2 == 1 || i == len(e.Args)-1 {
				bound = max(bound, f.bound(arg))
			}
		}
	case expr.OpCall:
		bound = f.arithmeticBound(e)
	}
	if e.Type.IsInteger() || e.Type.Is(types.KindNumeric) && e.Type.Mod.Set {
		return min(bound, capacity(e.Type))
	}
	return bound
}

// arithmeticBound is bound for the exact result of an operator, which its type may not hold.
func (f *fallibility) arithmeticBound(call *expr.Expr) float64 {
	operand := func(i int) float64 {
		if arg := call.Args[i]; arg.Type.IsInteger() && call.Type.Is(types.KindDate) {
			return f.bound(arg) * types.MicrosPerDay
		}
		return f.bound(call.Args[i])
	}
	switch op := call.Func.Arithmetic; {
	case op == function.Sign || op == function.Remainder || call.Func.Form == function.CheckedFirst:
		return operand(0)
	case op == function.Subtract && call.Type.IsInteger() && call.Args[0].Type.Is(types.KindDate):
		return (operand(0) + operand(1)) / types.MicrosPerDay
	case op == function.Add || op == function.Subtract:
		return operand(0) + operand(1)
	case op == function.Multiply:
		return max(operand(0), 1) * max(operand(1), 1)
	case op == function.Divide && isNonZeroConstant(call.Args[1]):
		return operand(0) / operand(1)
	}
	return math.Inf(1)
}

// absolute is bound for a value. It is infinite for null, which stands for a bound that is not known.
func absolute(t types.Type, v types.Value) float64 {
	if t.Is(types.KindInterval) && !v.Null {
		span := v.Span
		return (math.Abs(float64(span.Months))*31+math.Abs(float64(span.Days)))*types.MicrosPerDay + math.Abs(float64(span.Micros))
	}
	at, known := magnitude(t, v)
	switch {
	case !known:
		return math.Inf(1)
	case t.Is(types.KindDate):
		return math.Abs(at) * types.MicrosPerDay
	}
	return math.Abs(at)
}

// capacity returns a bound below which every number is a value of t, or 0.
func capacity(t types.Type) float64 {
	if t.Array {
		return 0
	}
	switch t.Kind {
	case types.KindInt2:
		return 1 << 15
	case types.KindInt4:
		return 1 << 31
	case types.KindInt8:
		return 1 << 63
	case types.KindFloat4:
		return math.MaxFloat32
	case types.KindFloat8:
		return math.MaxFloat64
	case types.KindNumeric:
		return math.Pow10(int(t.Mod.Size)-int(t.Mod.Scale)) - 1
	case types.KindDate, types.KindTimestamp, types.KindTimestampTZ, types.KindInterval:
		return 6000 * 365 * types.MicrosPerDay // the calendar starts a little over 6,000 years before the epoch
	}
	return 0
}
