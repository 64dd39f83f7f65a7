package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
	"github.com/shoaldb/shoal/storage/files/sheet"
)

// source is a file that is being loaded.
type source struct {
	name    string
	columns []catalog.Column
	// named is false if the columns have only their places.
	named bool
	feed  plan.Feed
	close func()
}

// open tells Parquet from CSV by the file's first bytes.
func (l *loader) open(path string) (_ *source, err error) {
	s, input := &source{name: path, named: true, close: func() {}}, l.stdin
	var regular *io.SectionReader
	if path == "-" {
		s.name = "standard input"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		input, s.close = file, func() { _ = file.Close() }
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			regular = io.NewSectionReader(datafile.Pin(file, info), 0, info.Size())
			input = regular
		}
	}
	buffered := bufio.NewReader(input)
	if magic, _ := buffered.Peek(4); string(magic) != "PAR1" {
		err = l.openSheet(s, l.progress.reader(buffered))
	} else if regular == nil {
		err = fmt.Errorf("%s cannot be Parquet, which is read from its end", s.name)
	} else {
		err = l.openParquet(s, regular)
	}
	if err != nil {
		s.close()
	}
	return s, err
}

func (l *loader) openParquet(s *source, file *io.SectionReader) error {
	opened, err := parquetfile.Open(l.env, s.name, l.progress.readerAt(file), file.Size())
	if err != nil {
		return err
	}
	s.columns = opened.Columns()
	s.feed, err = datafile.ParquetRequest{Columns: s.columns}.Feed(l.env, s.name, opened)
	return err
}

func (l *loader) openSheet(s *source, input io.Reader) (err error) {
	var opened *sheet.File
	switch {
	case l.columns == nil:
		opened, err = datafile.OpenSheet(s.name, input, l.options, l.parseType)
	case l.created:
		opened, err = datafile.ReopenSheet(s.name, input, l.options, l.columns)
	default:
		opened, err = l.openSheetForTable(s.name, input)
	}
	if err != nil {
		return err
	}
	s.columns, s.named = opened.Columns(), opened.HasHeader()
	positions := make([]int, len(s.columns))
	for i := range positions {
		positions[i] = i
	}
	s.feed = opened.Feed(l.env, positions)
	return nil
}

// openSheetForTable reads each column as the type that the table has for it.
func (l *loader) openSheetForTable(name string, input io.Reader) (*sheet.File, error) {
	options, err := datafile.ReadSheetOptions(l.options)
	if err != nil {
		return nil, err
	}
	options.Types = map[string]types.Type{}
	for position, column := range l.columns {
		options.Types[sheet.PositionalName(position)] = column.Type
	}
	for _, column := range l.columns {
		options.Types[sheet.FoldName(column.Name)] = column.Type
	}
	return sheet.Open(name, input, options)
}

// writeCopyText converts morsels on every core, and writes them in order.
func writeCopyText(env *function.Env, s *source, out io.Writer) error {
	columns := make([]csv.Column, len(s.columns))
	for i, column := range s.columns {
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
			morsel, err := s.feed.Next()
			ended = morsel == nil
			running = append(running, startConversion(morsel, err, format.NewWriter(env), stop))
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

func startConversion(morsel plan.Morsel, failure error, writer *csv.Writer, stop <-chan struct{}) *conversion {
	const piecesAhead = 16
	c := &conversion{pieces: make(chan []byte, piecesAhead), err: failure}
	go func() {
		defer close(c.pieces)
		if morsel == nil {
			return
		}
		c.err = morsel(func(b *vector.Batch) (err error) {
			var piece []byte
			for row := 0; row < b.Len && err == nil; row++ {
				piece, err = writer.AppendRow(piece, b, row)
			}
			select {
			case c.pieces <- piece:
				return err
			case <-stop:
				return io.ErrClosedPipe
			}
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
