package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// assignPart stores a value at a target's subscripts and fields within old, which is nil if nothing has been stored yet.
func (s *scope) assignPart(old *expr.Expr, column catalog.Column, target *pg.ResTarget, value *expr.Expr) (*expr.Expr, error) {
	switch {
	case value == nil && target.Indirection[0].GetAIndices() != nil:
		return nil, sqlerr.At(target.Location, sqlerr.FeatureNotSupported, "cannot set an array element to DEFAULT")
	case value == nil:
		return nil, sqlerr.At(target.Location, sqlerr.FeatureNotSupported, "cannot set a subfield to DEFAULT")
	case old == nil:
		old = expr.Null(column.Type)
	case old.Op == expr.OpChecked && old.Check.Type == column.Declared(): // only the last of several assignments is checked
		old = old.Args[0]
	}
	return partAssignment{s, value, target.Location}.within(old, column.Name, column.Declared(), target.Indirection)
}

// partAssignment is a value on its way to a part of a column.
type partAssignment struct {
	*scope
	value *expr.Expr
	at    int32
}

// within returns old, which has a name and the type t, with the value at the end of a path.
func (p partAssignment) within(old *expr.Expr, name string, t types.Type, path []*pg.Node) (e *expr.Expr, err error) {
	switch {
	case len(path) == 0 && !coercible(p.value.Type, t, cast.Assignment):
		return nil, sqlerr.At(p.locate(p.value), sqlerr.DatatypeMismatch, `this part of "%s" is of type %s but expression is of type %s`,
			name, t.Base(), p.declaredType(p.value).Base()).WithHint("You will need to rewrite or cast the expression.")
	case len(path) == 0:
		return p.convert(p.value, t)
	case path[0].GetAStar() != nil:
		return nil, sqlerr.At(p.at, sqlerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
	case path[0].GetAIndices() != nil:
		e, err = p.atSubscripts(old, name, t.Beneath(), path)
	default:
		e, err = p.atField(old, name, t, path)
	}
	if err != nil {
		return nil, err
	}
	return p.checked(e, t, false)
}

func (p partAssignment) atField(old *expr.Expr, name string, t types.Type, path []*pg.Node) (*expr.Expr, error) {
	field := path[0].GetString_().Sval
	if !t.IsComposite() {
		return nil, sqlerr.At(p.at, sqlerr.DatatypeMismatch, `cannot assign to field "%s" of column "%s" because its type %s is not a composite type`, field, name, t.Base())
	}
	place := t.Defined.Attribute(field)
	if place < 0 {
		return nil, sqlerr.At(p.at, sqlerr.UndefinedColumn, `cannot assign to field "%s" of column "%s" because there is no such column in data type %s`, field, name, t)
	}
	ofField := t.Defined.Attributes[place].Type
	value, err := p.within(recordField(old, place, ofField), field, ofField, path[1:])
	return internalCall("record_assign", t.Plain(), old, expr.Int(types.Int4, int64(place+1)), value), err
}

func (p partAssignment) atSubscripts(old *expr.Expr, name string, t types.Type, path []*pg.Node) (*expr.Expr, error) {
	var subscripts []*pg.A_Indices
	for ; len(path) > 0 && path[0].GetAIndices() != nil; path = path[1:] {
		subscripts = append(subscripts, path[0].GetAIndices())
	}
	if t == types.JSONB && len(path) == 0 {
		return p.assignJSON(old, catalog.Column{Name: name, Type: t}, subscripts, p.value, p.at)
	} else if !t.Array {
		return nil, sqlerr.At(p.at, sqlerr.DatatypeMismatch, `cannot assign to a part of column "%s" of type %s`, name, t)
	}
	bounds, sliced, err := p.arrayBounds(subscripts)
	if err != nil {
		return nil, err
	}
	read, write, part := "array_slice", "array_assign_slice", t
	if !sliced {
		read, write, part = "array_element", "array_assign", t.Element()
	}
	value, err := p.within(internalCall(read, part, append([]*expr.Expr{old}, bounds...)...), name, part, path)
	return internalCall(write, t, append([]*expr.Expr{old, value}, bounds...)...), err
}
