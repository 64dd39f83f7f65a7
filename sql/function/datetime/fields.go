package datetime

import "github.com/shoaldb/shoal/sql/value/calendar"

// field reads a number from a wall clock that is offset microseconds east of UTC.
// Fields that have fractions are read in microseconds.
type field func(days, clock, offset int64) int64

var fields = [...]field{
	calendar.UnitMicrosecond: secondsField,
	calendar.UnitMillisecond: secondsField,
	calendar.UnitSecond:      secondsField,
	calendar.UnitMinute:      func(_, clock, _ int64) int64 { return clock / calendar.Minute % 60 },
	calendar.UnitHour:        func(_, clock, _ int64) int64 { return clock / calendar.Hour },
	calendar.UnitDay: func(days, _, _ int64) int64 {
		_, _, day := calendar.Civil(days)
		return int64(day)
	},
	calendar.UnitWeek: func(days, _, _ int64) int64 {
		_, week := calendar.ISOWeek(days)
		return int64(week)
	},
	calendar.UnitISOYear: func(days, _, _ int64) int64 {
		year, _ := calendar.ISOWeek(days)
		return ordinal(int64(year), 1)
	},
	calendar.UnitMonth:          func(days, _, _ int64) int64 { return monthOf(days) },
	calendar.UnitQuarter:        func(days, _, _ int64) int64 { return (monthOf(days) + 2) / 3 },
	calendar.UnitYear:           func(days, _, _ int64) int64 { return ordinal(yearOf(days), 1) },
	calendar.UnitDecade:         func(days, _, _ int64) int64 { return (yearOf(days) - calendar.Mod(yearOf(days), 10)) / 10 },
	calendar.UnitCentury:        func(days, _, _ int64) int64 { return ordinal(yearOf(days), 100) },
	calendar.UnitMillennium:     func(days, _, _ int64) int64 { return ordinal(yearOf(days), 1000) },
	calendar.UnitTimezone:       func(_, _, offset int64) int64 { return offset / calendar.Second },
	calendar.UnitTimezoneHour:   func(_, _, offset int64) int64 { return offset / calendar.Hour },
	calendar.UnitTimezoneMinute: func(_, _, offset int64) int64 { return offset / calendar.Minute % 60 },
	calendar.UnitEpoch:          func(days, clock, offset int64) int64 { return days*calendar.Day + clock - offset },
	calendar.UnitDayOfWeek:      func(days, _, _ int64) int64 { return int64(calendar.Weekday(days)) },
	calendar.UnitISODayOfWeek:   func(days, _, _ int64) int64 { return days - calendar.Monday(days) + 1 },
	calendar.UnitDayOfYear:      func(days, _, _ int64) int64 { return days - calendar.Date(int(yearOf(days)), 1, 0) },
	calendar.UnitJulian:         func(days, _, _ int64) int64 { return days - calendar.JulianEpoch },
}

func secondsField(_, clock, _ int64) int64 { return clock % calendar.Minute }

func yearOf(days int64) int64 {
	year, _, _ := calendar.Civil(days)
	return int64(year)
}

func monthOf(days int64) int64 {
	_, month, _ := calendar.Civil(days)
	return int64(month)
}

// ordinal numbers spans of years from the year 1, forwards from 1 and backwards from -1.
func ordinal(year, span int64) int64 {
	if year > 0 {
		return (year + span - 1) / span
	}
	return year/span - 1
}
