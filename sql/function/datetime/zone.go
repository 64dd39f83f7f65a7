package datetime

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	atTimeZone(timestamp, timestampTZ, func(_ *function.Env, zone *calendar.Zone, t int64) (int64, error) { return zone.Local(t) })
	atTimeZone(timestampTZ, timestamp, func(_ *function.Env, zone *calendar.Zone, t int64) (int64, error) { return zone.Universal(t) })
	atTimeZone(timeTZ, timeTZ, func(env *function.Env, zone *calendar.Zone, packed int64) (int64, error) {
		clock, from := calendar.UnpackTimeTZ(packed)
		to := zone.RuleAt(env.TransactionStart.UnixMicro()).Offset
		if max(to, -to) > calendar.MaxOffset {
			return 0, calendar.ErrFarOffset
		}
		return calendar.PackTimeTZ(calendar.Mod(clock+int64(to-from)*calendar.Second, calendar.Day), to), nil
	})
	function.Scalars.Must("timezone", text, timeTZ).Volatility = function.Stable

	names := function.DeclareSet("pg_timezone_names", types.Record, function.Listed(listZones))
	names.Volatility = function.Stable
	names.Columns = []function.Column{{Name: "name", Type: text}, {Name: "abbrev", Type: text}, {Name: "utc_offset", Type: interval}, {Name: "is_dst", Type: types.Bool}}
	abbreviations := function.DeclareSet("pg_timezone_abbrevs", types.Record, function.Listed(listAbbreviations))
	abbreviations.Volatility, abbreviations.Columns = function.Stable, names.Columns[1:]
}

func listZones(env *function.Env, _ []*vector.Vector, _ int) (list []types.Value, _ error) {
	for _, zone := range calendar.Zones() {
		list = appendRule(append(list, types.Value{Bytes: zone.Name()}), zone.RuleAt(env.TransactionStart.UnixMicro()))
	}
	return list, nil
}

func listAbbreviations(env *function.Env, _ []*vector.Vector, _ int) (list []types.Value, _ error) {
	for _, rule := range calendar.Abbreviations(env.TransactionStart.UnixMicro()) {
		list = appendRule(list, rule)
	}
	return list, nil
}

func appendRule(list []types.Value, rule calendar.Rule) []types.Value {
	offset := types.Span{Micros: int64(rule.Offset) * calendar.Second}
	return append(list, types.Value{Bytes: rule.Abbreviation}, types.Value{Span: offset}, types.BoolValue(rule.Daylight))
}

// atTimeZone declares a conversion to a named zone, to an offset, and to the session's zone.
func atTimeZone(result, t types.Type, convert func(*function.Env, *calendar.Zone, int64) (int64, error)) {
	kernel := function.Stateless(func(call *function.Call) (err error) {
		zone, last := sessionZone(call.Env), len(call.Args)-1
		values, out := vector.Values[int64](call.Args[last]), vector.Extend[int64](call.Out, call.Len)
		for row, found := 0, last == 0; row < len(out) && err == nil; row++ {
			if !calendar.Finite(values[row]) { // in any zone, even one that does not exist
				out[row] = values[row]
				continue
			}
			if !found {
				if zone, err = zoneArgument(call, 0, row); err != nil {
					return err
				}
				found = call.Args[0].Constant
			}
			out[row], err = convert(call.Env, zone, values[row])
		}
		return err
	})
	function.Declare("timezone", result, kernel, text, t).Fails(function.AcceptsAnySecond)
	function.Declare("timezone", result, kernel, interval, t).Fails(function.AcceptsAnySecond)
	function.Declare("timezone", result, kernel, t).Volatility = function.Stable
}

// zoneArgument returns the zone that a name or an interval gives, or the session's if there is no such argument.
func zoneArgument(call *function.Call, arg, row int) (*calendar.Zone, error) {
	if arg >= len(call.Args) {
		return sessionZone(call.Env), nil
	}
	value, fault := call.Args[arg].Peek(row), "must not include months or days"
	switch {
	case call.Args[arg].Type.Kind != types.KindInterval:
		return calendar.FindZone(value.Bytes)
	case calendar.InfiniteSign(value.Span) != 0:
		fault = "must be finite"
	case value.Span.Months == 0 && value.Span.Days == 0:
		return calendar.FixedZone(int(value.Span.Micros / calendar.Second)), nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, `interval time zone "%s" %s`, codec.FormatValue(call.Env, interval, value), fault)
}
