package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/shoaldb/shoal/sql/expr"
)

// SortKey is one term of an ordering.
type SortKey struct {
	Column     expr.Column
	Descending bool
	NullsFirst bool
}

// Sort orders its input.
type Sort struct {
	Unary
	Keys []SortKey
	// Top, unless zero, promises that only so many leading rows are wanted.
	Top int64
	// Cutoff, unless zero, is a dynamic filter on the first key that passes only what could still be among those.
	Cutoff FilterID
	// Local has each node order its own rows, for a Write above.
	Local bool
}

func (s *Sort) Columns() []expr.Column         { return s.Input.Columns() }
func (s *Sort) Exprs() []**expr.Expr           { return nil }
func (s *Sort) DefinedColumns() []*expr.Column { return nil }
func (s *Sort) KeyColumns() []*expr.Column     { return appendSortColumns(nil, s.Keys) }
func (s *Sort) IsPure() bool                   { return true }
func (s *Sort) Accept(visitor Visitor)         { visitor.VisitSort(s) }

func (s *Sort) Clone() Node {
	c := *s
	c.Keys = slices.Clone(c.Keys)
	return &c
}

func (s *Sort) Heading(bool) (name, detail string) { return "Sort", "" }

func (s *Sort) Describe(out Printer) {
	out.Property("order", list(s.Keys, out.SortKey))
	if s.Top > 0 {
		out.Property("top", strconv.FormatInt(s.Top, 10))
	}
	if s.Cutoff != 0 {
		out.Property(fmt.Sprintf("builds dynamic filter %d", s.Cutoff), out.SortKey(s.Keys[0]))
	}
}

func appendSortColumns(all []*expr.Column, keys []SortKey) []*expr.Column {
	for i := range keys {
		all = append(all, &keys[i].Column)
	}
	return all
}
