package plan

import (
	"math"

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
}

func (s *Sort) Columns() []expr.Column { return s.Input.Columns() }
func (s *Sort) Exprs() []**expr.Expr   { return nil }

// Limit skips Offset rows and keeps the next Count.
type Limit struct {
	Unary
	// Count and Offset are bigints that read no column of the input. Nil or null means no limit, or no offset.
	Count, Offset *expr.Expr
	// Ties also keeps the rows that equal the last one in these keys, by which the input is sorted.
	Ties []SortKey
}

func (l *Limit) Columns() []expr.Column { return l.Input.Columns() }
func (l *Limit) Exprs() []**expr.Expr   { return appendPlace(appendPlace(nil, &l.Count), &l.Offset) }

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
