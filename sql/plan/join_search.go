package plan

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Search tells a join how to find a row's matches without trying every row that shares its keys. It is
// only advice: the condition is still tested on each pair that is found, and what is above drops what Top allows.
type Search struct {
	// Bounds all hold of every match. The right rows are best sorted by the first.
	Bounds []Bound
	// Alternatives are lists of equalities between the sides, where a constant counts as either. Every match satisfies a whole list.
	Alternatives [][]*expr.Expr
	// Top, unless zero, is how many matches of each left row are wanted: the first in Order, which
	// is over the right side, and with Ties those that equal the last of them.
	Top   int64
	Order []OrderTerm
	Ties  bool
}

// Bound is a comparison of a value of each side.
type Bound struct {
	Comparison *expr.Expr
	// Open marks the operands that satisfy it by being null, as the missing end of a range does. A null in another rules the pair out.
	Open [2]bool
}

// OrderTerm is a SortKey of any expression.
type OrderTerm struct {
	Value                  *expr.Expr
	Descending, NullsFirst bool
}

func (s *Search) exprs() []**expr.Expr {
	all := places(s.Alternatives...)
	for i := range s.Bounds {
		all = append(all, &s.Bounds[i].Comparison)
	}
	for i := range s.Order {
		all = append(all, &s.Order[i].Value)
	}
	return all
}

func (s Search) clone() Search {
	s.Bounds, s.Alternatives, s.Order = slices.Clone(s.Bounds), cloneRows(s.Alternatives), slices.Clone(s.Order)
	return s
}

func (s *Search) describe(out Printer) {
	out.Property("searches by", list(s.Bounds, func(b Bound) string { return out.Expr(b.Comparison) }))
	for _, equalities := range s.Alternatives {
		out.Property("looks up", list(equalities, out.Expr))
	}
	if s.Top == 0 {
		return
	}
	text := describeTop(s.Top, s.Ties)
	if len(s.Order) > 0 {
		text += " by " + list(s.Order, func(term OrderTerm) string {
			if term.Descending {
				return out.Operand(term.Value) + " DESC"
			}
			return out.Operand(term.Value)
		})
	}
	out.Property("top matches", text)
}

func describeTop(rows int64, ties bool) string {
	if ties {
		return fmt.Sprint(rows, " with ties")
	}
	return fmt.Sprint(rows)
}
