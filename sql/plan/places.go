package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// places returns the address of each expression in the lists, leaving out nil ones.
func places(lists ...[]*expr.Expr) []**expr.Expr {
	var all []**expr.Expr
	for _, list := range lists {
		for i := range list {
			all = appendPlace(all, &list[i])
		}
	}
	return all
}

func appendPlace(all []**expr.Expr, place **expr.Expr) []**expr.Expr {
	if *place == nil {
		return all
	}
	return append(all, place)
}

func addresses(columns []expr.Column) []*expr.Column {
	all := make([]*expr.Column, len(columns))
	for i := range columns {
		all[i] = &columns[i]
	}
	return all
}

// appendPresent appends an optional column, which is absent if its id is zero.
func appendPresent(all []*expr.Column, column *expr.Column) []*expr.Column {
	if column.ID == 0 {
		return all
	}
	return append(all, column)
}

func cloneRows(rows [][]*expr.Expr) [][]*expr.Expr {
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i] = slices.Clone(row)
	}
	return rows
}
