package plan

import (
	"slices"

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
	// With Deletes the input has one more column, last: the catalog.RowID of a row to delete, or
	// null. Each may appear only once. A complemented one, ^id, deletes its row and stores nothing.
	// With DeletesOnly as well, it has no other columns.
	Deletes, DeletesOnly bool
	// With Moves, in place of those, the last column is the RowID that each row has had so far. It is recorded beside the rows.
	Moves bool
	// Checks are over the input's columns.
	Checks  []Check
	Receipt expr.Column
}

// Check is a CHECK constraint: no row may make Condition false.
type Check struct {
	Name      string
	Condition *expr.Expr
}

func (w *Write) Columns() []expr.Column { return []expr.Column{w.Receipt} }

func (w *Write) Exprs() (all []**expr.Expr) {
	for i := range w.Checks {
		all = append(all, &w.Checks[i].Condition)
	}
	return all
}

func (w *Write) DefinedColumns() []*expr.Column { return []*expr.Column{&w.Receipt} }
func (w *Write) KeyColumns() []*expr.Column     { return nil }
func (w *Write) IsPure() bool                   { return false }
func (w *Write) Accept(visitor Visitor)         { visitor.VisitWrite(w) }

func (w *Write) Clone() Node {
	c := *w
	c.Checks = slices.Clone(c.Checks)
	return &c
}

func (w *Write) Heading(verbose bool) (name, detail string) {
	return "TableSink", tableName(w.Table, verbose)
}

func (w *Write) Describe(Printer) {}
