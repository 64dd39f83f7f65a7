package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Write stores and deletes rows. It commits nothing: each node that runs it sends the
// coordinator a receipt, apart from the plan's rows, for the transaction to take.
type Write struct {
	Unary
	stamp
	// Table may be a partition. A row that belongs in another is then an error.
	Table *catalog.Table
	// Partitions, unless empty, are the only ones of Table that rows may go to.
	Partitions []catalog.ID
	// Declared, unless nil, says where a partition itself has each of Row's columns, which are in the order of its root's.
	Declared []int
	// KeyExpressions computes, over Row, those of the Partitioning.Parts of Table's root that are not columns.
	KeyExpressions []*expr.Expr
	// Origins, if it Moves rows, has the partition of each block that they come from, by number. They stay in it.
	Origins map[int64]catalog.ID

	// Row has the input's column for each of the table's, or none if nothing is stored.
	Row []expr.Column
	// Replaces, unless its ID is zero, has the catalog.RowID of a row to delete, or null. Each
	// may appear only once. A complemented one, ^id, deletes its row and stores nothing.
	Replaces expr.Column
	// Moves, unless its ID is zero, has the RowID that each row has had so far. Compaction records it beside the rows.
	Moves expr.Column

	// Checks are over Row and Replaces, and Claims over any of the input. NOT NULL is enforced too.
	Checks []Check
	Claims []Claim
	// Upsert marks INSERT ... ON CONFLICT.
	Upsert bool

	// Returns has it pass on its input's rows, as the columns of Returning. They are stored only once it has ended.
	Returns   bool
	Returning []expr.Column
	// Counted marks the write whose rows the command tag counts.
	Counted bool
}

// Check is a CHECK constraint: no row may make Condition false.
type Check struct {
	Name      string
	Condition *expr.Expr
}

// Claim has a Write report a use of a key, by the rows for which When is true.
type Claim struct {
	// Its rows are left for the receipts to give.
	catalog.Claim
	When *expr.Expr
	// Hashed is the key's value, and a constant that tells it from the table's other keys.
	Hashed []*expr.Expr
	// Ordered has it notice whether the values rise. They are then just the Columns, and never null.
	Ordered bool
	// Kept has a value for each of the transition table's Columns. It is nil if the rows that are stored serve as that.
	Kept []*expr.Expr
}

// DeletesOnly reports whether the node stores no rows.
func (w *Write) DeletesOnly() bool { return w.Replaces.ID != 0 && len(w.Row) == 0 }

func (w *Write) Columns() []expr.Column { return w.Returning }

func (w *Write) Exprs() (all []**expr.Expr) {
	for i := range w.Checks {
		all = append(all, &w.Checks[i].Condition)
	}
	for i := range w.Claims {
		all = append(append(all, places(w.Claims[i].Hashed, w.Claims[i].Kept)...), &w.Claims[i].When)
	}
	return append(all, places(w.KeyExpressions)...)
}

// AsDeclared returns the first columns of a batch, which are those of Row, in the order in which an error shows them.
func (w *Write) AsDeclared(columns []*vector.Vector) []*vector.Vector {
	shown := slices.Clone(columns[:len(w.Row)])
	for i, position := range w.Declared {
		shown[position] = columns[i]
	}
	return shown
}

// PartitionKeys returns a row's value of each of the Partitioning.Parts of Table's root.
func (w *Write) PartitionKeys() (keys []*expr.Expr) {
	computed := w.KeyExpressions
	for _, part := range w.Table.Root().Partitioning.Parts() {
		if part.Column != 0 {
			keys = append(keys, w.Row[w.Table.Position(part.Column)].Ref())
		} else {
			keys, computed = append(keys, computed[0]), computed[1:]
		}
	}
	return keys
}

func (w *Write) DefinedColumns() []*expr.Column { return nil }
func (w *Write) IsPure() bool                   { return false }
func (w *Write) Accept(visitor Visitor)         { visitor.VisitWrite(w) }

func (w *Write) KeyColumns() []*expr.Column {
	return appendPresent(appendPresent(append(addresses(w.Row), addresses(w.Returning)...), &w.Replaces), &w.Moves)
}

func (w *Write) Clone() Node {
	c := *w
	c.KeyExpressions = slices.Clone(c.KeyExpressions)
	c.Row, c.Returning, c.Checks, c.Claims = slices.Clone(c.Row), slices.Clone(c.Returning), slices.Clone(c.Checks), slices.Clone(c.Claims)
	for i, claim := range c.Claims {
		c.Claims[i].Hashed, c.Claims[i].Kept = slices.Clone(claim.Hashed), slices.Clone(claim.Kept)
	}
	return &c
}

func (w *Write) Heading(verbose bool) (name, detail string) {
	return "TableSink", tableName(w.Table, verbose)
}

func (w *Write) Describe(out Printer) {
	out.Property("returning", list(w.Returning, out.Column))
	out.Property("keys", list(w.Claims, func(c Claim) string { return c.Key.Name + " " + string(c.Use) }))
}
