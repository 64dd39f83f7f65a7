package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// All anonymous records have one type, and each value describes its own fields. To know them
// while binding, the binder traces a record back to its constructors: its models.

const (
	rowConstructor   = "record_construct"
	namedConstructor = "record_construct_named" // takes each name before its value
	fieldSelector    = "record_field"
)

func (s *scope) rowExpr(n *pg.RowExpr) (*expr.Expr, error) {
	items, _, err := s.expandedExprs(n.Args)
	if err != nil {
		return nil, err
	}
	return row(items), nil
}

// row makes a record whose fields are called f1, f2 and so on. As in PostgreSQL, a literal among them stays of unknown type.
func row(values []*expr.Expr) *expr.Expr {
	return internalCall(rowConstructor, types.Record, values...)
}

// namedRow makes a record whose fields have names.
func namedRow(values []*expr.Expr, names []string) *expr.Expr {
	var args []*expr.Expr
	for i, value := range values {
		args = append(args, textConst(names[i]), value)
	}
	return internalCall(namedConstructor, types.Record, args...)
}

// model is a record's constructor, taken apart.
type model struct {
	fields []string
	values []*expr.Expr
}

// constructed returns the parts of e, or nil if it is not a record's constructor.
func constructed(e *expr.Expr) *model {
	switch {
	case e.Op != expr.OpCall:
	case e.Func.Name == rowConstructor:
		return &model{fieldNames(e.Type, len(e.Args)), e.Args}
	case e.Func.Name == namedConstructor:
		m := &model{}
		for pair := range slices.Chunk(e.Args, 2) {
			m.fields, m.values = append(m.fields, pair[0].Value.Bytes), append(m.values, pair[1])
		}
		return m
	}
	return nil
}

func fieldNames(t types.Type, count int) []string {
	names := positionalNames("f", count)
	for i := 0; t.Defined != nil && i < count; i++ {
		names[i] = t.Defined.Attributes[i].Name
	}
	return names
}

// modelOfType returns the model that all values of a composite have.
func modelOfType(t types.Type) *model {
	m := &model{fields: fieldNames(t, len(t.Defined.Attributes))}
	for _, a := range t.Defined.Attributes {
		m.values = append(m.values, expr.Null(a.Type))
	}
	return m
}

