package datafile

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/jsonfile"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
	"github.com/shoaldb/shoal/storage/files/sheet"
	"github.com/shoaldb/shoal/storage/files/tabular"
	"github.com/shoaldb/shoal/storage/files/workbook"
)

// File is an open file of any format. It can be read once, and must be closed.
type File struct {
	Name   string
	Format plan.FileFormat

	options *Options
	// One of these reads it. A workbook has both a book and a sheet.
	parquet *parquetfile.File
	json    *jsonfile.File
	sheet   *sheet.File
	book    *workbook.Sheet
}

// Open reads a sample of a file, or its footer. Parquet takes an *io.SectionReader.
// Without a format, or for CSV, which may be a workbook, the file's first bytes tell.
func Open(env *function.Env, name string, format plan.FileFormat, input io.Reader, options *Options) (_ *File, err error) {
	f := &File{Name: name, Format: format, options: options}
	if format == plan.Parquet {
		content := input.(*io.SectionReader)
		f.parquet, err = parquetfile.Open(env, name, content, content.Size())
		return f, err
	}
	buffered := bufio.NewReader(input)
	magic, _ := buffered.Peek(len(workbook.Magic)) // an error comes again at the next read
	if format == plan.Workbook || format != plan.JSON && (string(magic) == workbook.Magic || string(magic) == workbook.OldMagic) {
		f.Format = plan.Workbook
		return f, f.openWorkbook(buffered)
	}
	text, err := bytestream.Text(buffered, options.encoding)
	if err != nil {
		return nil, tabular.Placed(err, name, 0)
	}
	if format == "" {
		f.Format, text = tellText(text)
	}
	switch {
	case f.Format == plan.JSON:
		f.json, err = jsonfile.Open(name, text, options.sheet.SampleSize)
	case options.sampleAll:
		err = sqlerr.Unsupported("a sample_size of all for CSV")
	default:
		f.sheet, err = sheet.Open(name, text, options.sheet)
	}
	return f, err
}

var startOfJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|\})|^\s*\[\s*\]\s*$`)

func tellText(text io.Reader) (plan.FileFormat, io.Reader) {
	buffered := bufio.NewReader(text)
	start, _ := buffered.Peek(buffered.Size())
	if startOfJSON.Match(start) {
		return plan.JSON, buffered
	}
	return plan.CSV, buffered
}

func (f *File) openWorkbook(input io.Reader) (err error) {
	if f.book, err = workbook.Open(input, f.options.sheetName); err != nil {
		return tabular.Placed(err, f.Name, 0)
	}
	if f.sheet, err = sheet.OpenCells(f.Name, f.book, f.options.sheet); err != nil {
		f.book.Close()
	}
	return err
}

// Close frees what the file holds. It does not close its input.
func (f *File) Close() {
	if f.book != nil {
		f.book.Close()
	}
}

// Outline is what is known of a file before its rows are read.
type Outline struct {
	Name   string
	Format plan.FileFormat
	// Columns are of type Unknown if they were seen to have only nulls. An empty file has none.
	Columns []catalog.Column
	// Positional says that nothing names the columns, and Whole that the one column has records of JSON.
	Positional, Whole bool
	Notices           []tabular.Notice
	// Rows is known only for Parquet.
	Rows int64
}

// Outline describes the file. If the options ask for all of it as the sample, it cannot be read afterwards.
func (f *File) Outline(ctx context.Context) (Outline, error) {
	if f.json != nil && f.options.sampleAll {
		if err := f.json.SurveyAll(ctx); err != nil {
			return Outline{}, err
		}
	}
	o := f.outline()
	if f.sheet != nil {
		o.Notices = f.sheet.Notices()
	}
	if f.book != nil && f.book.Uncalculated {
		o.Notices = append(o.Notices, tabular.Notice{Text: "some formulas of the workbook have no saved result, and are null; save it again in a spreadsheet to have them calculated"})
	}
	return o, nil
}

// outline has no notices.
func (f *File) outline() Outline {
	o := Outline{Name: f.Name, Format: f.Format}
	switch f.Format {
	case plan.Parquet:
		o.Columns, o.Rows = f.parquet.Columns(), f.parquet.Rows()
	case plan.JSON:
		o.Columns, o.Whole = f.json.Columns(), !f.json.Keyed()
		if f.options.whole != nil {
			o.Whole = *f.options.whole
		}
		if o.Whole {
			o.Columns = []catalog.Column{{Name: jsonfile.WholeColumn, Type: types.JSONB}}
		}
	default:
		o.Columns = f.sheet.Columns()
		o.Positional = len(o.Columns) > 0 && !f.sheet.HasHeader()
	}
	return o
}

// Decisions says in words how the file is read, and its columns if Feed has been called.
func (f *File) Decisions() (said []string) {
	if f.book != nil {
		said = append(said, fmt.Sprintf("the sheet is %q", f.book.Name))
	}
	if f.sheet != nil {
		said = append(said, f.sheet.Decisions()...)
	}
	return said
}

// JSON returns the text of a file of that format, in place of a Feed.
func (f *File) JSON() io.Reader { return f.json.Text() }

// Reader returns an input as Open takes it. Text is read in requests that are large enough for S3.
func Reader(format plan.FileFormat, input io.ReaderAt, size int64) io.Reader {
	const requestSize = 4 << 20
	content := io.NewSectionReader(input, 0, size)
	if format == plan.Parquet {
		return content
	}
	return bufio.NewReaderSize(content, int(min(requestSize, size)))
}

// TakesWhole reports whether a file's records go whole into a table of one column, which is of JSON and is not their one key.
func (o *Options) TakesWhole(file Outline, table []catalog.Column) bool {
	if file.Format != plan.JSON || file.Whole || o.whole != nil {
		return file.Whole
	}
	return len(table) == 1 && IsJSON(table[0].Type) && !slices.Equal(tabular.Match(catalog.Names(table), catalog.Names(file.Columns)), []int{0})
}

// IsJSON reports whether a type is json or jsonb.
func IsJSON(t types.Type) bool { return t.Is(types.KindJSON) || t.Is(types.KindJSONB) }
