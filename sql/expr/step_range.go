package expr

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// rangeStep evaluates a costly expression of one date or number once for each value
// in the column's range, while that is narrow. Ten years have fewer dates than two batches have rows.
type rangeStep struct {
	memo
	env            *function.Env
	expr, sole     *Expr
	column, direct step

	seen span // by the rows since the range last started over
	rows int
	// known is what the memo was filled for, whether or not that failed.
	known span
	// rest counts the batches to sit out after a range that was too wide.
	rest   int
	places []int32
}

// span is the integers from least to greatest, which hold values of one scale.
type span struct {
	least, greatest int64
	scale           uint8
	set             bool
}

const (
	widestSpan = 3 * vector.BatchSize
	// rowsPerValue is how many rows must have been evaluated before each value of a range is.
	rowsPerValue  = 4
	batchesAtRest = 64
)

func (s span) covers(other span) bool {
	return s.set && s.scale == other.scale && s.least <= other.least && other.greatest <= s.greatest
}

func isCountable(t types.Type) bool {
	return slices.ContainsFunc([]types.Kind{types.KindInt2, types.KindInt4, types.KindInt8, types.KindDate, types.KindNumeric}, t.Is)
}

// isCostly reports whether a node takes longer than looking up its result would.
func isCostly(e *Expr) bool {
	if e.Op == OpCall {
		op := e.Func.Arithmetic
		arithmetic := op != "" && op != function.Divide && op != function.Remainder
		return !arithmetic || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Type.Is(types.KindInterval) })
	}
	return e.Op == OpCase || e.Op == OpCast && isString(e.Type)
}

func (s *rangeStep) eval(in scope) (*vector.Vector, error) {
	s.rest--
	if s.rest >= 0 {
		return s.direct.eval(in)
	}
	column, err := s.column.eval(in)
	if err != nil {
		return nil, err
	}
	if !s.learn(column) {
		return s.direct.eval(in)
	}
	s.places = vector.Sized(s.places, column.Len)
	if column.Layout == types.LayoutInt32 {
		placeIn(s.known, vector.Values[int32](column), s.places)
	} else {
		placeIn(s.known, vector.Values[int64](column), s.places)
	}
	return s.recall(s.places, column.Nulls), nil
}

func placeIn[T int32 | int64](s span, values []T, places []int32) {
	for i, value := range values[:len(places)] {
		places[i] = int32(int64(value) - s.least)
	}
}

// learn reports whether the memo has a result for every row of the column.
func (s *rangeStep) learn(column *vector.Vector) bool {
	if !column.IsIntegral() || column.Shown != nil {
		return false
	}
	batch := span{scale: column.Scale, set: true}
	batch.least, batch.greatest = vector.IntegerBounds(column)
	if batch.least > batch.greatest {
		return false
	}
	if s.known.covers(batch) {
		return s.results != nil
	}
	if s.seen.set && s.seen.scale == batch.scale {
		batch.least, batch.greatest = min(batch.least, s.seen.least), max(batch.greatest, s.seen.greatest)
	}
	width := uint64(batch.greatest - batch.least)
	if width >= widestSpan {
		s.seen, s.rows, s.rest = span{}, 0, batchesAtRest
		return false
	}
	s.seen, s.rows = batch, s.rows+column.Len
	if s.rows < max(vector.BatchSize, rowsPerValue*int(width)) {
		return false
	}
	if s.body == nil {
		s.memo = newMemo(s.env, s.expr, s.sole)
	}
	s.known, s.rows = batch, 0
	s.fill(batch.values(column))
	return s.results != nil
}

// values lists the span in the form of a column.
func (s span) values(like *vector.Vector) *vector.Builder {
	values := vector.NewBuilder(like.Type, nil)
	for i := range s.greatest - s.least + 1 {
		if like.IsScaled() {
			values.AppendScaled(types.Int128From(s.least+i), s.scale)
		} else {
			values.AppendValue(types.Value{Int: s.least + i})
		}
	}
	return values
}
