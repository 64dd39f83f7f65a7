package plan

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// Scan reads a source.
type Scan struct {
	Annotations
	stamp
	Source Source
	// Alias is the name that the query gives the source, if any. Only profiles use it.
	Alias string
	// Read lists the columns that Filter or Output needs.
	Read []ScanColumn
	// Filter, unless nil, prunes blocks by their bounds and then rows.
	Filter *expr.Expr
	// Dynamic lists the filters that arrive while the query runs.
	Dynamic []FilterTarget
	// Keys has the columns of each unique key of a table, by which a few values can be looked up. No answer relies on their being unique.
	Keys [][]catalog.ColumnID
	// Output is some of Read.
	Output []expr.Column
	// Concealed is set if the source has rows or columns that the user may not read.
	Concealed bool
	// Movable says that nothing relies on which of its peers reads a block, so an idle one may take over another's.
	Movable bool
}

// ScanColumn is a source's column under its id in the plan.
type ScanColumn struct {
	expr.Column
	Stored catalog.Column
	// Place is where the source lists it.
	Place int
	// Path, unless nil, computes it from a column of a table. Stored then has an id that the table lacks.
	Path *Path
}

func (s *Scan) Columns() []expr.Column     { return s.Output }
func (s *Scan) Inputs() []*Node            { return nil }
func (s *Scan) Exprs() []**expr.Expr       { return appendPlace(nil, &s.Filter) }
func (s *Scan) KeyColumns() []*expr.Column { return nil }
func (s *Scan) IsPure() bool               { return true }
func (s *Scan) Accept(visitor Visitor)     { visitor.VisitScan(s) }

func (s *Scan) DefinedColumns() (all []*expr.Column) {
	for i := range s.Read {
		all = append(all, &s.Read[i].Column)
	}
	return append(all, addresses(s.Output)...)
}

func (s *Scan) Clone() Node {
	c := *s
	c.Read = slices.Clone(c.Read)
	c.Dynamic = slices.Clone(c.Dynamic)
	c.Output = slices.Clone(c.Output)
	return &c
}

func (s *Scan) Heading(verbose bool) (name, detail string) {
	return "Scan", s.Source.Name(verbose)
}

func (s *Scan) Describe(out Printer) {
	describeColumns(out, s)
	s.describePaths(out)
	out.Property("filter", out.Expr(s.Filter))
	for _, target := range s.Dynamic {
		out.Property(fmt.Sprintf("dynamic filter %d", target.ID), out.Expr(target.Key)+out.FilterOrigin(target.ID))
	}
}

// TrimForPeers drops what only the coordinator can read, and a table's contents: each peer is sent its own Shares.
func (s *Scan) TrimForPeers() { s.Source = s.Source.forPeers() }

// Table returns nil unless the source is a stored table.
func (s *Scan) Table() *catalog.Table {
	if stored, ok := s.Source.(*Stored); ok {
		return stored.Table
	}
	return nil
}

// Contents returns nil unless the source is a stored table whose rows are known here.
func (s *Scan) Contents() *catalog.Contents {
	if stored, ok := s.Source.(*Stored); ok {
		return stored.Contents
	}
	return nil
}

// ColumnAt returns the scan's column for a position in its table, if it reads that one.
func (s *Scan) ColumnAt(position int) (expr.Column, bool) {
	at := slices.IndexFunc(s.Read, func(c ScanColumn) bool { return c.Stored.ID == s.Table().Columns[position].ID })
	if at < 0 {
		return expr.Column{}, false
	}
	return s.Read[at].Column, true
}
