package window

import (
	"cmp"
	"math"

	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// newValueLocator serves a RANGE offset. It computes the limit of each row's
// frame as a value, and finds where that would sort. A null's limit is null.
func (s *sortedRun) newValueLocator(b bound) (locator, error) {
	order := s.order[0]
	key, offset := measurable(s.input[order.Position].Ref(), b)
	limit, err := limitOf(s.task.Env, key, offset, (b.Kind == plan.Preceding) != order.Descending, b.isEnd != order.Descending)
	if err != nil {
		return nil, err
	}
	order.Position = 0
	by, keys, program := []sort.Key{order}, s.newReader(s.record(key)), s.compile(limit)
	var at int32
	return func(p *page, out []int32) error {
		values, err := program.Eval(p.Batch)
		if err != nil {
			return err
		}
		limits := &vector.Batch{Len: p.Len, Columns: values}
		for i := range out {
			partition := p.places[i].partition
			for at = max(at, partition.from); at < partition.to; at++ {
				candidates, err := keys.pageOf(at)
				if err != nil {
					return err
				}
				if sort.Compare(by, candidates, int(at%pageRows), limits, i) >= vector.Bit(b.isEnd) {
					break
				}
			}
			out[i] = at
		}
		return nil
	}, nil
}

// measurable converts a key and an offset to types in which adding them neither overflows nor wraps.
func measurable(key *expr.Expr, b bound) (_, offset *expr.Expr) {
	offset = expr.Const(b.Offset.Type, b.offset)
	switch key.Type.Kind {
	case types.KindInt2, types.KindInt4, types.KindInt8, types.KindNumeric:
		return expr.Cast(key, types.Numeric), expr.Cast(offset, types.Numeric)
	case types.KindFloat4, types.KindFloat8:
		return expr.Cast(key, types.Float8), expr.Cast(offset, types.Float8)
	case types.KindDate:
		return expr.Cast(key, types.Timestamp), offset
	case types.KindTime, types.KindTimeTZ:
		// Months and days of the offset mean nothing to a time, and no two are three days apart.
		distance := min(max(b.offset.Span.Micros, -1), 3*types.MicrosPerDay)
		if key.Type.Kind == types.KindTimeTZ {
			distance = calendar.PackTimeTZ(distance, 0) - calendar.PackTimeTZ(0, 0)
		}
		return expr.Cast(expr.Call(heldInteger, types.Int8, key), types.Numeric), expr.Const(types.Numeric, types.NewDecimal(distance, 0).Value())
	}
	return expr.Cast(key, key.Type.Base()), offset
}

// heldInteger gives the bigint in which a time is held.
var heldInteger = &function.Scalar{New: function.Unary(func(_ *function.Env, held int64) (int64, error) { return held, nil })}

// limitOf returns key plus or minus a constant offset, for use as an upper or a lower limit.
func limitOf(env *function.Env, key, offset *expr.Expr, subtract, upper bool) (*expr.Expr, error) {
	distance, err := expr.EvalConstant(env, offset)
	if err != nil {
		return nil, err
	}
	zero, infinity, err := constants(env, offset.Type, "0", "infinity")
	if err != nil {
		return nil, err
	}
	versus := func(constant *expr.Expr) int { return types.Compare(offset.Type, distance, constant.Value) }
	if versus(zero) < 0 || versus(infinity) > 0 {
		return nil, sqlerr.New(sqlerr.InvalidFrameSize, "invalid preceding or following size in window function")
	}
	limit := expr.Call(operator(key.Type, offset.Type.Base(), subtract), key.Type, key, offset)
	if versus(infinity) < 0 {
		return limit, nil
	}
	// From the opposite infinity, an infinite offset reaches everything.
	lowest, highest, err := constants(env, key.Type, "-infinity", "infinity")
	if err != nil {
		return nil, err
	}
	end := map[bool]*expr.Expr{true: highest, false: lowest}
	return expr.Case(key.Type, expr.Compare(vector.Equal, key, end[subtract]), end[upper], limit), nil
}

// constants parses two constants of t.
func constants(env *function.Env, t types.Type, low, high string) (_, _ *expr.Expr, _ error) {
	a, lowErr := codec.ParseValue(env, t.Base(), low)
	b, highErr := codec.ParseValue(env, t.Base(), high)
	return expr.Const(t, a), expr.Const(t, b), cmp.Or(lowErr, highErr)
}

func operator(key, offset types.Type, subtract bool) *function.Scalar {
	name, sign := "+", 1.0
	if subtract {
		name, sign = "-", -1
	}
	f := *function.Scalars.Must(name, key, offset)
	if key == types.Float8 {
		// Here overflowing to infinity is no error.
		f.New = function.Binary(func(_ *function.Env, a, b float64) (float64, error) { return a + math.Copysign(b, sign), nil })
	}
	return &f
}
