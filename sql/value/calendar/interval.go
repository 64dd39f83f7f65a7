package calendar

import (
	"math"

	"github.com/shoaldb/shoal/sql/value/types"
)

// The infinite intervals.
var (
	SpanInfinity         = types.Span{Months: math.MaxInt32, Days: math.MaxInt32, Micros: math.MaxInt64}
	SpanNegativeInfinity = types.Span{Months: math.MinInt32, Days: math.MinInt32, Micros: math.MinInt64}
)

// The bits of an interval modifier's field mask.
const (
	MaskMonth  = 1 << 1
	MaskYear   = 1 << 2
	MaskDay    = 1 << 3
	MaskHour   = 1 << 10
	MaskMinute = 1 << 11
	MaskSecond = 1 << 12
)

// LastField returns the smallest field that an interval's modifier keeps.
func LastField(mod types.Modifier) Unit {
	switch mask := mod.Scale; {
	case !mod.Set || mask&MaskSecond != 0 || mask == 0:
		return UnitSecond
	case mask&MaskMinute != 0:
		return UnitMinute
	case mask&MaskHour != 0:
		return UnitHour
	case mask&MaskDay != 0:
		return UnitDay
	case mask&MaskMonth != 0:
		return UnitMonth
	}
	return UnitYear
}

// InfiniteSign returns 1 or -1 for the infinite intervals, and 0 for the others.
func InfiniteSign(s types.Span) int {
	switch s {
	case SpanInfinity:
		return 1
	case SpanNegativeInfinity:
		return -1
	}
	return 0
}

// InfiniteSpan returns the infinite interval of a sign.
func InfiniteSpan(sign int) types.Span {
	if sign < 0 {
		return SpanNegativeInfinity
	}
	return SpanInfinity
}

// NewSpan returns the finite interval with these fields, if there is one.
func NewSpan(months, days int64, micros types.Int128) (types.Span, error) {
	s := types.Span{Months: int32(months), Days: int32(days), Micros: int64(micros.Lo)}
	if int64(s.Months) != months || int64(s.Days) != days || !micros.IsInt64() || InfiniteSign(s) != 0 {
		return types.Span{}, ErrIntervalRange
	}
	return s, nil
}

// AddSpans returns a + sign×b, where sign is 1 or -1.
func AddSpans(a, b types.Span, sign int) (types.Span, error) {
	switch left, right := InfiniteSign(a), sign*InfiniteSign(b); {
	case left*right < 0:
		return types.Span{}, ErrIntervalRange
	case left+right != 0:
		return InfiniteSpan(left + right), nil
	}
	k := int64(sign)
	return NewSpan(int64(a.Months)+k*int64(b.Months), int64(a.Days)+k*int64(b.Days), types.Mul64(k, b.Micros).Add(types.Int128From(a.Micros)))
}

// Negate returns -s.
func Negate(s types.Span) (types.Span, error) { return AddSpans(types.Span{}, s, -1) }

// ScaleSpan applies scale, a multiplication or a division, to each field of a finite
// interval. Fractions of months become days, and fractions of days time.
func ScaleSpan(s types.Span, scale func(float64) float64) (types.Span, error) {
	const secondsPerDay = Day / Second
	toMicros := func(f float64) float64 { return math.RoundToEven(f*Second) / Second }
	months, monthFraction := math.Modf(scale(float64(s.Months)))
	days, dayFraction := math.Modf(scale(float64(s.Days)))
	spilled := toMicros(monthFraction * 30)
	seconds := toMicros((dayFraction + spilled - math.Trunc(spilled)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	micros := math.RoundToEven(scale(float64(s.Micros)) + float64((seconds-carried*secondsPerDay)*Second))
	if !(math.Abs(months) <= 1<<31 && math.Abs(days) <= 1<<31 && micros >= -1<<63 && micros < 1<<63) {
		return types.Span{}, ErrIntervalRange
	}
	return NewSpan(int64(months), int64(days+carried+math.Trunc(spilled)), types.Int128From(int64(micros)))
}

// FitSpan applies an interval's modifier.
func FitSpan(s types.Span, mod types.Modifier) (types.Span, error) {
	if InfiniteSign(s) != 0 {
		return s, nil
	}
	if last := LastField(mod); last != UnitSecond {
		return TruncateSpan(s, last), nil
	}
	rounded := Round(s.Micros, mod)
	if rounded != 0 && rounded^s.Micros < 0 {
		return s, ErrIntervalRange
	}
	s.Micros = rounded
	return s, nil
}

// TruncateSpan drops what is smaller than unit, which is a length other than a week, from a finite interval.
func TruncateSpan(s types.Span, unit Unit) types.Span {
	if months := int32(unit.Months()); months > 0 {
		return types.Span{Months: s.Months - s.Months%months}
	}
	if unit == UnitDay {
		s.Micros = 0
	}
	s.Micros -= s.Micros % unit.Micros()
	return s
}

// Add returns a timestamp moved by an interval. Months and then days move its
// wall clock in zone, which is UTC for a timestamp without one.
func Add(timestamp int64, s types.Span, zone *Zone) (int64, error) {
	var err error
	switch sign := InfiniteSign(s); {
	case sign > 0 && timestamp != NegativeInfinity:
		return Infinity, nil
	case sign < 0 && timestamp != Infinity:
		return NegativeInfinity, nil
	case sign != 0:
		return 0, ErrTimestampRange
	case !Finite(timestamp):
		return timestamp, nil
	}
	if s.Months != 0 {
		date, clock := zone.Wall(timestamp)
		year, month, day := Civil(date)
		months := int64(year)*12 + int64(month-1) + int64(s.Months)
		month = int(Mod(months, 12)) + 1
		year = (int(months) - month + 1) / 12
		if timestamp, err = zone.Instant(Date(year, month, min(day, MonthLength(year, month))), clock); err != nil {
			return 0, err
		}
	}
	if s.Days != 0 {
		date, clock := zone.Wall(timestamp)
		if timestamp, err = zone.Instant(date+int64(s.Days), clock); err != nil {
			return 0, err
		}
	}
	return Shift(timestamp, s.Micros)
}
