package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/jsonfile"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// transfer is how one file goes into the table.
type transfer struct {
	path    string
	outline datafile.Outline
	files   *plan.Files
	// targets has the table's column for each of the files' fields.
	targets []catalog.Column
}

// misledError is a record of JSON that the sample did not prepare for.
type misledError struct{ error }

func (e misledError) Unwrap() error { return e.error }

// send runs one COPY, and returns its count of rows.
func (l *loader) send(ctx context.Context, t transfer) (int64, error) {
	s, err := l.files.take(t.path, l.options)
	if err != nil {
		return 0, err
	}
	defer s.close()
	if len(t.outline.Columns) == 0 {
		l.report.decided(s.Name, "it has no rows")
		return 0, nil
	}
	names := make([]string, len(t.targets))
	for i, target := range t.targets {
		names[i] = text.QuoteIdentifier(target.Name)
	}
	statement := "COPY " + l.table + " (" + strings.Join(names, ", ") + ") FROM STDIN"
	write := func(out io.Writer) error {
		_, err := io.Copy(out, s.JSON())
		return err
	}
	if l.goesAsItIs(t) {
		statement += fmt.Sprintf(" (FORMAT json, STRICT, WHOLE %t)", t.files.Whole)
	} else {
		feed, err := s.Feed(l.env, datafile.Request{Files: t.files, Columns: t.files.Fields})
		if err != nil {
			return 0, err
		}
		write = func(out io.Writer) error { return writeCopyText(l.env, t, feed, out) }
	}
	l.report.decided(s.Name, s.Decisions()...)
	rows, err := l.copy(ctx, s.Name, statement, write)
	if s.Format == plan.JSON && sqlerr.Is(err, sqlerr.DatatypeMismatch) {
		return 0, misledError{err}
	}
	return rows, err
}

// goesAsItIs reports whether the server would make of a file's text just what this process would, which saves parsing it twice.
func (l *loader) goesAsItIs(t transfer) bool {
	fields := catalog.Names(t.files.Fields)
	if t.outline.Format != plan.JSON || l.given["types"] != "" || l.given["columns"] != "" || !slices.Equal(fields, t.files.Inside) || len(t.files.Folders) > 0 {
		return false
	}
	// On a second attempt, the values that STRICT refused may be ones that the table's types take.
	if l.columns != nil && l.options.SamplesAll() {
		return false
	}
	for i, position := range tabular.Match(fields, catalog.Names(t.outline.Columns)) {
		if !t.files.Whole && (position < 0 || !jsonfile.Fits(t.outline.Columns[i].Type, t.targets[position].Type)) {
			return false
		}
	}
	return true
}

func (l *loader) copy(ctx context.Context, name, statement string, write func(io.Writer) error) (int64, error) {
	rows, produced := io.Pipe()
	failure := make(chan error, 1)
	go func() {
		err := write(produced)
		failure <- err
		produced.CloseWithError(err)
	}()
	tag, err := l.conn.CopyFrom(ctx, rows, statement)
	_ = rows.Close() // never fails
	ours := <-failure
	remote, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case ours != nil && !errors.Is(ours, io.ErrClosedPipe):
		if sqlerr.Is(ours, sqlerr.InternalError) {
			ours = tabular.Placed(ours, name, 0)
		}
		return 0, ours
	case refused && strings.HasPrefix(remote.Message, "STDIN"):
		return 0, &sqlerr.Error{Code: sqlerr.Code(remote.Code), Message: name + strings.TrimPrefix(remote.Message, "STDIN"), Detail: remote.Detail, Hint: remote.Hint, Where: remote.Where}
	case err != nil:
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return tag.RowsAffected(), nil
}

// checkExact refuses the values of a batch that their columns in the table would round.
func (t transfer) checkExact(env *function.Env, b *vector.Batch) error {
	for i, target := range t.targets {
		field, wide := t.files.Fields[i], unrounded(target.Type)
		if field.Type == target.Type || wide == target.Type {
			continue
		}
		input := expr.Column{ID: 1, Type: field.Type}
		value := input.Ref()
		if field.Type != wide {
			value = expr.Cast(expr.Cast(value, types.Text), wide)
		}
		differs := expr.Compare(vector.NotEqual, value, expr.Cast(expr.Cast(value, target.Type), wide))
		rows, err := expr.NewFilter(env, differs, []expr.Column{input}).Rows(&vector.Batch{Len: b.Len, Columns: b.Columns[i : i+1]})
		if err == nil && len(rows) > 0 {
			shown := codec.FormatValue(env, field.Type, b.Columns[i].Value(int(rows[0])))
			err = sqlerr.New(sqlerr.NumericValueOutOfRange, "%s would be rounded to fit the type %s", shown, target.Type.Format()).
				WithHint("Alter the column's type, or to round, give it that type in the option types.")
		}
		if err != nil {
			return tabular.Placed(tabular.InColumn(err, target.Name), t.outline.Name, 0)
		}
	}
	return nil
}

// writeCopyText converts morsels on every core, and writes them in order.
func writeCopyText(env *function.Env, t transfer, feed plan.Feed, out io.Writer) error {
	columns := make([]csv.Column, len(t.files.Fields))
	for i, column := range t.files.Fields {
		columns[i] = csv.Column{Name: column.Name, Type: column.Type}
	}
	format, err := csv.NewFormat(csv.To, columns, nil)
	if err != nil {
		return err
	}
	stop := make(chan struct{})
	defer close(stop)
	var running []*conversion
	for ended := false; !ended || len(running) > 0; running = running[1:] {
		for !ended && len(running) < runtime.GOMAXPROCS(0) {
			morsel, err := feed.Next()
			ended = morsel == nil
			writer := format.NewWriter(env)
			running = append(running, startConversion(morsel, err, stop, func(b *vector.Batch) (piece []byte, err error) {
				err = t.checkExact(env, b)
				for row := 0; row < b.Len && err == nil; row++ {
					piece, err = writer.AppendRow(piece, b, row)
				}
				return piece, err
			}))
		}
		if err := running[0].writeTo(out); err != nil {
			return err
		}
	}
	return nil
}

// conversion is a morsel on its way to text. err may be read once pieces is closed.
type conversion struct {
	pieces chan []byte
	err    error
}

func startConversion(morsel plan.Morsel, failure error, stop <-chan struct{}, spell func(*vector.Batch) ([]byte, error)) *conversion {
	const piecesAhead = 64
	c := &conversion{pieces: make(chan []byte, piecesAhead), err: failure}
	go func() {
		defer close(c.pieces)
		if morsel == nil {
			return
		}
		var picker vector.BatchPicker
		c.err = morsel(func(b *vector.Batch) error {
			for from := 0; from < b.Len; from += vector.BatchSize {
				piece, err := spell(picker.Slice(b.Columns, from, min(from+vector.BatchSize, b.Len)))
				if err != nil {
					return err
				}
				select {
				case c.pieces <- piece:
				case <-stop:
					return io.ErrClosedPipe
				}
			}
			return nil
		})
	}()
	return c
}

func (c *conversion) writeTo(out io.Writer) error {
	for piece := range c.pieces {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return c.err
}
