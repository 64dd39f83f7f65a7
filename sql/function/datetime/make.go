package datetime

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	function.Declare("make_date", date, function.Try3(makeDate), int4, int4, int4)
	function.Declare("make_time", clockTime, function.Try3(makeTime), int4, int4, float8)
	fields := []types.Type{int4, int4, int4, int4, int4, float8}
	function.Declare("make_timestamp", timestamp, function.RowWise(makeTimestamp), fields...)
	function.Declare("make_timestamptz", timestampTZ, function.RowWise(makeTimestamp), fields...).Volatility = function.Stable
	function.Declare("make_timestamptz", timestampTZ, function.RowWise(makeTimestamp), append(fields, text)...)
	spanFields := append(slices.Repeat([]types.Type{int4}, 6), float8)
	for count := range len(spanFields) + 1 {
		function.Declare("make_interval", interval, function.RowWise(makeInterval), spanFields[:count]...)
	}
	function.Declare("to_timestamp", timestampTZ, function.Try1(fromEpoch), float8)
}

func overflow(format string, args ...any) error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, format, args...)
}

// makeDate takes a negative year to be BC.
func makeDate(year, month, day int32) (int32, error) {
	counted := int(year)
	if year < 0 {
		counted++
	}
	if year == 0 || month < 1 || month > 12 || day < 1 || int(day) > calendar.MonthLength(counted, int(month)) {
		return 0, overflow("date field value out of range: %d-%02d-%02d", year, month, day)
	}
	days := calendar.Date(counted, int(month), int(day))
	if !calendar.ValidDate(days) {
		return 0, overflow("date out of range: %d-%02d-%02d", year, month, day)
	}
	return int32(days), nil
}

func makeTime(hour, minute int32, seconds float64) (int64, error) {
	micros := math.RoundToEven(seconds * calendar.Second)
	clock := int64(hour)*calendar.Hour + int64(minute)*calendar.Minute + int64(micros)
	if uint32(hour) > 24 || uint32(minute) > 59 || !(micros >= 0 && micros <= calendar.Minute) || clock > calendar.Day {
		return 0, overflow("time field value out of range: %d:%02d:%02g", hour, minute, seconds)
	}
	return clock, nil
}

func makeTimestamp(call *function.Call, row int) (int64, error) {
	field := func(i int) int32 { return int32(call.Args[i].Peek(row).Int) }
	days, dateErr := makeDate(field(0), field(1), field(2))
	clock, timeErr := makeTime(field(3), field(4), call.Args[5].Peek(row).Float)
	zone, err := zoneFor(call.Env, call.Out.Type()), cmp.Or(dateErr, timeErr)
	if err == nil && len(call.Args) > 6 {
		zone, err = offsetOrZone(call.Args[6].String(row))
	}
	if err != nil {
		return 0, err
	}
	return zone.Instant(int64(days), clock)
}

// offsetOrZone reads a number as an ISO offset, where FindZone would take it for POSIX's.
func offsetOrZone(name string) (*calendar.Zone, error) {
	if name == "" || !strings.Contains("+-0123456789", name[:1]) {
		return calendar.FindZone(name)
	}
	offset, ok := codec.ParseOffset(name)
	if !ok {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid numeric time zone: "%s"`, name)
	}
	return calendar.FixedZone(offset), nil
}

func makeInterval(call *function.Call, row int) (types.Span, error) {
	field := func(i int) int64 { return int64(function.Optional[int32](call, i, row, 0)) }
	seconds := function.Optional(call, 6, row, 0.0)
	micros := math.RoundToEven(seconds * calendar.Second)
	if math.IsInf(micros, 0) && !math.IsInf(seconds, 0) {
		return types.Span{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	}
	if !(micros >= -1<<63 && micros < 1<<63) {
		return types.Span{}, calendar.ErrIntervalRange
	}
	time := types.Mul64(field(4)*60+field(5), calendar.Minute).Add(types.Int128From(int64(micros)))
	return calendar.NewSpan(field(0)*12+field(1), field(2)*7+field(3), time)
}

func fromEpoch(seconds float64) (int64, error) {
	// Rounding from PostgreSQL's epoch gives its last digit.
	micros := math.RoundToEven((seconds - calendar.PostgresEpoch*calendar.Day/calendar.Second) * calendar.Second)
	switch {
	case math.IsNaN(seconds):
		return 0, overflow("timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return calendar.Infinity, nil
	case math.IsInf(seconds, -1):
		return calendar.NegativeInfinity, nil
	case math.Abs(micros) >= 1<<63:
		return 0, overflow(`timestamp out of range: "%g"`, seconds)
	}
	return calendar.Join(calendar.PostgresEpoch, int64(micros))
}
