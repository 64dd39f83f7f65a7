package catalog

import (
	"context"

	"github.com/shoaldb/shoal/sql/value/vector"
)

// Sample is some rows from all over a table, for estimates. It may have rows that have been deleted, so no
// answer or error may depend on it. It is immutable.
type Sample interface {
	// Blocks has, for each row, a number that it shares with the others from its block.
	Blocks() []uint8
	// Partial reports whether some blocks had no chance to give a row.
	Partial() bool
	Column(ctx context.Context, column Column) (*vector.Vector, error)
}

// Sampler draws samples.
type Sampler interface {
	// Sample returns nil for a table that is too small to need one. If cached, the blocks that it reads are kept for the scan to come.
	Sample(ctx context.Context, contents *Contents, cached bool) (Sample, error)
}
