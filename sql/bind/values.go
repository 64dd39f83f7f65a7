package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// values binds VALUES as a query, in which each column takes the common type of its cells.
func (s *scope) values(lists []*pg.Node) (*relation, error) {
	s.clause = inValues
	rows, err := parse.Map(lists, func(list *pg.Node) ([]*expr.Expr, error) {
		row, _, err := s.expandedExprs(list.GetList().Items)
		return row, err
	})
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			return nil, raggedValues(lists[i])
		}
	}
	cells := make([]*expr.Expr, len(rows))
	for column := range rows[0] {
		for i, row := range rows {
			cells[i] = row[column]
		}
		if _, err := s.unify("VALUES", cells); err != nil {
			return nil, err
		}
		for i, row := range rows {
			row[column] = cells[i]
		}
	}
	return s.tuples(rows, positionalNames("column", len(rows[0]))), nil
}

func raggedValues(list *pg.Node) error {
	return sqlerr.At(parse.Location(list.GetList().Items[0]), sqlerr.SyntaxError, "VALUES lists must all be the same length")
}

// tuples returns the relation of some rows, whose cells agree in type.
func (s *scope) tuples(rows [][]*expr.Expr, names []string) *relation {
	columns, cells := make([]expr.Column, len(names)), make([]*expr.Expr, len(rows))
	for i, name := range names {
		for j, row := range rows {
			cells[j] = row[i]
		}
		columns[i] = s.derivedColumn(name, s.sharedDomain(cells[0].Type, cells), cells...)
		s.lostColumns.Add(columns[i].ID)
	}
	rel := &relation{columns: slices.Clone(columns), names: names, single: len(rows) == 1}
	if cells := slices.Concat(rows...); len(s.schedule(cells)) > 0 {
		rel.node = &plan.Expand{Unary: plan.Over(s.supply(oneRow(), cells...)), Output: columns, Projections: rows}
	} else {
		rel.node = &plan.Values{Output: columns, Tuples: rows}
	}
	return rel
}
