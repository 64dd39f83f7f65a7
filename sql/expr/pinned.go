package expr

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Uncast returns e without the outer casts that change neither its value, nor its order, nor its hash.
func (e *Expr) Uncast() *Expr {
	for e.Op == OpCast && keepsValues(e.Args[0].Type, e.Type) {
		e = e.Args[0]
	}
	return e
}

func keepsValues(from, to types.Type) bool {
	return from.IsInteger() && to.IsInteger() && from.Kind <= to.Kind ||
		from.Base() == to || from.Is(types.KindVarchar) && to == types.Text
}

// Pinned returns constants of which a column must equal one for the condition e to
// hold, with a null standing for IS NULL. It returns nil if it knows of none, or e is nil.
func (e *Expr) Pinned(id ColumnID) (constants []*Expr) {
	is := func(operand *Expr) bool { return operand.Uncast().Column == id }
	switch {
	case e == nil:
	case e.Op == OpAnd:
		for _, term := range e.Args {
			if found := term.Pinned(id); found != nil && (constants == nil || len(found) < len(constants)) {
				constants = found
			}
		}
	case e.Op == OpOr:
		for _, term := range e.Args {
			found := term.Pinned(id)
			if found == nil {
				return nil
			}
			constants = append(constants, found...)
		}
	case e.Op == OpIn && is(e.Args[0]):
		return e.Args[1:]
	case e.Op == OpIsNull && is(e.Args[0]):
		return []*Expr{Null(e.Args[0].Type)}
	case e.Op == OpNotDistinct || e.Op == OpCompare && e.Relation == vector.Equal:
		for side, operand := range e.Args {
			if other := e.Args[1-side]; is(operand) && other.Op == OpConst {
				return []*Expr{other}
			}
		}
	}
	return constants
}
