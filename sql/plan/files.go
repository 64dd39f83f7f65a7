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
	Format FileFormat
	List   []File
	// Options are as they were given, by name.
	Options map[string]string
	// Columns are those of the first file. The others' are matched to them by name.
	Columns []catalog.Column
	// Shared says that every node can reach them.
	Shared bool
	// Rows is an estimate.
	Rows float64
}

// File is one of Files.
type File struct {
	Path string
	Size int64
	// Version tells these contents from any that the path has later.
	Version string
}
