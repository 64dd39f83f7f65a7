package session

import (
	"context"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
	"github.com/shoaldb/shoal/storage/csv"
)

func copyFormat(direction csv.Direction, columns []csv.Column, options []bind.Option) (*csv.Format, error) {
	converted := make([]csv.Option, len(options))
	for i, option := range options {
		converted[i] = csv.Option(option)
	}
	return csv.NewFormat(direction, columns, converted)
}

func copyColumns(env *function.Env, stmt *bind.CopyFrom) []csv.Column {
	columns := make([]csv.Column, len(stmt.Columns))
	for i, column := range stmt.Columns {
		columns[i] = csv.Column{Name: column.Name, Type: column.Type, NotNull: column.NotNull}
	}
	for i, value := range stmt.Defaults {
		if value != nil {
			columns[i].Default = func() (types.Value, error) { return expr.EvalConstant(env, value) }
		}
	}
	return columns
}

func (s *Session) copyFrom(p *portal, stmt *bind.CopyFrom) (int64, error) {
	columns := copyColumns(p.env, stmt)
	format, err := copyFormat(csv.From, columns, stmt.Options)
	if err != nil {
		return 0, err
	}
	account := s.engine.Node.Budget.Child("COPY", 0)
	defer account.Close()
	input, err := s.client.CopyIn(p.env.Context, len(columns), format.IsBinary())
	if err != nil {
		return 0, err
	}
	defer input.Close()

	feed := format.NewFeed(p.env, csv.Source{Input: input, Table: stmt.Table.Name.Name, MorselRows: stmt.Table.RowsPerBlock, Account: account})
	stmt.Input.Open = func(ctx context.Context) (plan.Feed, error) {
		// A load that has failed must not wait for a client that has paused.
		context.AfterFunc(ctx, func() { _ = input.Close() })
		return feed, nil
	}
	rows, err := s.insert(p, &stmt.Insert)
	if skipped := feed.Skipped(); err == nil && skipped > 0 {
		were := "rows were"
		if skipped == 1 {
			were = "row was"
		}
		s.notify(bind.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%d %s skipped due to data type incompatibility", skipped, were))
	}
	return rows, err
}

func (s *Session) copyTo(p *portal, stmt *bind.CopyTo) (rows int64, err error) {
	var columns []csv.Column
	for _, column := range queryColumns(stmt.Query) {
		columns = append(columns, csv.Column{Name: column.Name, Type: column.Type})
	}
	format, err := copyFormat(csv.To, columns, stmt.Options)
	if err != nil {
		return 0, err
	}
	writer := format.NewWriter(p.env)
	output := s.client.CopyOut(len(columns), format.IsBinary())
	pending, err := writer.AppendHeader(nil)
	send := func() {
		if err == nil && len(pending) > 0 {
			_, err = output.Write(pending)
		}
		pending = pending[:0]
	}
	// Clients expect a line of names as a row of its own, but the binary header with the first row.
	if !format.IsBinary() {
		send()
	}
	if err != nil {
		return 0, err
	}
	err = s.query(p, stmt.Query, func(batch *vector.Batch) error {
		for row := 0; row < batch.Len && err == nil; row++ {
			pending, err = writer.AppendRow(pending, batch, row)
			send()
		}
		rows += int64(batch.Len)
		return err
	})
	pending = writer.AppendTrailer(pending)
	if send(); err != nil {
		return 0, err
	}
	p.entry.AddRows(rows)
	return rows, output.Close()
}
