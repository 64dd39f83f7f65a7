package plan

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// FileFormat is a kind of file that can be queried in place.
type FileFormat string

// The formats.
const (
	CSV      FileFormat = "csv"
	JSON     FileFormat = "json"
	Parquet  FileFormat = "parquet"
	Workbook FileFormat = "xlsx"
)

// FileCall is a call of read_csv or its like.
type FileCall struct {
	Format  FileFormat
	Pattern string
	Options map[string]string
	// Where may be nil.
	Where FolderCondition
}

// FolderCondition is given the columns that folders stand for. It returns what a query asks of them, or nil, and their ids in that.
type FolderCondition func(folders []catalog.Column) (*expr.Expr, []ScanColumn)

// Files is a user's files, as they were when the statement was bound. It is immutable.
type Files struct {
	Pattern string
	Format  FileFormat
	List    []File
	// Copy is set for COPY FROM. Options are those of the read_ functions, by name.
	Copy    *Copy
	Options map[string]string
	// Fields are the columns that COPY lists, or else those of all the files together, and of their paths.
	Fields []catalog.Column
	// Inside names the columns that are looked for in the files. With Whole there is one, for records of JSON.
	Inside []string
	Whole  bool
	// Chosen marks the fields whose types were not guessed, and which take values as an assignment does.
	Chosen map[string]bool
	// Folders gives the key of each field that folders named key=value fill. Filename is the field for the path, if any.
	Folders  map[string]string
	Filename string
	// Notices are for whoever wrote the statement.
	Notices []string
	// Everywhere says that every node is to read a part.
	Everywhere bool
	// Rows is an estimate.
	Rows float64
}

func (f *Files) Name(bool) string               { return f.Pattern }
func (f *Files) Columns() []catalog.Column      { return f.Fields }
func (f *Files) EstimatedRows() (float64, bool) { return f.Rows, true }
func (f *Files) Shared() bool                   { return f.Everywhere }
func (f *Files) Heavy() bool                    { return true }

func (f *Files) forPeers() Source {
	if !f.Everywhere {
		return nil
	}
	return f
}

// Bytes returns their total size.
func (f *Files) Bytes() (total int64) {
	for _, file := range f.List {
		total += file.Size
	}
	return total
}

// File is one of Files.
type File struct {
	Path string
	Size int64
	// Version tells these contents from any that the path has later.
	Version string
}
