package datetime

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	commutative("+", date, date, int4, func(_ *calendar.Zone, d, days int32) (int32, error) { return addDays(d, int64(days)) })
	operator("-", date, date, int4, func(_ *calendar.Zone, d, days int32) (int32, error) { return addDays(d, -int64(days)) })
	operator("-", int4, date, date, subtractDates)
	commutative("+", timestamp, date, clockTime, atTime)
	commutative("+", timestampTZ, date, timeTZ, atTimeTZ)
	declareZoned("timestamp", timestamp, date, clockTime, atTime)
	declareZoned("timestamptz", timestampTZ, date, timeTZ, atTimeTZ)
	declareZoned("timestamptz", timestampTZ, date, clockTime, atSessionTime)
	shifts(timestamp, date, func(_ *calendar.Zone, d int32, s types.Span) (int64, error) {
		midnight, err := calendar.Midnight(d)
		if err != nil {
			return 0, err
		}
		return calendar.Add(midnight, s, calendar.UTC)
	})
	for _, t := range []types.Type{timestamp, timestampTZ} {
		shifts(t, t, func(zone *calendar.Zone, at int64, s types.Span) (int64, error) {
			return calendar.Add(at, s, zone)
		})
		operator("-", interval, t, t, subtractTimestamps)
	}
	turns(clockTime, turnClock)
	turns(timeTZ, func(packed int64, s types.Span) (int64, error) {
		clock, offset := calendar.UnpackTimeTZ(packed)
		clock, err := turnClock(clock, s)
		return calendar.PackTimeTZ(clock, offset), err
	})
	operator("-", interval, clockTime, clockTime, func(_ *calendar.Zone, a, b int64) (types.Span, error) { return types.Span{Micros: a - b}, nil })

	operator("+", interval, interval, interval, func(_ *calendar.Zone, a, b types.Span) (types.Span, error) { return calendar.AddSpans(a, b, 1) })
	operator("-", interval, interval, interval, func(_ *calendar.Zone, a, b types.Span) (types.Span, error) { return calendar.AddSpans(a, b, -1) })
	function.Declare("-", interval, function.Try1(calendar.Negate), interval).Arithmetic = function.Sign
	commutative("*", interval, interval, float8, multiplySpan)
	operator("/", interval, interval, float8, divideSpan)

	for name, sign := range map[string]int{"date_add": 1, "date_subtract": -1} {
		function.Declare(name, timestampTZ, shiftInZone(sign), timestampTZ, interval).Volatility = function.Stable
		function.Declare(name, timestampTZ, shiftInZone(sign), timestampTZ, interval, text)
	}
}

func operator[A, B, R vector.Fixed](op function.Arithmetic, result, left, right types.Type, f func(*calendar.Zone, A, B) (R, error)) {
	declareZoned(string(op), result, left, right, f).Arithmetic = op
}

// declareZoned gives f the zone in which its result is seen.
func declareZoned[A, B, R vector.Fixed](name string, result, left, right types.Type, f func(*calendar.Zone, A, B) (R, error)) *function.Scalar {
	declared := function.Declare(name, result, function.Stateless(func(call *function.Call) (err error) {
		a, b, out := vector.Values[A](call.Args[0]), vector.Values[B](call.Args[1]), vector.Extend[R](call.Out, call.Len)
		zone := zoneFor(call.Env, result)
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = f(zone, a[i], b[i])
		}
		return err
	}), left, right)
	if left != timeTZ && right != timeTZ {
		declared.Volatility = volatilityFor(result)
	}
	return declared
}

func commutative[A, B, R vector.Fixed](op function.Arithmetic, result, left, right types.Type, f func(*calendar.Zone, A, B) (R, error)) {
	operator(op, result, left, right, f)
	operator(op, result, right, left, func(zone *calendar.Zone, b B, a A) (R, error) { return f(zone, a, b) })
}

// shifts declares the addition and subtraction of an interval.
func shifts[A vector.Fixed](result, t types.Type, add func(*calendar.Zone, A, types.Span) (int64, error)) {
	commutative("+", result, t, interval, add)
	operator("-", result, t, interval, func(zone *calendar.Zone, a A, s types.Span) (int64, error) {
		s, err := calendar.Negate(s)
		if err != nil {
			return 0, err
		}
		return add(zone, a, s)
	})
}

