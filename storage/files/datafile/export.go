package datafile

import (
	"bufio"
	"cmp"
	"io"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/jsonfile"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
)

// Exporter writes the rows of COPY TO.
type Exporter struct {
	env     *function.Env
	columns []catalog.Column
	kind    plan.FileFormat
	// format is set for those of PostgreSQL.
	format *csv.Format
	whole  bool
}

// NewExporter checks the options.
func NewExporter(env *function.Env, columns []catalog.Column, options []plan.CopyOption) (*Exporter, error) {
	sorted, err := sortCopyOptions(csv.To, options)
	if err != nil {
		return nil, err
	}
	given, err := ReadOptions(sorted.format, sorted.given)
	if err != nil {
		return nil, err
	}
	e := &Exporter{env: env, columns: columns, kind: sorted.format, whole: given.whole != nil && *given.whole}
	switch {
	case e.kind == plan.Workbook:
		return nil, sqlerr.Unsupported("writing a workbook")
	case e.whole && len(columns) != 1:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "COPY WHOLE takes exactly one column")
	case e.kind == plan.CSV:
		var described []csv.Column
		for _, column := range columns {
			described = append(described, csv.Column{Name: column.Name, Type: column.Type})
		}
		e.format, err = textFormat(csv.To, described, sorted.text)
	}
	return e, err
}

// Binary is what a client is told of the format.
func (e *Exporter) Binary() bool {
	return e.kind == plan.Parquet || e.kind == plan.CSV && e.format.IsBinary()
}

// Rows pushes batches to emit, each borrowed until it returns.
type Rows func(emit func(*vector.Batch) error) error

// ToFile writes a file, which appears only if all of it is written. It is compressed if its name says so.
func (e *Exporter) ToFile(a Access, path string, rows Rows) error {
	file, err := a.Create(e.env.Context, path)
	if err != nil {
		return err
	}
	defer file.Abort()
	// Parquet compresses its pages, and could not be read if it were compressed whole.
	outer, inner := bytestream.CompressionOf(path), bytestream.Compression("")
	if e.kind == plan.Parquet {
		outer, inner = inner, outer
	}
	const bufferSize = 256 << 10
	buffered := bufio.NewWriterSize(file, bufferSize)
	compressed, err := outer.NewWriter(buffered)
	if err != nil {
		return err
	}
	if err := e.write(compressed, inner, rows); err != nil {
		return err
	}
	if err := cmp.Or(compressed.Close(), buffered.Flush()); err != nil {
		return err
	}
	return file.Commit()
}

// To writes to a stream. Text is written a row at a time, as a client expects it.
func (e *Exporter) To(output io.Writer, rows Rows) error { return e.write(output, "", rows) }

func (e *Exporter) write(output io.Writer, pages bytestream.Compression, rows Rows) error {
	switch e.kind {
	case plan.CSV:
		return e.writeText(output, rows)
	case plan.JSON:
		return e.writeJSON(output, rows)
	}
	writer, err := parquetfile.NewWriter(e.env, output, e.columns, pages)
	if err != nil {
		return err
	}
	if err := rows(writer.Write); err != nil {
		return err
	}
	return writer.Close()
}

func (e *Exporter) writeJSON(output io.Writer, rows Rows) error {
	writer := jsonfile.NewWriter(e.env, e.columns, e.whole)
	var line []byte
	return rows(func(batch *vector.Batch) (err error) {
		for row := 0; row < batch.Len && err == nil; row++ {
			line = writer.AppendRow(line[:0], batch, row)
			_, err = output.Write(line)
		}
		return err
	})
}

func (e *Exporter) writeText(output io.Writer, rows Rows) error {
	writer := e.format.NewWriter(e.env)
	pending, err := writer.AppendHeader(nil)
	send := func() {
		if err == nil && len(pending) > 0 {
			_, err = output.Write(pending)
		}
		pending = pending[:0]
	}
	// Clients expect a line of names as a row of its own, but the binary header with the first row.
	if !e.format.IsBinary() {
		send()
	}
	if err != nil {
		return err
	}
	err = rows(func(batch *vector.Batch) error {
		for row := 0; row < batch.Len && err == nil; row++ {
			pending, err = writer.AppendRow(pending, batch, row)
			send()
		}
		return err
	})
	pending = writer.AppendTrailer(pending)
	send()
	return err
}
