// Package datetime declares the operators and functions of dates, times, timestamps and intervals.
//
// A timestamp without a zone is treated as one in UTC, so one body serves both kinds.
package datetime

import (
	"time"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

var (
	date        = types.Date
	clockTime   = types.Time
	timeTZ      = types.TimeTZ
	timestamp   = types.Timestamp
	timestampTZ = types.TimestampTZ
	interval    = types.Interval
	int4        = types.Int4
	float8      = types.Float8
	text        = types.Text
)

func init() {
	for _, name := range []string{"now", "transaction_timestamp"} {
		declareClock(name, function.Stable, func(env *function.Env) time.Time { return env.TransactionStart })
	}
	declareClock("statement_timestamp", function.Stable, func(env *function.Env) time.Time { return env.StatementStart })
	declareClock("clock_timestamp", function.Volatile, func(*function.Env) time.Time { return time.Now() })
	function.Declare("timeofday", text, function.RowWise(func(call *function.Call, _ int) (string, error) {
		now := time.Now()
		rule := sessionZone(call.Env).RuleAt(now.UnixMicro())
		return now.In(time.FixedZone(rule.Abbreviation, rule.Offset)).Format("Mon Jan 02 15:04:05.000000 2006 MST"), nil
	})).Volatility = function.Volatile

	function.Declare("isfinite", types.Bool, function.Pure1(calendar.FiniteDate), date)
	function.Declare("isfinite", types.Bool, function.Pure1(calendar.Finite), timestamp)
	function.Declare("isfinite", types.Bool, function.Pure1(calendar.Finite), timestampTZ)
	function.Declare("isfinite", types.Bool, function.Pure1(func(s types.Span) bool { return calendar.InfiniteSign(s) == 0 }), interval)
}

func declareClock(name string, volatility function.Volatility, read func(*function.Env) time.Time) {
	function.Declare(name, timestampTZ, function.RowWise(func(call *function.Call, _ int) (int64, error) {
		return read(call.Env).UnixMicro(), nil
	})).Volatility = volatility
}

func sessionZone(env *function.Env) *calendar.Zone { return calendar.ZoneOf(&env.Settings) }

// zoneFor returns the zone in which values of t are seen.
func zoneFor(env *function.Env, t types.Type) *calendar.Zone {
	if t.Kind == types.KindTimestampTZ {
		return sessionZone(env)
	}
	return calendar.UTC
}

// volatilityFor returns the volatility of a function that calls zoneFor.
func volatilityFor(t types.Type) function.Volatility {
	if t.Kind == types.KindTimestampTZ {
		return function.Stable
	}
	return function.Immutable
}

// infiniteSign returns 1 or -1 for the infinite timestamps, and 0 for the others.
func infiniteSign(t int64) int {
	if calendar.Finite(t) {
		return 0
	}
	return int(t>>63 | 1)
}
