package datetime

import (
	"math"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for _, t := range []types.Type{date, clockTime, timeTZ, timestamp, timestampTZ, interval} {
		for name, result := range map[string]types.Type{"extract": types.Numeric, "date_part": float8} {
			f := function.Declare(name, result, extract, text, t).Fails(function.AcceptsAnySecond)
			f.Volatility, f.Form = volatilityFor(t), function.DateField
		}
	}
}

// extraction reads one field from values of one type, as a numeric or a float.
type extraction struct {
	unit  calendar.Unit
	typ   types.Type
	zone  *calendar.Zone
	scale uint8 // of what read returns
	read  field
	float bool
}

func extract() function.Body {
	return func(call *function.Call) error {
		names, source := call.Args[0], call.Args[1]
		var e extraction
		for row := range call.Len {
			if row == 0 || !names.Constant {
				var err error
				if e, err = newExtraction(call, names.String(row)); err != nil {
					return err
				}
				if names.Constant && e.column(source, call.Out) {
					return nil
				}
			}
			if err := e.one(source.Peek(row), call.Out); err != nil {
				return err
			}
		}
		return nil
	}
}

func newExtraction(call *function.Call, name string) (extraction, error) {
	t := call.Args[1].Type.Base()
	e := extraction{unit: calendar.UnitNamed(strings.ToLower(name)), typ: t, zone: zoneFor(call.Env, t), float: call.Out.Type() == float8}
	if e.float && t == date {
		t = timestamp // date_part sees a date as its midnight
	}
	switch {
	case e.unit == 0:
		return e, unknownUnit(name, t)
	case !supports(t, e.unit):
		return e, unsupportedUnit(name, t)
	case e.unit == calendar.UnitMillisecond:
		e.scale = 3
	case e.unit == calendar.UnitSecond, e.unit == calendar.UnitEpoch && e.typ != date:
		e.scale = 6
	}
	e.read = fields[e.unit]
	if e.unit == calendar.UnitEpoch && e.typ == date {
		e.read = func(days, _, _ int64) int64 { return days * (calendar.Day / calendar.Second) }
	}
	return e, nil
}

func supports(t types.Type, unit calendar.Unit) bool {
	ofClock, ofZone := unit <= calendar.UnitHour, unit >= calendar.UnitTimezone && unit <= calendar.UnitTimezoneMinute
	switch t {
	case date:
		return !ofClock && !ofZone
	case clockTime, timeTZ:
		return ofClock || unit == calendar.UnitEpoch || ofZone && t == timeTZ
	case timestamp:
		return !ofZone
	case interval:
		return unit <= calendar.UnitMillennium && unit != calendar.UnitWeek || unit == calendar.UnitEpoch
	}
	return true
}

// column handles a whole vector of finite dates or timestamps, and reports false, leaving out empty, for anything else.
func (e *extraction) column(source *vector.Vector, out *vector.Builder) bool {
	if e.float && e.scale > 0 || e.unit == calendar.UnitJulian || e.typ != date && e.typ != timestamp && e.typ != timestampTZ {
		return false
	}
	if !e.float {
		out.SetForm(types.LayoutInt64, e.scale)
	}
	results, finite := vector.Extend[int64](out, source.Len), true
	if e.typ == date {
		for i, days := range vector.Values[int32](source) {
			results[i], finite = e.read(int64(days), 0, 0), finite && calendar.FiniteDate(days)
		}
	} else {
		for i, t := range vector.Values[int64](source) {
			results[i], finite = e.read(e.wall(t)), finite && calendar.Finite(t)
		}
	}
	switch {
	case !finite:
		out.Reset()
	case e.float:
		floats := vector.Values[float64](out.Vector())
		for i, n := range results {
			floats[i] = float64(n)
		}
	}
	return finite
}

func (e *extraction) wall(t int64) (days, clock, offset int64) {
	days, clock = e.zone.Wall(t)
	return days, clock, days*calendar.Day + clock - t
}

func (e *extraction) one(value types.Value, out *vector.Builder) error {
	var days, clock, offset int64
	switch e.typ {
	case interval:
		e.ofSpan(value.Span, out)
		return nil
	case date:
		days = value.Int
		if !calendar.FiniteDate(int32(days)) {
			e.ofInfinity(int(days>>63|1), out)
			return nil
		}
	case clockTime:
		clock = value.Int
	case timeTZ:
		var seconds int
		clock, seconds = calendar.UnpackTimeTZ(value.Int)
		offset = int64(seconds) * calendar.Second
	default:
		if sign := infiniteSign(value.Int); sign != 0 {
			e.ofInfinity(sign, out)
			return nil
		}
		days, clock, offset = e.wall(value.Int)
	}
	switch n := e.read(days, clock, offset); {
	case e.unit != calendar.UnitJulian || e.typ == date:
		e.emit(types.Int128From(n), out)
	case e.float:
		vector.Append(out, float64(n)+float64(clock)/calendar.Day)
	default:
		fraction, err := number.Divide(types.NewDecimal(clock, 0), types.NewDecimal(calendar.Day, 0))
		if err != nil {
			return err
		}
		out.AppendDecimal(fraction.Add(types.NewDecimal(n, 0)))
	}
	return nil
}

func (e *extraction) emit(n types.Int128, out *vector.Builder) {
	switch small, divisor := int64(n.Lo), math.Pow10(int(e.scale)); {
	case !e.float:
		out.AppendScaled(n, e.scale)
	case !n.IsInt64():
		f, _ := n.Big().Float64()
		vector.Append(out, f/divisor)
	case e.unit == calendar.UnitEpoch || e.scale == 0:
		vector.Append(out, float64(small)/divisor)
	default: // PostgreSQL adds the fraction to the seconds, which rounds twice
		fraction := small % calendar.Second
		vector.Append(out, float64(small-fraction)/divisor+float64(fraction)/divisor)
	}
}

// ofInfinity gives an infinity for a field that grows with its value, and null for one that cycles.
func (e *extraction) ofInfinity(sign int, out *vector.Builder) {
	grows := e.unit.Months() >= 12 || e.unit == calendar.UnitEpoch || e.unit == calendar.UnitISOYear || e.unit == calendar.UnitJulian ||
		e.typ == interval && (e.unit == calendar.UnitHour || e.unit == calendar.UnitDay)
	switch {
	case !grows:
		out.AppendNull()
	case e.float:
		vector.Append(out, math.Inf(sign))
	default:
		out.AppendDecimal(types.Decimal{Class: types.DecimalClass(sign)})
	}
}

func (e *extraction) ofSpan(s types.Span, out *vector.Builder) {
	var n int64
	switch sign, months := calendar.InfiniteSign(s), int64(s.Months); {
	case sign != 0:
		e.ofInfinity(sign, out)
		return
	case e.unit == calendar.UnitEpoch:
		quarterDays := months/12*1461 + months%12*120 + int64(s.Days)*4 // a year is 365.25 days
		e.emit(types.Mul64(quarterDays, calendar.Day/4).Add(types.Int128From(s.Micros)), out)
		return
	case e.unit <= calendar.UnitHour:
		n = e.read(0, s.Micros, 0)
	case e.unit == calendar.UnitDay:
		n = int64(s.Days)
	case e.unit == calendar.UnitMonth:
		n = months % 12
	case e.unit == calendar.UnitQuarter:
		n = months%12/3 + 1
	default:
		n = months / e.unit.Months()
	}
	e.emit(types.Int128From(n), out)
}