// modelsOf returns the models of records, or of arrays' records: one for each
// combination of fields' types. What is always null has none.
func (b *Binder) modelsOf(exprs ...*expr.Expr) (all []*model) {
	for _, e := range exprs {
		var models []*model
		switch m := constructed(e); {
		case e.Type.Kind != types.KindRecord:
		case e.Type.Defined != nil:
			models = []*model{modelOfType(e.Type)}
		case m != nil:
			models = []*model{m}
		case e.Op == expr.OpColumn:
			models = b.models[e.Column]
		case e.Op == expr.OpCall && e.Func.Name == fieldSelector:
			for _, outer := range b.modelsOf(e.Args[0]) {
				if place := int(e.Args[1].Value.Int); place <= len(outer.values) {
					models = append(models, b.modelsOf(outer.values[place-1])...)
				}
			}
		case e.Op == expr.OpCall && (e.Func.Name == comparedRecord || e.Func.Name == searchedRecord):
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
		return v.Type.Base() == w.Type.Base() && (v.Type.Defined != nil || slices.EqualFunc(b.modelsOf(v), b.modelsOf(w), b.alike))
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
	column := b.newColumn(name, t)
	if isCollatable(t) {
		b.setCollation(column, b.collationOf(from...))
	}
	if t.Element() == types.Record {
		b.models[column.ID] = b.modelsOf(from...)
	}
	return column
}

// copiedColumn returns a new column that holds just what e gives.
func (b *Binder) copiedColumn(name string, e *expr.Expr) expr.Column {
	column := b.derivedColumn(name, b.declaredType(e), e)
	b.passLoss(e, column)
	return column
}

var errUnregistered = sqlerr.New(sqlerr.WrongObjectType, "record type has not been registered")

// noteIfLost marks an anonymous record that has come through a construct which in PostgreSQL forgets its fields.
func (b *Binder) noteIfLost(syntax *pg.Node, e *expr.Expr) {
	if e.Type != types.Record {
		return
	}
	switch syntax.Node.(type) {
	case *pg.Node_CaseExpr, *pg.Node_CoalesceExpr, *pg.Node_MinMaxExpr, *pg.Node_AExpr, *pg.Node_SubLink:
		b.lostRecords[e] = true
	case *pg.Node_AIndirection:
		if e.Op != expr.OpColumn { // a field of a whole row is just that column
			b.lostRecords[e] = true
		}
	case *pg.Node_FuncCall:
		if d := b.deferred[e.Column]; d != nil && d.kind >= deferredSet {
			b.lostRecords[e] = true
		}
	}
}

// isLost is false within stored SQL, which an older version may have accepted.
func (b *Binder) isLost(e *expr.Expr) bool {
	return e.Type == types.Record && b.stored == nil && (b.lostRecords[e] || b.lostColumns.Has(e.Column))
}

func (b *Binder) passLoss(from *expr.Expr, to expr.Column) {
	if b.isLost(from) {
		b.lostColumns.Add(to.ID)
	}
}

// fieldsOf returns the fields of a record.
func (b *Binder) fieldsOf(e *expr.Expr, at int32) (values []*expr.Expr, names []string, _ error) {
	if !e.Type.Is(types.KindRecord) {
		return nil, nil, sqlerr.At(at, sqlerr.WrongObjectType, "type %s is not composite", b.declaredType(e).Base())
	}
	if src := b.wholeRows[e]; src != nil {
		values, names = b.useFields(src.fields, at)
		return values, names, nil
	}
	m := b.modelOf(e)
	if m == nil {
		return nil, nil, errUnregistered.At(at)
	}
	if constructed(e) == nil {
		e = b.once(e)
	}
	for i := range m.values {
		values = append(values, b.fieldAt(e, m, i))
	}
	return values, m.fields, nil
}

// fieldAt returns one field of a record that has a model. An unknown literal becomes text.
func (b *Binder) fieldAt(record *expr.Expr, m *model, place int) *expr.Expr {
	if record.Type.IsComposite() {
		b.resolution.noteField(record.Type, place)
	} else if constructed(record) != nil {
		return untyped(m.values[place])
	}
	field := recordField(record, place, b.declaredType(m.values[place]))
	if field.Type == types.Unknown {
		return expr.Cast(field, types.Text)
	}
	return field
}

func recordField(record *expr.Expr, place int, t types.Type) *expr.Expr {
	return internalCall(fieldSelector, t, record, expr.Int(types.Int4, int64(place+1)))
}

func recordFields(record *expr.Expr, fieldTypes []types.Type) []*expr.Expr {
	fields := make([]*expr.Expr, len(fieldTypes))
	for i, t := range fieldTypes {
		fields[i] = recordField(record, i, t)
	}
	return fields
}

// findMember returns the field of a record that has the name, or nil if e is no such record.
func (b *Binder) findMember(e *expr.Expr, name string, at int32) (*expr.Expr, error) {
	switch src := b.wholeRows[e]; {
	case !e.Type.Is(types.KindRecord) || b.isLost(e) && b.lostRecords[e]:
		return nil, nil
	case src != nil:
		return b.columnOf(src, name, at)
	case b.isLost(e):
		return nil, errUnregistered.At(at)
	}
	if m := b.modelOf(e); m != nil && slices.Contains(m.fields, name) {
		return b.fieldAt(e, m, slices.Index(m.fields, name)), nil
	}
	return nil, nil
}

// selectField binds (e).name, which is a field or else the call name(e).
func (s *scope) selectField(e *expr.Expr, written *pg.String, at int32) (*expr.Expr, error) {
	name := written.Sval
	if s.stored != nil {
		name = fieldName(s.Catalog, name)
	}
	if e.Type.IsComposite() && s.wholeRows[e] == nil {
		s.resolution.noteSelection(written, e.Type, name)
	}
	if member, err := s.findMember(e, name, at); member != nil || err != nil {
		return member, err
	}
	if call, err := s.postfixCall(name, e, at); call != nil || err != nil {
		return call, err
	}
	switch t := s.declaredType(e); {
	case t.IsComposite():
		return nil, sqlerr.At(at, sqlerr.UndefinedColumn, `column "%s" not found in data type %s`, name, t)
	case t != types.Record:
		return nil, sqlerr.At(at, sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, t.Base())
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
		return s.postfixRoutine(name, args, at)
	}
	return s.callWith(name, &pg.FuncCall{Location: at}, args)
}
