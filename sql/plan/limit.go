package plan

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Limit skips Offset rows and keeps the next Count.
type Limit struct {
	Unary
	// Count and Offset are bigints that read no column of the input. Nil or null means no limit, or no offset.
	Count, Offset *expr.Expr
	// Ties also keeps the rows that equal the last one in these keys, by which the input is sorted.
	Ties []SortKey
}

func (l *Limit) Columns() []expr.Column         { return l.Input.Columns() }
func (l *Limit) Exprs() []**expr.Expr           { return appendPlace(appendPlace(nil, &l.Count), &l.Offset) }
func (l *Limit) DefinedColumns() []*expr.Column { return nil }
func (l *Limit) KeyColumns() []*expr.Column     { return appendSortColumns(nil, l.Ties) }
func (l *Limit) IsPure() bool                   { return true }
func (l *Limit) Accept(visitor Visitor)         { visitor.VisitLimit(l) }

func (l *Limit) Clone() Node {
	c := *l
	c.Ties = slices.Clone(c.Ties)
	return &c
}

func (l *Limit) Heading(bool) (name, detail string) { return "Limit", "" }

func (l *Limit) Describe(out Printer) {
	out.Property("count", out.Expr(l.Count))
	out.Property("offset", out.Expr(l.Offset))
	out.Property("ties", list(l.Ties, out.SortKey))
}

// RowsWanted returns how many leading rows of its input the limit looks at.
func (l *Limit) RowsWanted() (wanted int64, known bool) {
	if l.Count == nil || len(l.Ties) > 0 {
		return 0, false
	}
	for _, term := range l.Exprs() {
		e := *term
		if e.Op != expr.OpConst || e.Value.Null || e.Value.Int < 0 || e.Value.Int > math.MaxInt64-wanted {
			return 0, false
		}
		wanted += e.Value.Int
	}
	return wanted, true
}
