package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/shoaldb/shoal/sql/expr"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (s *scope) rowExpr(n *pg.RowExpr) (*expr.Expr, error) {
	items, _, err := s.expandedExprs(n.Args)
	if err != nil {
		return nil, err
	}
	return s.record(items, positionalNames("f", len(items)), n.Location)
}

// wholeRow binds a source's name where a value is wanted.
func (b *binder) wholeRow(src *source, at int32) (*expr.Expr, error) {
	values, names := b.useFields(src.fields, at)
	if src.scalar {
		return values[0], nil
	}
	return b.record(values, names, at)
}

// record makes one value of several.
func (b *binder) record(_ []*expr.Expr, _ []string, at int32) (*expr.Expr, error) {
	return nil, sqlerr.Unsupported("type record").At(at)
}

// fieldsOf returns the fields of a value that has some.
func (b *binder) fieldsOf(e *expr.Expr, at int32) ([]*expr.Expr, []string, error) {
	return nil, nil, errorAt(at, sqlerr.WrongObjectType, "type %s is not composite", e.Type.Base())
}

func (b *binder) selectField(e *expr.Expr, name string, at int32) (*expr.Expr, error) {
	values, names, err := b.fieldsOf(e, at)
	if err != nil {
		return nil, err
	}
	if i := slices.Index(names, name); i >= 0 {
		return values[i], nil
	}
	return nil, errorAt(at, sqlerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
}
