package session

import (
	"context"
	"io"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/datafile"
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

func (s *Session) copyFrom(p *portal, stmt *bind.CopyFrom) (rows int64, err error) {
	progress, stop := s.trackLoad(stmt)
	defer stop()
	if parquet, err := isParquet(stmt.Options); err != nil {
		return 0, err
	} else if parquet {
		return s.copyFromParquet(p, stmt, progress)
	}
	format, err := copyFormat(csv.From, copyColumns(p.env, stmt), stmt.Options)
	if err != nil {
		return 0, err
	}
	account := s.engine.Node.Budget.Child("COPY", 0)
	defer account.Close()
	var feeds []*csv.Feed
	read := func(name string, input io.Reader) plan.Feed {
		feeds = append(feeds, format.NewFeed(p.env, csv.Source{Input: input, Table: name, MorselRows: stmt.Table.RowsPerBlock, Account: account}))
		return feeds[len(feeds)-1]
	}
	if stmt.Path == "" {
		rows, err = s.copyFromClient(p, stmt, progress, format.IsBinary(), read)
	} else {
		rows, err = s.copyFromFiles(p, stmt, progress, func(file plan.File, input datafile.Input) (plan.Feed, error) {
			return read(stmt.Table.Name.Name+" from "+file.Path, datafile.Sequential(input, file)), nil
		})
	}
	var skipped int64
	for _, feed := range feeds {
		skipped += feed.Skipped()
	}
	if err == nil && skipped > 0 {
		were := "rows were"
		if skipped == 1 {
			were = "row was"
		}
		s.notify(bind.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%d %s skipped due to data type incompatibility", skipped, were))
	}
	return rows, err
}

func (s *Session) copyFromClient(p *portal, stmt *bind.CopyFrom, progress *loadProgress, binary bool, read func(string, io.Reader) plan.Feed) (int64, error) {
	input, err := s.client.CopyIn(p.env.Context, len(stmt.Columns), binary)
	if err != nil {
		return 0, err
	}
	defer input.Close()
	return s.load(p, stmt, func(ctx context.Context) (plan.Feed, error) {
		// A load that has failed must not wait for a client that has paused.
		context.AfterFunc(ctx, func() { _ = input.Close() })
		return countedFeed{read(stmt.Table.Name.Name, countedReader{input, progress}), progress}, nil
	})
}

func (s *Session) copyTo(p *portal, stmt *bind.CopyTo) (rows int64, err error) {
	if parquet, err := isParquet(stmt.Options); err != nil {
		return 0, err
	} else if parquet {
		return s.copyToParquet(p, stmt)
	}
	var columns []csv.Column
	for _, column := range queryColumns(stmt.Query) {
		columns = append(columns, csv.Column{Name: column.Name, Type: column.Type})
	}
	format, err := copyFormat(csv.To, columns, stmt.Options)
	if err != nil {
		return 0, err
	}
	writer := format.NewWriter(p.env)
	output, err := s.openCopyOutput(p, stmt, format.IsBinary())
	if err != nil {
		return 0, err
	}
	defer output.abort()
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
