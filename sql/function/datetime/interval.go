package datetime

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	function.Declare("justify_hours", interval, justify(false, true), interval)
	function.Declare("justify_days", interval, justify(true, false), interval)
	function.Declare("justify_interval", interval, justify(true, true), interval)
	for _, t := range []types.Type{timestamp, timestampTZ} {
		function.Declare("age", interval, function.Binary(func(env *function.Env, a, b int64) (types.Span, error) {
			return age(a, b, zoneFor(env, t))
		}), t, t)
		function.Declare("age", interval, function.Unary(func(env *function.Env, then int64) (types.Span, error) {
			today, _ := sessionZone(env).Wall(env.TransactionStart.UnixMicro())
			midnight, _ := zoneFor(env, t).Instant(today, 0)
			return age(midnight, then, zoneFor(env, t))
		}), t).Volatility = function.Stable
	}
	function.Scalars.Must("age", timestampTZ, timestampTZ).Volatility = function.Stable
	for _, t := range []types.Type{timestamp, timestampTZ, clockTime, timeTZ} {
		for _, ends := range [][2]types.Type{{t, t}, {t, interval}, {interval, t}, {interval, interval}} {
			if t != timeTZ || ends == [2]types.Type{t, t} {
				f := function.Declare("overlaps", types.Bool, function.RowWise(overlaps), t, ends[0], t, ends[1])
				f.CalledOnNull, f.Volatility = true, volatilityFor(t)
			}
		}
	}
}

// justify carries whole 24 hours into days, whole 30 days into months, or both, leaving those fields of one sign.
func justify(intoMonths, intoDays bool) function.Kernel {
	return function.Try1(func(s types.Span) (types.Span, error) {
		if calendar.InfiniteSign(s) != 0 {
			return s, nil
		}
		months, days, micros := int64(s.Months), int64(s.Days), int64(0)
		if intoDays {
			days, micros, s.Micros = days+s.Micros/calendar.Day, s.Micros%calendar.Day, 0
		}
		if intoMonths {
			months, days = months+days/30, days%30
			if sign := int64(cmp.Compare(months, 0)); sign*cmp.Or(days, micros) < 0 {
				months, days = months-sign, days+30*sign
			}
		}
		if sign := int64(cmp.Compare(days, 0)); sign*micros < 0 {
			days, micros = days-sign, micros+sign*calendar.Day
		}
		return calendar.NewSpan(months, days, types.Int128From(micros+s.Micros))
	})
}

// age subtracts field by field, borrowing from the earlier timestamp's month.
func age(later, earlier int64, zone *calendar.Zone) (types.Span, error) {
	if !calendar.Finite(later) || !calendar.Finite(earlier) {
		return infiniteDifference(later, earlier)
	}
	sign := int64(1)
	if later < earlier {
		later, earlier, sign = earlier, later, -1
	}
	toDate, toClock := zone.Wall(later)
	fromDate, fromClock := zone.Wall(earlier)
	toYear, toMonth, toDay := calendar.Civil(toDate)
	year, month, day := calendar.Civil(fromDate)
	borrowed, micros := calendar.Split(toClock - fromClock)
	months, days := int64((toYear-year)*12+toMonth-month), int64(toDay-day)+borrowed
	for ; days < 0; months-- {
		days += int64(calendar.MonthLength(year, month))
	}
	return calendar.NewSpan(sign*months, sign*days, types.Int128From(sign*micros))
}

// period returns the ends of the period that starts at an argument, with the earlier or only known one first.
func period(call *function.Call, arg, row int) (start, end types.Value, err error) {
	t := call.Args[arg].Type
	start, end = call.Args[arg].Peek(row), call.Args[arg+1].Peek(row)
	switch {
	case call.Args[arg+1].Type.Kind != types.KindInterval:
	case start.Null || end.Null:
		end = types.Null
	case t.Kind == types.KindTime:
		end.Int, err = turnClock(start.Int, end.Span)
	default:
		end.Int, err = calendar.Add(start.Int, end.Span, zoneFor(call.Env, t))
	}
	if start.Null || !end.Null && end.Int < start.Int {
		start, end = end, start
	}
	return start, end, err
}

func overlaps(call *function.Call, row int) (types.Value, error) {
	firstStart, firstEnd, firstErr := period(call, 0, row)
	secondStart, secondEnd, secondErr := period(call, 2, row)
	if err := cmp.Or(firstErr, secondErr); err != nil || firstStart.Null || secondStart.Null {
		return types.Null, err
	}
	if firstStart.Int > secondStart.Int {
		firstStart, firstEnd, secondStart, secondEnd = secondStart, secondEnd, firstStart, firstEnd
	}
	switch {
	case !firstEnd.Null && firstStart.Int < secondStart.Int && secondStart.Int < firstEnd.Int:
		return types.BoolValue(true), nil
	case firstEnd.Null || secondEnd.Null:
		return types.Null, nil
	}
	return types.BoolValue(firstStart.Int == secondStart.Int), nil
}
