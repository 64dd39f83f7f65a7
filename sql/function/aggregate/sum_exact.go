package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// exactSum sums integers and numerics. The total of group g is
//
//	(high[g]×2^64 + low[g]) × 10^-scale + rest[g]
//
// where low is signed, so that high and rest stay empty until some group needs them.
type exactSum struct {
	account *memory.Account
	scale   uint8
	low     []int64
	high    []int64
	rest    map[int32]types.Decimal
	// shown is one more than the largest scale that a group has seen, and 0 before its first row.
	shown []uint8

	rescaled []int64
}

// restEntryBytes is about what a group in exactSum.rest holds on the heap.
const restEntryBytes = 128

func newExactSum(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
	return &exactSum{account: account}
}

func (s *exactSum) Resize(groups int) {
	if groups < len(s.low) {
		for g := range s.rest {
			if int(g) >= groups {
				delete(s.rest, g)
				s.account.Charge(-restEntryBytes)
			}
		}
	}
	if groups == 0 {
		s.scale = 0
	}
	s.low, s.shown = memory.ResizeZeroed(s.account, s.low, groups), memory.ResizeZeroed(s.account, s.shown, groups)
	if len(s.high) > 0 {
		s.high = memory.ResizeZeroed(s.account, s.high, groups)
	}
}

func (s *exactSum) Add(groups []int32, args []*vector.Vector) error {
	v := args[0]
	if v.Layout == types.LayoutBytes {
		for row, g := range groups {
			s.addDecimal(g, v.Decimal(row))
		}
		return nil
	}
	if v.Scale > s.scale {
		s.raiseScale(v.Scale)
	}
	if v.Layout == types.LayoutInt32 {
		addIntegers(s, groups, vector.Values[int32](v), suitsLanes(len(s.low), len(groups)))
	} else if values, narrow := s.narrowValues(v); narrow {
		inLanes := suitsLanes(len(s.low), len(groups)) && kernel.Width(values)+bits.Len(uint(len(values))) < 63
		addIntegers(s, groups, values, inLanes)
	} else if v.Layout == types.LayoutInt128 && v.Scale == s.scale {
		s.addWide(groups, vector.Values[types.Int128](v))
	} else {
		for row, g := range groups {
			s.addScaled(g, v.Scaled(row), v.Scale)
		}
	}
	s.noteScales(groups, v)
	return nil
}

// narrowValues returns v at the scale of the totals, if int64 holds that.
func (s *exactSum) narrowValues(v *vector.Vector) ([]int64, bool) {
	factor := types.Pow10[s.scale-v.Scale]
	if v.Layout != types.LayoutInt64 || !factor.IsInt64() {
		return nil, false
	}
	if v.Scale == s.scale {
		return vector.Values[int64](v), true
	}
	s.rescaled = vector.Sized(s.rescaled, v.Len)
	return s.rescaled, kernel.Affine(vector.Values[int64](v), int64(factor.Lo), 0, s.rescaled)
}

func addIntegers[T int32 | int64](s *exactSum, groups []int32, values []T, inLanes bool) {
	low := s.low
	if inLanes {
		totals := sumInLanes(groups, values, len(low))
		addIntegers(s, vector.AllRows(len(low)), totals[:], false)
		return
	}
	values = values[:len(groups)]
	for i, g := range groups {
		before, value := low[g], int64(values[i])
		after := before + value
		if (before^after)&(value^after) < 0 {
			s.addScaled(g, types.Int128From(value), s.scale)
			continue
		}
		low[g] = after
	}
}

// addWithRoom returns a+b, and whether that is 2^64 short of overflowing, so that low may then take any value.
func addWithRoom(a, b types.Int128) (types.Int128, bool) {
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0 && sum.Hi != math.MaxInt64 && sum.Hi != math.MinInt64
}

// addWide takes values at the scale of the totals.
func (s *exactSum) addWide(groups []int32, values []types.Int128) {
	s.high = memory.ResizeZeroed(s.account, s.high, len(s.low))
	low, high := s.low, s.high
	for i, g := range groups {
		total, fits := addWithRoom(types.Int128{Lo: uint64(low[g]), Hi: high[g] + low[g]>>63}, values[i])
		if fits {
			low[g], high[g] = int64(total.Lo), total.Hi-int64(total.Lo)>>63
		} else {
			s.addScaled(g, values[i], s.scale)
		}
	}
}

