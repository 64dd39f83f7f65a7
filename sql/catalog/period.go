package catalog

import (
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"sort"
)

// Period is a length along a partition key: Months, or else a Step. That counts microseconds
// if the key is a date or a time, and otherwise integers. The JSON is its stored form.
type Period struct {
	Months int   `json:"months,omitempty"`
	Step   int64 `json:"step,omitempty"`
}

// Span returns a period of time as an interval.
func (p Period) Span() types.Span {
	return types.Span{Months: int32(p.Months), Days: int32(p.Step / calendar.Day), Micros: p.Step % calendar.Day}
}

// IsTime reports whether a key of the type has periods that are intervals.
func IsTime(t types.Type) bool {
	return t.Is(types.KindDate) || t.Is(types.KindTimestamp) || t.Is(types.KindTimestampTZ)
}

// AutomaticBound returns that of the partition to create for a key which has none. A range is the period
// around the key, less what its neighbours hold. It reports false for a null or an infinity, which are in no period.
func (t *Table) AutomaticBound(key []types.Value) (Bound, bool) {
	if t.Partitioning.Strategy == ByList {
		return Bound{Keys: [][]types.Value{key}}, true
	}
	keyTypes := t.KeyTypes(t.Partitioning.Key)
	if key[0].Null || !isFinite(keyTypes[0], key[0].Int) {
		return Bound{}, false
	}
	bound, ranges := t.Partitioning.Interval.around(keyTypes[0], key[0].Int), t.Partitioning.Bounded()
	next := sort.Search(len(ranges), func(i int) bool { return ranges[i].Bound.From.Compare(keyTypes, RangeEnd{Values: key}) > 0 })
	if next > 0 && ranges[next-1].Bound.To.Compare(keyTypes, bound.From) > 0 {
		bound.From = ranges[next-1].Bound.To
	}
	if next < len(ranges) && ranges[next].Bound.From.Compare(keyTypes, bound.To) < 0 {
		bound.To = ranges[next].Bound.From
	}
	return bound, true
}

func isFinite(t types.Type, value int64) bool {
	if t.Is(types.KindDate) {
		return calendar.FiniteDate(int32(value))
	}
	return t.IsInteger() || calendar.Finite(value)
}

// around returns the period that has a value. Integers count from 0, months from a January, whole weeks from
// a Monday, and other times from the start of 2000, in UTC. An end that the type cannot hold is left open.
func (p Period) around(t types.Type, value int64) Bound {
	// Dates and times are worked out in microseconds, and 128 bits leave room beyond either end of a type.
	unit, origin := int64(1), int64(0)
	if t.Is(types.KindDate) {
		unit = calendar.Day
	}
	if IsTime(t) && p.Step%(7*calendar.Day) == 0 {
		origin = calendar.Monday(calendar.PostgresEpoch) * calendar.Day
	} else if IsTime(t) {
		origin = calendar.PostgresEpoch * calendar.Day
	}
	var from, to types.Int128
	if p.Months == 0 {
		step := p.Step / unit
		past := calendar.Mod(calendar.Mod(value, step)-calendar.Mod(origin/unit, step), step)
		from, to = types.Int128From(value).Add(types.Int128From(-past)), types.Int128From(value).Add(types.Int128From(step-past))
	} else {
		perDay := calendar.Day / unit
		year, month, _ := calendar.Civil((value - calendar.Mod(value, perDay)) / perDay)
		months := int64(year)*12 + int64(month-1)
		months -= calendar.Mod(months, int64(p.Months))
		from, to = types.Mul64(firstDay(months), perDay), types.Mul64(firstDay(months+int64(p.Months)), perDay)
	}
	return Bound{From: endAt(t, from, false), To: endAt(t, to, true)}
}

// firstDay returns the date on which a month starts, given the months since the start of year 0.
func firstDay(months int64) int64 {
	month := calendar.Mod(months, 12)
	return calendar.Date(int((months-month)/12), int(month)+1, 1)
}

func endAt(t types.Type, at types.Int128, upper bool) RangeEnd {
	value := int64(at.Lo)
	fits := types.Int128From(value) == at
	switch {
	case t.Is(types.KindDate):
		fits = fits && calendar.ValidDate(value)
	case IsTime(t):
		fits = fits && calendar.Finite(value) && value >= calendar.JulianEpoch*calendar.Day
	default:
		spare := 64 - 8*t.Kind.Info().Size
		fits = fits && value<<spare>>spare == value
	}
	if !fits {
		return RangeEnd{Max: upper}
	}
	return RangeEnd{Values: []types.Value{{Int: value}}}
}

// Expired returns the partitions whose ranges ended at least the table's Retention before an instant, oldest first.
func (t *Table) Expired(now int64) []*Partition {
	retention := t.Partitioning.Retention.Span()
	cutoff, err := calendar.Add(now, types.Span{Months: -retention.Months, Days: -retention.Days, Micros: -retention.Micros}, calendar.UTC)
	if err != nil || retention == (types.Span{}) { // no time is that long ago
		return nil
	}
	keyTypes, ranges := t.KeyTypes(t.Partitioning.Key), t.Partitioning.Bounded()
	if keyTypes[0].Is(types.KindDate) {
		cutoff = int64(calendar.DateOf(cutoff))
	}
	end := RangeEnd{Values: []types.Value{{Int: cutoff}}}
	return ranges[:sort.Search(len(ranges), func(i int) bool { return ranges[i].Bound.To.Compare(keyTypes, end) > 0 })]
}
