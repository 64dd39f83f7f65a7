package plan

import "github.com/shoaldb/shoal/sql/expr"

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

// SharedScan reads the rows of a With, or the previous round of a Recursive.
type SharedScan struct {
	Annotations
	Shared SharedID
	Name   string
	Output []expr.Column
	// From holds, for each of Output, the column of the With's Producer or of the Recursive.
	From []expr.ColumnID
}

func (s *SharedScan) Columns() []expr.Column { return s.Output }
func (s *SharedScan) Inputs() []*Node        { return nil }
func (s *SharedScan) Exprs() []**expr.Expr   { return nil }

// Recursive gives the rows of Start, then of Step run on the last round's rows
// until there are none. Both pair with Output by position. It runs on one node.
type Recursive struct {
	Annotations
	Shared      SharedID
	Name        string
	Output      []expr.Column
	Start, Step Node
	// Distinct drops the rows that any round has given before.
	Distinct bool
}

func (r *Recursive) Columns() []expr.Column { return r.Output }
func (r *Recursive) Inputs() []*Node        { return []*Node{&r.Start, &r.Step} }
func (r *Recursive) Exprs() []**expr.Expr   { return nil }
