package datafile

import (
	"bufio"
	"io"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
)

// Exporter writes the rows of COPY TO.
type Exporter struct {
	env     *function.Env
	columns []catalog.Column
	// format is nil for Parquet.
	format *csv.Format
}

// NewExporter checks the options.
func NewExporter(env *function.Env, columns []catalog.Column, options []plan.CopyOption) (*Exporter, error) {
	e := &Exporter{env: env, columns: columns}
	kind, err := copyFileFormat(options)
	if err != nil || kind == plan.Parquet {
		return e, err
	}
	var described []csv.Column
	for _, column := range columns {
		described = append(described, csv.Column{Name: column.Name, Type: column.Type})
	}
	e.format, err = textFormat(csv.To, described, options)
	return e, err
}

// Binary is what a client is told of the format.
func (e *Exporter) Binary() bool { return e.format == nil || e.format.IsBinary() }

// Rows pushes batches to emit, each borrowed until it returns.
type Rows func(emit func(*vector.Batch) error) error

// ToFile writes a file, which appears only if all of it is written.
func (e *Exporter) ToFile(a Access, path string, rows Rows) error {
	file, err := a.Create(e.env.Context, path)
	if err != nil {
		return err
	}
	defer file.Abort()
	const bufferSize = 256 << 10
	buffered := bufio.NewWriterSize(file, bufferSize)
	if err := e.To(buffered, rows); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Commit()
}

// To writes to a stream. Text is written a row at a time, as a client expects it.
func (e *Exporter) To(output io.Writer, rows Rows) error {
	if e.format != nil {
		return e.writeText(output, rows)
	}
	writer, err := parquetfile.NewWriter(e.env, output, e.columns)
	if err != nil {
		return err
	}
	if err := rows(writer.Write); err != nil {
		return err
	}
	return writer.Close()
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
