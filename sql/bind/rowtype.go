package bind

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// construct makes a composite of values that have the types of its attributes.
func (b *Binder) construct(t types.Type, values []*expr.Expr) *expr.Expr {
	return internalCall(rowConstructor, t, values...)
}

func cannotCastRecord(t types.Type, at int32) *sqlerr.Error {
	return sqlerr.At(at, sqlerr.CannotCoerce, "cannot cast type record to %s", t)
}

// checkRowCast refuses what a user may not cast or assign to a composite: any anonymous record but ROW() and a whole row.
func (b *Binder) checkRowCast(e *expr.Expr, t types.Type, at int32) error {
	if e.Type == types.Record && t.IsComposite() && constructed(e) == nil && b.wholeRows[e] == nil {
		return cannotCastRecord(t, at)
	}
	return nil
}

// toComposite casts an anonymous record field by field.
func (b *Binder) toComposite(e *expr.Expr, t types.Type, in cast.Context) (_ *expr.Expr, err error) {
	at, wanted := b.locate(e), partsOf(t)
	isLiteral := constructed(e) != nil
	if !isLiteral && b.wholeRows[e] == nil {
		e = b.once(e)
	}
	var values []*expr.Expr
	if isLiteral {
		values = slices.Clone(constructed(e).values)
	} else if b.modelOf(e) == nil {
		values = recordFields(e, plainTypes(wanted))
	} else if values, _, err = b.fieldsOf(e, at); err != nil {
		return nil, err
	}
	for b.stored != nil && len(values) < len(wanted) { // attributes have been added since
		values = append(values, expr.Null(wanted[len(values)]))
	}
	if len(values) < len(wanted) {
		return nil, cannotCastRecord(t, at).WithDetail("Input has too few columns.")
	} else if len(values) > len(wanted) {
		return nil, cannotCastRecord(t, at).WithDetail("Input has too many columns.")
	}
	for i, value := range values {
		b.resolution.noteField(t, i)
		switch {
		case !coercible(value.Type, wanted[i], in):
			err = cannotCastRecord(t, at).WithDetail("Cannot cast type %s to %s in column %d.", b.declaredType(value).Base(), wanted[i].Base(), i+1)
		case in == cast.Explicit:
			values[i], err = b.castTo(value, wanted[i], at)
		default:
			values[i], err = b.convert(value, wanted[i])
		}
		if err != nil {
			return nil, err
		}
	}
	if isLiteral {
		return b.construct(t, values), nil
	}
	return expr.Case(t, expr.IsNull(e), expr.Null(t), b.construct(t, values)), nil
}

func plainTypes(declared []types.Type) []types.Type {
	plain := make([]types.Type, len(declared))
	for i, t := range declared {
		plain[i] = t.Plain()
	}
	return plain
}

var populatesRecord = regexp.MustCompile(`^jsonb?_populate_record(set)?$`)

// populate binds json_populate_record and its kin, whose result has the type of base. A null anonymous record has
// no fields, and none has its fields' modifiers, so each field's name and a null of its type then follow the arguments.
func (s *scope) populate(call resolvedCall, base *expr.Expr, n *pg.FuncCall) (e *expr.Expr, _ error) {
	name := call.Declaration().Name
	if err := refuseAggregateSyntax(name, n); err != nil {
		return nil, err
	}
	switch m := s.modelOf(base); {
	case base.Type.IsComposite():
		call.args[0] = base
	case m == nil:
		return nil, sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "could not determine row type for result of %s", name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	default:
		for i, value := range m.values {
			call.args = append(call.args, textConst(m.fields[i]), expr.Null(value.Type))
		}
	}
	switch f := call.Declared.(type) {
	case *function.Scalar:
		e = expr.Call(f, base.Type, call.args...)
	case *function.Set:
		if err := s.checkSetAllowed(n.Location); err != nil {
			return nil, err
		}
		e = s.postpone(&deferred{kind: deferredSet, at: n.Location, set: f, operands: call.args}, s.derivedColumn(name, base.Type, base))
	}
	return s.checked(e, s.declaredType(base), true)
}
