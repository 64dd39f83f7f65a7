package datetime

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for _, t := range []types.Type{timestamp, timestampTZ} {
		function.Declare("date_trunc", t, function.Stateless(truncateTimestamps), text, t).Fails(function.AcceptsAnySecond).Volatility = volatilityFor(t)
		function.Declare("date_bin", t, function.Try3(bin), interval, t, t)
	}
	function.Declare("date_trunc", timestampTZ, function.Stateless(truncateTimestamps), text, timestampTZ, text).Fails(function.AcceptsAnySecond)
	function.Declare("date_trunc", interval, function.Try2(truncateSpan), text, interval).Fails(function.AcceptsAnySecond)
}

func unknownUnit(name string, t types.Type) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), t.Base())
}

func unsupportedUnit(name string, t types.Type) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name), t.Base())
}

func lengthNamed(name string, t types.Type) (calendar.Unit, error) {
	switch unit := calendar.UnitNamed(strings.ToLower(name)); {
	case unit == 0 || unit >= calendar.UnitEpoch:
		return 0, unknownUnit(name, t)
	case unit > calendar.UnitMillennium || unit == calendar.UnitWeek && t == interval:
		return 0, unsupportedUnit(name, t)
	default:
		return unit, nil
	}
}

func truncateTimestamps(call *function.Call) (err error) {
	values, out := vector.Values[int64](call.Args[1]), vector.Extend[int64](call.Out, call.Len)
	unit, zone := calendar.Unit(0), zoneFor(call.Env, call.Args[1].Type)
	for row, t := range values {
		out[row] = t
		if !calendar.Finite(t) {
			continue
		}
		if len(call.Args) > 2 && (unit == 0 || !call.Args[2].Constant) {
			if zone, err = zoneArgument(call, 2, row); err != nil {
				return err
			}
		}
		if unit == 0 || !call.Args[0].Constant {
			if unit, err = lengthNamed(call.Args[0].String(row), call.Args[1].Type); err != nil {
				return err
			}
		}
		if out[row], err = truncate(t, unit, zone); err != nil {
			return err
		}
	}
	return nil
}

// truncate keeps the offset within a day, so that a repeated hour stays apart from its twin.
func truncate(t int64, unit calendar.Unit, zone *calendar.Zone) (int64, error) {
	days, clock := zone.Wall(t)
	switch {
	case unit < calendar.UnitDay:
		return t - clock%unit.Micros(), nil
	case unit == calendar.UnitWeek:
		days = calendar.Monday(days)
	case unit > calendar.UnitWeek:
		year, month, _ := calendar.Civil(days)
		switch unit {
		case calendar.UnitMonth:
		case calendar.UnitQuarter:
			month -= (month - 1) % 3
		case calendar.UnitYear, calendar.UnitDecade:
			year, month = year-int(calendar.Mod(int64(year), unit.Months()/12)), 1
		default: // centuries and millennia start with the year 1
			year, month = year-int(calendar.Mod(int64(year-1), unit.Months()/12)), 1
		}
		days = calendar.Date(year, month, 1)
	}
	return zone.Instant(days, 0)
}

func truncateSpan(name string, s types.Span) (types.Span, error) {
	if calendar.InfiniteSign(s) != 0 {
		return s, nil
	}
	unit, err := lengthNamed(name, interval)
	if err != nil {
		return s, err
	}
	return calendar.TruncateSpan(s, unit), nil
}

func bin(stride types.Span, t, origin int64) (int64, error) {
	length, distance := stride.Length(), types.Int128From(t).Sub(types.Int128From(origin))
	switch {
	case !calendar.Finite(t):
		return t, nil
	case !calendar.Finite(origin):
		return 0, overflow("origin out of range")
	case calendar.InfiniteSign(stride) != 0:
		return 0, overflow("timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case !length.IsInt64() || !distance.IsInt64():
		return 0, calendar.ErrIntervalRange
	case int64(length.Lo) <= 0:
		return 0, overflow("stride must be greater than zero")
	}
	return calendar.Shift(t, -calendar.Mod(int64(distance.Lo), int64(length.Lo)))
}
