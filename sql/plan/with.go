package plan

import (
	"github.com/shoaldb/shoal/sql/expr"
)

// SharedID identifies rows that several places in a plan read.
type SharedID int32

// With computes Producer once, for every SharedScan of its ID within Body, and gives Body's rows.
// At the root of a fragment it has no Body, and its readers are in other fragments on the same peers.
type With struct {
	Annotations
	Shared   SharedID
	Name     string
	Producer Node
	Body     Node
	// Materialized forbids the optimizer to copy Producer into its readers.
	Materialized bool
}

func (w *With) Exprs() []**expr.Expr { return nil }

func (w *With) Columns() []expr.Column {
	if w.Body == nil {
		return w.Producer.Columns()
	}
	return w.Body.Columns()
}

func (w *With) Inputs() []*Node {
	if w.Body == nil {
		return []*Node{&w.Producer}
	}
	return []*Node{&w.Producer, &w.Body}
}

func (w *With) DefinedColumns() []*expr.Column { return nil }
func (w *With) KeyColumns() []*expr.Column     { return nil }
func (w *With) IsPure() bool                   { return true }
func (w *With) Accept(visitor Visitor)         { visitor.VisitWith(w) }
func (w *With) Clone() Node                    { return new(*w) }

func (w *With) Heading(bool) (name, detail string) { return "Multicast", w.Name }

func (w *With) Describe(Printer) {}
