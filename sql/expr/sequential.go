package expr

import "github.com/shoaldb/shoal/sql/value/vector"

// IsSequential reports whether e reads or moves a sequence.
func (e *Expr) IsSequential() bool {
	return e.Any(func(e *Expr) bool { return e.Op == OpCall && e.Func.Sequential })
}

// RowsAtOnce returns how many rows the expressions may be evaluated for at a time. That
// is one if two calls may be on the same sequence, since each must see what the other did for the row before.
func RowsAtOnce(exprs []*Expr) int {
	const anySequence = -1
	seen := map[int64]bool{}
	overlaps := func(e *Expr) bool {
		if e.Op != OpCall || !e.Func.Sequential {
			return false
		}
		sequence := int64(anySequence)
		if len(e.Args) > 0 && e.Args[0].Op == OpConst && e.Func.Routine == nil {
			sequence = e.Args[0].Value.Int
		}
		repeated := seen[sequence] || seen[anySequence] || sequence == anySequence && len(seen) > 0
		seen[sequence] = true
		return repeated
	}
	for _, e := range exprs {
		if e.Any(overlaps) {
			return 1
		}
	}
	return vector.BatchSize
}

// NextValueOf reports whether e is a call of nextval on a constant, and returns that sequence's id.
func (e *Expr) NextValueOf() (sequence int64, draws bool) {
	if e.Op != OpCall || !e.Func.Advances || e.Args[0].Op != OpConst || e.Args[0].Value.Null {
		return 0, false
	}
	return e.Args[0].Value.Int, true
}
