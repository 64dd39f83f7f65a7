package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// All records have one type, and each value describes its own fields. To know them
// while binding, the binder traces a record back to its constructors: its models.

const (
	rowConstructor   = "record_construct"
	namedConstructor = "record_construct_named" // takes the name of a row type, and then each name before its value
)

func (s *scope) rowExpr(n *pg.RowExpr) (*expr.Expr, error) {
	items, _, err := s.expandedExprs(n.Args)
	if err != nil {
		return nil, err
	}
	return row(items), nil
}

// row makes a record whose fields are called f1, f2 and so on.
func row(values []*expr.Expr) *expr.Expr {
	if len(values) == 0 {
		return namedRow("", nil, nil)
	}
	return internalCall(rowConstructor, types.Record, values...).MapArgs(untyped)
}

// namedRow makes a record whose fields have names. It is anonymous if typeName is empty.
func namedRow(typeName string, values []*expr.Expr, names []string) *expr.Expr {
	args := []*expr.Expr{textConst(typeName)}
	for i, value := range values {
		args = append(args, textConst(names[i]), value)
	}
	return internalCall(namedConstructor, types.Record, args...)
}

// model is a record's constructor, taken apart.
type model struct {
	rowType
	values []*expr.Expr
}

// constructed returns the parts of e, or nil if it is not a record's constructor.
func constructed(e *expr.Expr) *model {
	switch {
	case e.Op != expr.OpCall:
	case e.Func.Name == rowConstructor:
		return &model{rowType{fields: positionalNames("f", len(e.Args))}, e.Args}
	case e.Func.Name == namedConstructor:
		m := &model{rowType: rowType{name: e.Args[0].Value.Bytes}}
		for pair := range slices.Chunk(e.Args[1:], 2) {
			m.fields, m.values = append(m.fields, pair[0].Value.Bytes), append(m.values, pair[1])
		}
		return m
	}
	return nil
}

// modelsOf returns the models of records, or of arrays' records: one for each
// combination of fields' types. What is always null has none.
func (b *Binder) modelsOf(exprs ...*expr.Expr) (all []*model) {
	for _, e := range exprs {
		var models []*model
		switch m := constructed(e); {
		case m != nil:
			models = []*model{m}
		case e.Type.Kind != types.KindRecord:
		case e.Op == expr.OpColumn:
			models = b.models[e.Column]
		case e.Op == expr.OpCall && e.Func.Name == "record_field":
			for _, outer := range b.modelsOf(e.Args[0]) {
				if place := int(e.Args[1].Value.Int); place <= len(outer.values) {
					models = append(models, b.modelsOf(outer.values[place-1])...)
				}
			}
		case e.Op == expr.OpCall && e.Func.Name == comparedRecord:
			models = b.modelsOf(e.Args[0])
		default:
			models = b.modelsOf(e.Args...)
		}
		for _, m := range models {
			if !slices.ContainsFunc(all, func(other *model) bool { return b.alike(m, other) }) {
				all = append(all, m)
			}
		}
	}
	return all
}

// alike reports whether two models have fields of the same types, at every depth.
func (b *Binder) alike(x, y *model) bool {
	return x == y || slices.EqualFunc(x.values, y.values, func(v, w *expr.Expr) bool {
		return v.Type.Base() == w.Type.Base() && slices.EqualFunc(b.modelsOf(v), b.modelsOf(w), b.alike)
	})
}

// modelOf returns the first model of a record, or nil.
func (b *Binder) modelOf(e *expr.Expr) *model {
	if models := b.modelsOf(e); len(models) > 0 {
		return models[0]
	}
	return nil
}

// derivedColumn returns a new column that holds what the expressions give.
func (b *Binder) derivedColumn(name string, t types.Type, from ...*expr.Expr) expr.Column {
	column := b.ids.Column(name, t)
	if isCollatable(t) && b.knowsOnlyASCII(from...) {
		b.asciiColumns.Add(column.ID)
	}
	if t.Kind == types.KindRecord {
		b.models[column.ID] = b.modelsOf(from...)
	}
	return column
}

// fieldsOf returns the fields of a record.
func (b *Binder) fieldsOf(e *expr.Expr, at int32) ([]*expr.Expr, []string, error) {
	if e.Type != types.Record {
		return nil, nil, sqlerr.At(at, sqlerr.WrongObjectType, "type %s is not composite", e.Type.Base())
	}
	if src := b.wholeRows[e]; src != nil {
		values, names := b.useFields(src.fields, at)
		return values, names, nil
	}
	if m := constructed(e); m != nil {
		return m.values, m.fields, nil
	}
	m := b.modelOf(e)
	if m == nil {
		return nil, nil, sqlerr.At(at, sqlerr.WrongObjectType, "record type has not been registered")
	}
	return recordFields(b.once(e), typesOf(m.values)), m.fields, nil
}

func recordFields(record *expr.Expr, fieldTypes []types.Type) []*expr.Expr {
	fields := make([]*expr.Expr, len(fieldTypes))
	for i, t := range fieldTypes {
		fields[i] = internalCall("record_field", t, record, expr.Int(types.Int4, int64(i+1)))
	}
	return fields
}

// findMember returns the field of a record that has the name, or nil if e is no such record.
func (b *Binder) findMember(e *expr.Expr, name string, at int32) (*expr.Expr, error) {
	if src := b.wholeRows[e]; src != nil {
		return b.columnOf(src, name, at)
	}
	if e.Type != types.Record || b.modelOf(e) == nil {
		return nil, nil
	}
	values, names, err := b.fieldsOf(e, at)
	if place := slices.Index(names, name); place >= 0 {
		return values[place], nil
	}
	return nil, err
}

// selectField binds (e).name, which is a field or else the call name(e).
func (s *scope) selectField(e *expr.Expr, name string, at int32) (*expr.Expr, error) {
	if member, err := s.findMember(e, name, at); member != nil || err != nil {
		return member, err
	}
	if call, err := s.postfixCall(name, e, at); call != nil || err != nil {
		return call, err
	}
	if e.Type != types.Record {
		return nil, sqlerr.At(at, sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, e.Type.Base())
	}
	return nil, sqlerr.At(at, sqlerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
}

// postfixCall binds name(arg) where it was written as a field. It returns nil if there is no such function.
func (s *scope) postfixCall(name string, arg *expr.Expr, at int32) (*expr.Expr, error) {
	args := []*expr.Expr{arg}
	if e, err := s.typeFunction(name, at, args); e != nil || err != nil {
		return e, err
	}
	if _, undefined := s.resolveCall(name, at, args); undefined != nil {
		return nil, nil
	}
	return s.callWith(name, &pg.FuncCall{Location: at}, args)
}
