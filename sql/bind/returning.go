package bind

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// returning binds RETURNING where the target's name stands for its new row, whose values are the given columns.
func (in *inserter) returning(targets []*pg.Node, target *source, row []expr.Column) ([]*expr.Expr, error) {
	if len(row) > 0 {
		target.padding = nil
	}
	for i, column := range row {
		target.fields[i].value, in.owners[column.ID] = column.Ref(), in.scope
	}
	in.watch(in.table, target)
	list, err := in.selectList(inReturning, targets)
	if err != nil {
		return nil, err
	} else if len(list.values) == 0 {
		return nil, errorAt(location(targets[0]), sqlerr.SyntaxError, "RETURNING must have at least one column")
	}
	in.returned = list.names
	return mapAll(list.values, in.typed)
}

// finishWrite makes the statement that stores the rows, whose last columns are any that it returns.
func (in *inserter) finishWrite(rows plan.Node, statement func(rows plan.Node) (Statement, error)) (Statement, error) {
	if in.returned == nil {
		return statement(rows)
	}
	columns := rows.Columns()
	input := &plan.External{Name: "RETURNING"}
	for _, column := range columns[:len(columns)-len(in.returned)] {
		input.Output = append(input.Output, in.ids.Column(column.Name, column.Type))
	}
	write, err := statement(input)
	return &Returning{
		Write: write, Table: in.table, Names: in.returned, input: input, written: len(input.Output),
		Rows: &plan.Query{Root: rows, Names: slices.Concat(columnNames(input.Output), in.returned), IDs: in.ids},
	}, err
}

// Supply takes the result of Rows, which must last until Write has run, and returns the client's part of it.
func (r *Returning) Supply(rows *vector.Batch) *vector.Batch {
	r.input.Open = func(context.Context) (plan.Feed, error) {
		return &batchFeed{&vector.Batch{Len: rows.Len, Columns: rows.Columns[:r.written]}}, nil
	}
	return &vector.Batch{Len: rows.Len, Columns: rows.Columns[r.written:]}
}