func shiftInZone(sign int) function.Kernel {
	return function.RowWise(func(call *function.Call, row int) (int64, error) {
		zone, err := zoneArgument(call, 2, row)
		if err != nil {
			return 0, err
		}
		s, err := calendar.AddSpans(types.Span{}, call.Args[1].Peek(row).Span, sign)
		if err != nil {
			return 0, err
		}
		return calendar.Add(call.Args[0].Peek(row).Int, s, zone)
	})
}

func addDays(d int32, days int64) (int32, error) {
	if !calendar.FiniteDate(d) {
		return d, nil
	}
	if !calendar.ValidDate(int64(d) + days) {
		return 0, calendar.ErrDateRange
	}
	return d + int32(days), nil
}

func subtractDates(_ *calendar.Zone, a, b int32) (int32, error) {
	if !calendar.FiniteDate(a) || !calendar.FiniteDate(b) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return a - b, nil
}

func atTimeTZ(zone *calendar.Zone, d int32, packed int64) (int64, error) {
	clock, offset := calendar.UnpackTimeTZ(packed)
	return atTime(zone, d, clock-int64(offset)*calendar.Second)
}

func atSessionTime(zone *calendar.Zone, d int32, clock int64) (int64, error) {
	local, err := atTime(zone, d, clock)
	if err != nil {
		return 0, err
	}
	return zone.Universal(local)
}

func atTime(_ *calendar.Zone, d int32, micros int64) (int64, error) {
	if midnight, err := calendar.Midnight(d); err != nil || !calendar.Finite(midnight) {
		return midnight, err
	}
	return calendar.Join(int64(d), micros)
}

// turns is shifts for a time of day, to which an interval's months and days are nothing.
func turns(t types.Type, turn func(int64, types.Span) (int64, error)) {
	commutative("+", t, t, interval, func(_ *calendar.Zone, clock int64, s types.Span) (int64, error) { return turn(clock, s) })
	operator("-", t, t, interval, func(_ *calendar.Zone, clock int64, s types.Span) (int64, error) {
		if calendar.InfiniteSign(s) == 0 {
			s = types.Span{Micros: -(s.Micros % calendar.Day)}
		}
		return turn(clock, s)
	})
}

func turnClock(clock int64, s types.Span) (int64, error) {
	if calendar.InfiniteSign(s) != 0 {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot add infinite interval to time")
	}
	return calendar.Mod(clock+s.Micros%calendar.Day, calendar.Day), nil
}

// infiniteDifference returns a-b where either is infinite.
func infiniteDifference(a, b int64) (types.Span, error) {
	if a == b {
		return types.Span{}, calendar.ErrIntervalRange
	}
	return calendar.InfiniteSpan(infiniteSign(a) - infiniteSign(b)), nil
}

func subtractTimestamps(_ *calendar.Zone, a, b int64) (types.Span, error) {
	if !calendar.Finite(a) || !calendar.Finite(b) {
		return infiniteDifference(a, b)
	}
	s, err := calendar.NewSpan(0, 0, types.Int128From(a).Sub(types.Int128From(b)))
	return types.Span{Days: int32(s.Micros / calendar.Day), Micros: s.Micros % calendar.Day}, err
}

func multiplySpan(_ *calendar.Zone, s types.Span, factor float64) (types.Span, error) {
	if calendar.InfiniteSign(s) != 0 || math.IsInf(factor, 0) {
		sign := float64(s.Length().Compare(types.Int128{})) * factor
		if sign == 0 || math.IsNaN(sign) {
			return s, calendar.ErrIntervalRange
		}
		return calendar.InfiniteSpan(int(math.Copysign(1, sign))), nil
	}
	return calendar.ScaleSpan(s, func(field float64) float64 { return field * factor })
}

func divideSpan(zone *calendar.Zone, s types.Span, divisor float64) (types.Span, error) {
	switch {
	case divisor == 0:
		return s, sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	case calendar.InfiniteSign(s) != 0:
		return multiplySpan(zone, s, 1/divisor)
	}
	return calendar.ScaleSpan(s, func(field float64) float64 { return field / divisor })
}
