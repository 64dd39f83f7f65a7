package bind

import (
	"regexp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// rowType is the type of a table's or a view's rows. Only the binder knows it: the values are records like any other.
type rowType struct {
	// name is empty for an anonymous record.
	name   string
	fields []string
}

func rowTypeOf(relation *catalog.Header) rowType {
	return rowType{relation.Name.String(), catalog.Names(relation.Columns)}
}

// relationAsType returns the relation whose row type a cast names, or nil. Stored
// text may not name one, since it could not follow a change to the columns.
func (b *Binder) relationAsType(n *pg.TypeName) (catalog.Relation, error) {
	name, err := b.SplitName(parse.Words(n.Names), n.Location)
	if err != nil || b.resolution != nil || b.Catalog == nil || len(n.Typmods) > 0 {
		return nil, err
	}
	switch relation := b.FindRelation(name); relation.(type) {
	case *catalog.Table, *catalog.View, *catalog.Virtual:
		return relation, b.CheckUsage(name, relation)
	}
	return nil, nil
}

// castToRowType binds a cast to a relation's row type, or of ARRAY[...] to an array of that.
func (s *scope) castToRowType(n *pg.TypeCast, relation *catalog.Header) (*expr.Expr, error) {
	at := n.TypeName.Location
	if len(n.TypeName.ArrayBounds) == 0 {
		return s.castToRow(n.Arg, relation, at)
	}
	rows, err := parse.Map(n.Arg.GetAArrayExpr().GetElements(), func(element *pg.Node) (*expr.Expr, error) { return s.castToRow(element, relation, at) })
	if err == nil && len(rows) == 0 {
		err = sqlerr.Unsupported("a cast to an array of a table's rows, other than of ARRAY[] with elements").At(at)
	}
	return internalCall(arrayConstructor, types.ArrayOf(types.Record), rows...), err
}

// castToRow casts a null, or a record field by field, to a relation's row type.
func (s *scope) castToRow(syntax *pg.Node, relation *catalog.Header, at int32) (*expr.Expr, error) {
	to, values := rowTypeOf(relation), make([]*expr.Expr, len(relation.Columns))
	from, err := s.operand(syntax)
	if err != nil {
		return nil, err
	}
	cannotCast := sqlerr.At(at, sqlerr.CannotCoerce, "cannot cast type %s to %s", from.value().Type.Base(), relation.Name.Name)
	isNull := expr.False
	switch e := from.value(); {
	case from.isRow:
	case e.Op == expr.OpConst && e.Value.Null && e.Type == types.Unknown:
		isNull, from.items = expr.True, make([]*expr.Expr, len(values))
		for i := range values {
			from.items[i] = expr.Null(types.Unknown)
		}
	case e.Type == types.Unknown || e.Type.Category() == types.CategoryString:
		return nil, sqlerr.Unsupported("reading a record from text").At(at)
	case e.Type.Array && e.Type.Kind == types.KindRecord:
		return nil, sqlerr.Unsupported("a cast of nested arrays to a table's rows").At(at)
	case e.Type != types.Record || s.modelOf(e) == nil:
		return nil, cannotCast
	case s.modelOf(e).name == to.name:
		return e, nil
	case s.modelOf(e).name != "", constructed(e) == nil && s.wholeRows[e] == nil:
		return nil, cannotCast
	default:
		isNull = expr.IsNull(e)
		if from.items, _, err = s.fieldsOf(e, at); err != nil {
			return nil, err
		}
	}
	if len(from.items) != len(values) {
		return nil, cannotCast.WithDetail("Input has %d columns, and the type has %d.", len(from.items), len(values))
	}
	for i, column := range relation.Columns {
		if values[i], err = s.castTo(from.items[i], column.Type, at); err != nil {
			return nil, err
		}
	}
	if from.isRow {
		return namedRow(to.name, values, to.fields), nil
	}
	return expr.Case(types.Record, isNull, expr.Null(types.Record), namedRow(to.name, values, to.fields)), nil // even a null keeps its model
}

// checkOneRowType refuses to merge a relation's rows with other records into one value.
func (b *Binder) checkOneRowType(construct string, exprs []*expr.Expr) error {
	var first *model
	for _, e := range exprs {
		switch m := b.modelOf(e); {
		case m == nil:
		case first == nil:
			first = m
		case first.name == m.name:
		case first.name == "" || m.name == "":
			return sqlerr.At(b.locate(e), sqlerr.DatatypeMismatch, "%s types %s and record cannot be matched", construct, first.name+m.name)
		default:
			return sqlerr.At(b.locate(e), sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, m.name, first.name)
		}
	}
	return nil
}

var populatesRecord = regexp.MustCompile(`^jsonb?_populate_record(set)?$`)

// populate binds json_populate_record and its kin. A null record has no fields, and
// no record has its fields' modifiers, so each field's name and a null of its type follow the arguments.
func (s *scope) populate(call resolvedCall, n *pg.FuncCall) (*expr.Expr, error) {
	name := call.Declaration().Name
	if err := refuseAggregateSyntax(name, n); err != nil {
		return nil, err
	}
	m := s.modelOf(call.args[0])
	if m == nil {
		return nil, sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "could not determine row type for result of %s", name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	}
	for i, value := range m.values {
		call.args = append(call.args, textConst(m.fields[i]), expr.Null(value.Type))
	}
	if set, isSet := call.Declared.(*function.Set); isSet {
		return s.setCall(set, call, n.Location)
	}
	return expr.Call(call.Declared.(*function.Scalar), types.Record, call.args...), nil
}
