package cast

import (
	"errors"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// setting is what a conversion between time types may depend on.
type setting struct {
	zone *calendar.Zone
	now  int64
	mod  types.Modifier
	// lenient is as for Kernel.
	lenient bool
}

// errNoValue makes a conversion's result null.
var errNoValue = errors.New("no value")

func init() {
	const immutable, stable = function.Immutable, function.Stable
	temporal(types.Date, types.Timestamp, Implicit, immutable, dateToTimestamp)
	temporal(types.Date, types.TimestampTZ, Implicit, stable, dateToInstant)
	temporal(types.Timestamp, types.Date, Assignment, immutable, func(_ setting, t int64) (int32, error) { return calendar.DateOf(t), nil })
	temporal(types.TimestampTZ, types.Date, Assignment, stable, instantToDate)
	temporal(types.Timestamp, types.Timestamp, Implicit, immutable, rounded(func(_ *calendar.Zone, t int64) (int64, error) { return t, nil }))
	temporal(types.TimestampTZ, types.TimestampTZ, Implicit, immutable, rounded(func(_ *calendar.Zone, t int64) (int64, error) { return t, nil }))
	temporal(types.Timestamp, types.TimestampTZ, Implicit, stable, rounded((*calendar.Zone).Universal))
	temporal(types.TimestampTZ, types.Timestamp, Assignment, stable, rounded((*calendar.Zone).Local))
	temporal(types.Timestamp, types.Time, Assignment, immutable, func(s setting, t int64) (int64, error) {
		return timeOfDay(setting{zone: calendar.UTC, mod: s.mod}, t)
	})
	temporal(types.TimestampTZ, types.Time, Assignment, stable, timeOfDay)
	temporal(types.TimestampTZ, types.TimeTZ, Assignment, stable, func(s setting, t int64) (int64, error) {
		clock, err := timeOfDay(s, t)
		return calendar.PackTimeTZ(clock, s.zone.RuleAt(t).Offset), err
	})
	temporal(types.Time, types.Time, Implicit, immutable, func(s setting, clock int64) (int64, error) { return calendar.Round(clock, s.mod), nil })
	temporal(types.Time, types.TimeTZ, Implicit, stable, func(s setting, clock int64) (int64, error) {
		today, _ := s.zone.Wall(s.now)
		return calendar.PackTimeTZ(calendar.Round(clock, s.mod), s.zone.WallOffset(today, clock)), nil
	})
	temporal(types.TimeTZ, types.Time, Assignment, immutable, func(s setting, packed int64) (int64, error) {
		clock, _ := calendar.UnpackTimeTZ(packed)
		return calendar.Round(clock, s.mod), nil
	})
	temporal(types.TimeTZ, types.TimeTZ, Implicit, immutable, func(s setting, packed int64) (int64, error) {
		clock, offset := calendar.UnpackTimeTZ(packed)
		return calendar.PackTimeTZ(calendar.Round(clock, s.mod), offset), nil
	})
	temporal(types.Time, types.Interval, Implicit, immutable, func(s setting, clock int64) (types.Span, error) {
		return calendar.FitSpan(types.Span{Micros: clock}, s.mod)
	})
	temporal(types.Interval, types.Time, Assignment, immutable, intervalToTime)
	temporal(types.Interval, types.Interval, Implicit, immutable, func(s setting, span types.Span) (types.Span, error) {
		return calendar.FitSpan(span, s.mod)
	})
}

func temporal[A, R vector.Fixed](from, to types.Type, in Context, volatility function.Volatility, convert func(setting, A) (R, error)) {
	kernel := func(_, to types.Type, lenient bool) function.Kernel {
		return function.Stateless(func(call *function.Call) error {
			s := setting{calendar.ZoneOf(&call.Env.Settings), call.Env.TransactionStart.UnixMicro(), to.Mod, lenient}
			out := vector.Extend[R](call.Out, call.Len)
			for row, value := range vector.Values[A](call.Args[0]) {
				var err error
				if out[row], err = convert(s, value); err != nil {
					if !errors.Is(err, errNoValue) {
						return err
					}
					call.Out.Nulls()[row] = true
				}
			}
			return nil
		})
	}
	direct[[2]types.Kind{from.Kind, to.Kind}] = conversion{in, volatility, kernel}
}

func rounded(convert func(*calendar.Zone, int64) (int64, error)) func(setting, int64) (int64, error) {
	return func(s setting, t int64) (int64, error) {
		converted, err := convert(s.zone, t)
		if err != nil {
			return s.overflow(t > 0, err)
		}
		return calendar.RoundTimestamp(converted, s.mod)
	}
}

// overflow answers for a moment that is too late or too early to be a timestamp.
func (s setting) overflow(late bool, err error) (int64, error) {
	switch {
	case !s.lenient:
		return 0, err
	case late:
		return calendar.Infinity - 1, nil
	}
	return calendar.NegativeInfinity + 1, nil
}

func dateToTimestamp(s setting, date int32) (int64, error) {
	midnight, err := calendar.Midnight(date)
	if err != nil {
		return s.overflow(date > 0, err)
	}
	return midnight, nil
}

func dateToInstant(s setting, date int32) (int64, error) {
	instant, err := calendar.Midnight(date)
	if err == nil {
		instant, err = s.zone.Universal(instant)
	}
	if err != nil {
		return s.overflow(date > 0, err)
	}
	return instant, nil
}

func instantToDate(s setting, t int64) (int32, error) {
	if !calendar.Finite(t) {
		return calendar.DateOf(t), nil
	}
	date, _ := s.zone.Wall(t)
	return int32(date), nil
}

func timeOfDay(s setting, t int64) (int64, error) {
	if !calendar.Finite(t) {
		return 0, errNoValue
	}
	_, clock := s.zone.Wall(t)
	return calendar.Round(clock, s.mod), nil
}

func intervalToTime(s setting, span types.Span) (int64, error) {
	if calendar.InfiniteSign(span) != 0 {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot convert infinite interval to time")
	}
	return calendar.Round(calendar.Mod(span.Micros, calendar.Day), s.mod), nil
}
