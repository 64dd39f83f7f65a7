package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// SharedScan reads the rows of a With, or the previous round of a Recursive.
type SharedScan struct {
	Annotations
	Shared SharedID
	Name   string
	Output []expr.Column
	// From holds, for each of Output, the column of the With's Producer or of the Recursive.
	From []expr.ColumnID
}

func (s *SharedScan) Columns() []expr.Column         { return s.Output }
func (s *SharedScan) Inputs() []*Node                { return nil }
func (s *SharedScan) Exprs() []**expr.Expr           { return nil }
func (s *SharedScan) DefinedColumns() []*expr.Column { return addresses(s.Output) }
func (s *SharedScan) KeyColumns() []*expr.Column     { return nil }
func (s *SharedScan) IsPure() bool                   { return true }
func (s *SharedScan) Accept(visitor Visitor)         { visitor.VisitSharedScan(s) }

func (s *SharedScan) Clone() Node {
	c := *s
	c.Output = slices.Clone(c.Output)
	c.From = slices.Clone(c.From)
	return &c
}

func (s *SharedScan) Heading(bool) (name, detail string) { return "SharedScan", s.Name }

func (s *SharedScan) Describe(out Printer) { describeColumns(out, s) }
