package session

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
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

func (s *Session) copyFrom(p *portal, stmt *bind.CopyFrom) (int64, error) {
	columns := make([]csv.Column, len(stmt.Columns))
	for i, column := range stmt.Columns {
		columns[i] = csv.Column{Name: column.Name, Type: column.Type, NotNull: column.NotNull}
	}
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

	var opened atomic.Bool
	stmt.Input.Open = func(ctx context.Context) (plan.Feed, error) {
		if opened.Swap(true) {
			return nil, sqlerr.New(sqlerr.ConnectionFailure, "COPY was interrupted, and its input cannot be read again")
		}
		// A failed attempt must not wait for a client that has paused.
		context.AfterFunc(ctx, func() { _ = input.Close() })
		return format.NewFeed(p.env, csv.Source{Input: input, Table: stmt.Table.Name.Name, MorselRows: stmt.Table.RowsPerBlock, Account: account}), nil
	}
	rows, _, err := s.insert(p, &stmt.Insert)
	if err == nil && !opened.Load() {
		_, err = io.Copy(io.Discard, input) // the plan could do without it, but the client sends it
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
	_, err = s.query(p, stmt.Query, func(batch *vector.Batch) error {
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
