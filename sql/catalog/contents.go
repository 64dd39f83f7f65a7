package catalog

import "github.com/shoaldb/shoal/sql/types"

// Contents is a table's rows in one snapshot.
type Contents struct {
	// Segments are in the order that they were committed.
	Segments []*Segment
	Rows     int64
	Blocks   int
	// Stats lacks the columns of which nothing is known.
	Stats map[ColumnID]ColumnStats
}

// ColumnStats summarizes a column for the planner's estimates. No answer may depend on it.
type ColumnStats struct {
	Min, Max types.Value // null if unknown
	Nulls    int64
	Distinct float64
	Width    float64 // the average bytes of a value
}

// Segment locates the blocks of one write. It is all that a node needs to read them.
type Segment struct {
	// Number counts the table's segments, and FirstBlock its blocks, from 0.
	Number     int64
	FirstBlock int64
	Blocks     int
	Rows       int64
	Bytes      int64 // as stored
	// Path names the object that lists the blocks. It is empty if Inline is not.
	Path string
	// Inline is the rows of small writes, which the commit log holds in place of files.
	// They make one block, which later snapshots may have with more rows at its end.
	Inline []byte
}
