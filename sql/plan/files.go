package plan

import "github.com/shoaldb/shoal/sql/catalog"

// FileFormat is a kind of file that can be queried in place.
type FileFormat string

// The formats.
const (
	CSV     FileFormat = "csv"
	Parquet FileFormat = "parquet"
)

// Files is a user's files, as they were when the statement was bound. It is immutable.
type Files struct {
	Pattern string
	Format  FileFormat
	List    []File
	// Copy is set for COPY FROM. Otherwise Options are those of read_csv, by name.
	Copy    *Copy
	Options map[string]string
	// Fields are the columns that COPY lists, or else those of the first file, to which the others' are matched by name.
	Fields []catalog.Column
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
