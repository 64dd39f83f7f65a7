package plan

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// Write stores its input, whose columns are the table's in order and in type, and
// enforces NOT NULL. It commits nothing: it gives receipts, bytea values that
// describe the files written, which the coordinator adds to its transaction.
type Write struct {
	Unary
	// Table may be a partition. A row that belongs in another is then an error.
	Table *catalog.Table
	// Partitions, unless empty, are the only ones of Table that rows may go to.
	Partitions []catalog.ID
	Receipt    expr.Column
}

func (w *Write) Columns() []expr.Column { return []expr.Column{w.Receipt} }
func (w *Write) Exprs() []**expr.Expr   { return nil }
