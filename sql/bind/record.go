package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

// All records have one type, and each value describes its own fields. To select a
// field at a known type, the binder traces a record back to its constructor.

const (
	rowConstructor   = "record_construct"
	namedConstructor = "record_construct_named" // takes each name before its value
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
		return expr.Const(types.Record, types.Value{})
	}
	return internalCall(rowConstructor, types.Record, values...).MapArgs(untyped)
}

func namedRow(values []*expr.Expr, names []string) *expr.Expr {
	if len(values) == 0 {
		return row(nil)
	}
	var args []*expr.Expr
	for i, value := range values {
		args = append(args, textConst(names[i]), value)
	}
	return internalCall(namedConstructor, types.Record, args...)
}

// constructed returns the fields of e, if it is a record's constructor.
func constructed(e *expr.Expr) (values []*expr.Expr, names []string, ok bool) {
	switch {
	case e == nil || e.Op != expr.OpCall:
	case e.Func.Name == rowConstructor:
		return e.Args, positionalNames("f", len(e.Args)), true
	case e.Func.Name == namedConstructor:
		for pair := range slices.Chunk(e.Args, 2) {
			names, values = append(names, pair[0].Value.Bytes), append(values, pair[1])
		}
		return values, names, true
	}
	return nil, nil, false
}

// modelOf returns the constructor of a record, or of an array's records, or nil if it is not known.
func (b *binder) modelOf(exprs ...*expr.Expr) *expr.Expr {
	for _, e := range exprs {
		var model *expr.Expr
		switch _, _, isConstructor := constructed(e); {
		case isConstructor:
			return e
		case e.Type.Kind != types.KindRecord:
		case e.Op == expr.OpColumn:
			model = b.models[e.Column]
		case e.Op == expr.OpCall && e.Func.Name == "record_field":
			values, _, _ := constructed(b.modelOf(e.Args[0]))
			if place := int(e.Args[1].Value.Int); place <= len(values) {
				model = b.modelOf(values[place-1])
			}
		default:
			model = b.modelOf(e.Args...)
		}
		if model != nil {
			return model
		}
	}
	return nil
}

// derivedColumn returns a new column that holds what the expressions give.
func (b *binder) derivedColumn(name string, t types.Type, from ...*expr.Expr) expr.Column {
	column := b.ids.Column(name, t)
	if t.Kind == types.KindRecord {
		b.models[column.ID] = b.modelOf(from...)
	}
	return column
}

// fieldsOf returns the fields of a record.
func (b *binder) fieldsOf(e *expr.Expr, at int32) ([]*expr.Expr, []string, error) {
	if e.Type != types.Record {
		return nil, nil, errorAt(at, sqlerr.WrongObjectType, "type %s is not composite", e.Type.Base())
	}
	model := b.modelOf(e)
	values, names, known := constructed(model)
	if !known {
		return nil, nil, errorAt(at, sqlerr.WrongObjectType, "record type has not been registered")
	} else if model == e {
		return values, names, nil
	}
	return recordFields(b.once(e), typesOf(values)), names, nil
}

func recordFields(record *expr.Expr, fieldTypes []types.Type) []*expr.Expr {
	fields := make([]*expr.Expr, len(fieldTypes))
	for i, t := range fieldTypes {
		fields[i] = internalCall("record_field", t, record, expr.Int(types.Int4, int64(i+1)))
	}
	return fields
}

func (b *binder) selectField(e *expr.Expr, name string, at int32) (*expr.Expr, error) {
	values, names, err := b.fieldsOf(e, at)
	if err != nil {
		return nil, err
	}
	place := slices.Index(names, name)
	if place < 0 {
		return nil, errorAt(at, sqlerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	} else if slices.Contains(names[place+1:], name) {
		return nil, errorAt(at, sqlerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
	}
	return values[place], nil
}

// checkComparableRecords refuses records that are known to differ in their fields.
func (b *binder) checkComparableRecords(left, right *expr.Expr) error {
	lefts, _, leftKnown := constructed(b.modelOf(left))
	rights, _, rightKnown := constructed(b.modelOf(right))
	if !leftKnown || !rightKnown {
		return nil
	} else if len(lefts) != len(rights) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	for i := range lefts {
		if a, b := lefts[i].Type.Base(), rights[i].Type.Base(); a != b {
			return sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", a, b, i+1)
		}
		if err := checkOrdered(lefts[i].Type, "an equality", nowhere); err != nil {
			return err
		}
	}
	return nil
}

// padding is the side of an outer join that is filled with nulls for unmatched rows.
type padding struct {
	scope *scope
	side  *plan.Node
	// matched is null in the filled rows. It is added to the side when it is first wanted.
	matched expr.Column
}

// wholeRow binds a source's name where a value is wanted.
func (b *binder) wholeRow(src *source, at int32) *expr.Expr {
	values, names := b.useFields(src.fields, at)
	if src.scalar {
		return values[0]
	}
	return b.unlessPadded(src, namedRow(values, names))
}

// unlessPadded returns e, or null for the rows in which an outer join has made up the source's.
func (b *binder) unlessPadded(src *source, e *expr.Expr) *expr.Expr {
	p := src.padding
	if p == nil {
		return e
	}
	if p.matched.ID == 0 {
		p.matched = b.ids.Column("matched", types.Bool)
		marked := plan.Keep(*p.side, (*p.side).Columns())
		marked.Add(p.matched, expr.True)
		*p.side, b.owners[p.matched.ID], p.scope.matched = marked, p.scope, append(p.scope.matched, p.matched)
	}
	return expr.Case(e.Type, p.matched.Ref(), e, expr.Null(e.Type))
}

// passMatched carries the columns that were added late to outer joins through the projections above them.
func (s *scope) passMatched(root plan.Node) {
	for _, column := range s.matched {
		passUp(root, column)
	}
	s.matched = nil
}

func passUp(node plan.Node, column expr.Column) (found bool) {
	project, isProject := node.(*plan.Project)
	if isProject && slices.Contains(project.Output, column) {
		return true
	}
	found = slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return passUp(*input, column) })
	if found && isProject {
		project.Add(column, column.Ref())
	}
	return found
}
