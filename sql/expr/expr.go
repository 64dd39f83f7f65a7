// Package expr is typed scalar expressions over column ids, and their evaluation.
//
// An Expr is immutable and may be shared; rewriting makes new nodes. It holds no
// subqueries, aggregates or parameters: binding turns the first two into plan
// nodes and the last into constants. Operands are already coerced, so both sides
// of a comparison, and all branches of a CASE, have one type.
package expr

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// ColumnID identifies a column within one statement. Zero is no column.
type ColumnID int32

// Column is a column of a plan node's output.
type Column struct {
	ID   ColumnID
	Type types.Type
	Name string // for EXPLAIN only
}

// Op says what an Expr computes.
type Op uint8

// The operations.
const (
	OpConst       Op = iota // Value
	OpColumn                // Column
	OpCall                  // Func(Args...)
	OpCast                  // Args[0] as Type
	OpCompare               // Args[0] Relation Args[1]
	OpNotDistinct           // Args[0] IS NOT DISTINCT FROM Args[1]
	OpIn                    // Args[0] IN (Args[1:]...), where the list is constants
	OpIsNull                // Args[0] IS NULL
	OpNot                   // NOT Args[0]
	OpAnd                   // any number of Args
	OpOr                    // any number of Args
	OpCase                  // condition, result, ..., and last the ELSE
	OpCoalesce              // the first of Args that is not null
	OpTry                   // Args[0], or the constant Args[1] where that fails
	OpFailure               // the packed error of Args[0], or null where there is none
	OpRaise                 // Args[0], unless Args[1] is a packed error, which is raised
	OpChecked               // Args[0], which must pass Check
	OpSubject               // the value that a Check is testing
)

// Expr is one node of an expression. Op says which of the other fields count.
type Expr struct {
	Op       Op
	Type     types.Type
	Args     []*Expr
	Value    types.Value
	Column   ColumnID
	Name     string // the column's, for EXPLAIN only
	Func     *function.Scalar
	Relation vector.Relation
	// Lenient marks a cast that gives the nearest value that its type has, where another would fail.
	Lenient bool
	Check   *Check
	// Declared, unless nil, is Type with the domain, or the lack of one, that a cast has given it. Only the binder reads it.
	Declared *types.Type
}

// The boolean constants.
var (
	True  = Const(types.Bool, types.BoolValue(true))
	False = Const(types.Bool, types.BoolValue(false))
)

// Const returns a constant.
func Const(t types.Type, value types.Value) *Expr {
	return (&Expr{Op: OpConst, Value: value}).declaring(t)
}

// Null returns the null of t.
func Null(t types.Type) *Expr { return Const(t, types.Null) }

// Int returns a constant of an integer type.
func Int(t types.Type, value int64) *Expr { return Const(t, types.Value{Int: value}) }

// Ref returns a reference to c.
func (c Column) Ref() *Expr { return &Expr{Op: OpColumn, Type: c.Type, Column: c.ID, Name: c.Name} }

// Call returns a call of f whose result has been resolved to the given type.
func Call(f *function.Scalar, result types.Type, args ...*Expr) *Expr {
	return (&Expr{Op: OpCall, Func: f, Args: args}).declaring(result)
}

// Cast returns e converted to t as by assignment, or e if it has that type.
func Cast(e *Expr, t types.Type) *Expr {
	if e.Type == t.Plain() {
		return e
	}
	return &Expr{Op: OpCast, Type: t.Plain(), Args: []*Expr{e}}
}

// Compare returns "a r b".
func Compare(r vector.Relation, a, b *Expr) *Expr {
	return &Expr{Op: OpCompare, Type: types.Bool, Relation: r, Args: []*Expr{a, b}}
}

// NotDistinct returns "a IS NOT DISTINCT FROM b".
func NotDistinct(a, b *Expr) *Expr { return predicate(OpNotDistinct, a, b) }

// In returns "e IN (constants...)".
func In(e *Expr, constants ...*Expr) *Expr {
	return predicate(OpIn, append([]*Expr{e}, constants...)...)
}

// IsNull returns "e IS NULL".
func IsNull(e *Expr) *Expr { return predicate(OpIsNull, e) }

// Not returns "NOT e".
func Not(e *Expr) *Expr { return predicate(OpNot, e) }

// And returns the conjunction of the terms, flattened. Of none it is True.
func And(terms ...*Expr) *Expr { return connect(OpAnd, True, terms) }

// Or returns the disjunction of the terms, flattened. Of none it is False.
func Or(terms ...*Expr) *Expr { return connect(OpOr, False, terms) }

// Case returns a CASE of conditions and results in turn, and last the ELSE.
func Case(t types.Type, args ...*Expr) *Expr { return (&Expr{Op: OpCase, Args: args}).declaring(t) }

// Coalesce returns the first of args that is not null.
func Coalesce(t types.Type, args ...*Expr) *Expr {
	return (&Expr{Op: OpCoalesce, Args: args}).declaring(t)
}

// Try returns e, or a constant for the rows on which e raises a data error.
func Try(e, otherwise *Expr) *Expr {
	return &Expr{Op: OpTry, Type: e.Type, Args: []*Expr{e, otherwise}}
}

// Failure returns the data error that e raises, as a value for Raise.
func Failure(e *Expr) *Expr { return &Expr{Op: OpFailure, Type: types.Bytea, Args: []*Expr{e}} }

// Raise returns e where failure is null, and elsewhere raises the error that it holds.
func Raise(e, failure *Expr) *Expr {
	return &Expr{Op: OpRaise, Type: e.Type, Args: []*Expr{e, failure}}
}

func predicate(op Op, args ...*Expr) *Expr { return &Expr{Op: op, Type: types.Bool, Args: args} }

func connect(op Op, identity *Expr, terms []*Expr) *Expr {
	var flat []*Expr
	for _, term := range terms {
		switch {
		case term == nil || term.Equal(identity):
		case term.Op == op:
			flat = append(flat, term.Args...)
		default:
			flat = append(flat, term)
		}
	}
	switch len(flat) {
	case 0:
		return identity
	case 1:
		return flat[0]
	}
	return predicate(op, flat...)
}