func (s *exactSum) noteScales(groups []int32, v *vector.Vector) {
	shown, mark := s.shown, v.Scale+1
	switch {
	case v.Shown != nil:
		for row, g := range groups {
			shown[g] = max(shown[g], v.Shown[row]+1)
		}
	case len(shown) <= maxLaneGroups && slices.Min(shown) >= mark:
	case v.Scale == s.scale:
		for _, g := range groups {
			shown[g] = mark
		}
	default:
		for _, g := range groups {
			shown[g] = max(shown[g], mark)
		}
	}
}

func (s *exactSum) total(g int) types.Int128 {
	total := types.Int128From(s.low[g])
	if len(s.high) > 0 {
		total.Hi += s.high[g]
	}
	return total
}

func (s *exactSum) setTotal(g int, total types.Int128) {
	s.low[g] = int64(total.Lo)
	if len(s.high) == 0 && !total.IsInt64() {
		s.high = memory.ResizeZeroed(s.account, s.high, len(s.low))
	}
	if len(s.high) > 0 {
		s.high[g] = total.Hi - s.low[g]>>63
	}
}

// addScaled adds coef × 10^-scale, whose scale is at most that of the totals.
func (s *exactSum) addScaled(g int32, coef types.Int128, scale uint8) {
	value, fits := coef, true
	if scale != s.scale {
		value, fits = coef.MulChecked(types.Pow10[s.scale-scale])
	}
	if total, totalFits := addWithRoom(s.total(int(g)), value); fits && totalFits {
		s.setTotal(int(g), total)
	} else {
		// Trailing zeros would pass for a scale that the group has seen.
		s.addRest(g, types.Decimal{Coef: coef.Big(), Scale: int(scale)}.Trim())
	}
}

func (s *exactSum) addDecimal(g int32, d types.Decimal) {
	s.shown[g] = max(s.shown[g], 1)
	s.addRest(g, d)
}

func (s *exactSum) addRest(g int32, d types.Decimal) {
	if before, held := s.rest[g]; held {
		s.rest[g] = before.Add(d)
		return
	}
	if s.rest == nil {
		s.rest = map[int32]types.Decimal{}
	}
	s.rest[g] = d
	s.account.Charge(restEntryBytes)
}

func (s *exactSum) raiseScale(scale uint8) {
	old := s.scale
	s.scale = scale
	for g := range s.low {
		if total := s.total(g); total != (types.Int128{}) {
			s.setTotal(g, types.Int128{})
			s.addScaled(int32(g), total, old)
		}
	}
}

func (s *exactSum) Emit(from, to int, out *vector.Builder) error {
	wide := len(s.high) > 0 && slices.ContainsFunc(s.high[from:to], func(high int64) bool { return high != 0 })
	if out.Type().Is(types.KindNumeric) {
		if len(s.rest) > 0 {
			s.emitDecimals(from, to, out)
			return nil
		}
		s.emitScaled(from, to, wide, out)
	} else if wide {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")
	} else {
		copy(vector.Extend[int64](out, to-from), s.low[from:to])
	}
	markUnseen(out, s.shown[from:to])
	return nil
}

func (s *exactSum) emitScaled(from, to int, wide bool, out *vector.Builder) {
	if wide {
		out.SetForm(types.LayoutInt128, s.scale)
		for i, totals := 0, vector.Extend[types.Int128](out, to-from); i < len(totals); i++ {
			totals[i] = s.total(from + i)
		}
	} else {
		out.SetForm(types.LayoutInt64, s.scale)
		copy(vector.Extend[int64](out, to-from), s.low[from:to])
	}
	for i, mark := range s.shown[from:to] {
		if mark != 0 && mark-1 != s.scale {
			out.Shown()[i] = mark - 1
		}
	}
}

func (s *exactSum) emitDecimals(from, to int, out *vector.Builder) {
	for g := from; g < to; g++ {
		if s.shown[g] == 0 {
			out.AppendNull()
			continue
		}
		total, scale := types.Decimal{Coef: s.total(g).Big(), Scale: int(s.scale)}, int(s.shown[g]-1)
		if rest, held := s.rest[int32(g)]; held {
			total, scale = total.Add(rest), max(scale, rest.Scale)
		}
		out.AppendDecimal(total.Round(scale, types.TowardZero))
	}
}
