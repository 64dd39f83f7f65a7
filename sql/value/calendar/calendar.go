// Package calendar is the arithmetic of dates, times, intervals and time zones, as
// PostgreSQL defines it.
//
// A date counts days and a timestamp microseconds from 1970-01-01 in the proleptic
// Gregorian calendar, where year 0 is 1 BC. The extreme integers are the infinities,
// so timestamps end in January 294247. Everything here is safe for concurrent use.
package calendar

import (
	"math"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Lengths in microseconds.
const (
	Second = 1_000_000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = types.MicrosPerDay
)

// The infinite timestamps and dates.
const (
	Infinity             = math.MaxInt64
	NegativeInfinity     = math.MinInt64
	DateInfinity         = math.MaxInt32
	DateNegativeInfinity = math.MinInt32
)

// Other epochs, as dates.
const (
	JulianEpoch   = -2440588 // 4714-11-24 BC, which is also the first date
	PostgresEpoch = 10957    // 2000-01-01
)

const lastDate = 2145042905 // 5874897-12-31

// The errors of results beyond a type's range.
var (
	ErrDateRange      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	ErrTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	ErrIntervalRange  = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
)

// Finite reports whether a timestamp is not an infinity.
func Finite(timestamp int64) bool { return timestamp != Infinity && timestamp != NegativeInfinity }

// FiniteDate reports whether a date is not an infinity.
func FiniteDate(date int32) bool { return date != DateInfinity && date != DateNegativeInfinity }

// ValidDate reports whether days is a finite date.
func ValidDate(days int64) bool { return days >= JulianEpoch && days <= lastDate }

// The conversions count 400-year eras of years that start in March, so that the
// leap day comes last, and begin enough eras back for every count to be positive.
const (
	daysPerEra = 146097
	erasBack   = 1 << 23
	daysBack   = 719468 + erasBack*daysPerEra
)

// Date returns the date of a day of a month from 1 to 12. The day may run past the month.
func Date(year, month, day int) int64 {
	month -= 3
	if month < 0 {
		year, month = year-1, month+12
	}
	y := uint64(year + 400*erasBack)
	return int64(y*365+y/4-y/100+y/400+(153*uint64(month)+2)/5) + int64(day) - 1 - daysBack
}

// Civil reverses Date.
func Civil(date int64) (year, month, day int) {
	quarters := 4*uint64(date+daysBack) + 3
	century, inCentury := quarters/daysPerEra, uint32(quarters%daysPerEra)|3
	inYear := inCentury % 1461 / 4
	year = int(100*century) + int(inCentury/1461) - 400*erasBack
	months := (5*inYear + 2) / 153
	month, day = int(months)+3, int(inYear-(153*months+2)/5)+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// MonthLength returns the days in a month.
func MonthLength(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// Weekday returns 0 for a Sunday, up to 6.
func Weekday(date int64) int { return int(Mod(date+4, 7)) }

// Monday returns the first day of a date's ISO week.
func Monday(date int64) int64 { return date - Mod(date+3, 7) }

// ISOWeek returns the ISO 8601 year and week of a date.
func ISOWeek(date int64) (year, week int) {
	thursday := Monday(date) + 3
	year, _, _ = Civil(thursday)
	return year, int(thursday-Date(year, 1, 1))/7 + 1
}

// ISOYearStart returns the Monday of an ISO year's first week.
func ISOYearStart(year int) int64 { return Monday(Date(year, 1, 4)) }

// Mod returns a modulo a positive b, from 0 to b-1.
func Mod(a, b int64) int64 { return a%b + b&(a%b>>63) }

// Split returns a finite timestamp's date and time of day.
func Split(timestamp int64) (date, clock int64) {
	return timestamp/Day + timestamp%Day>>63, Mod(timestamp, Day)
}

// Join returns the timestamp that is micros after the start of date.
func Join(date, micros int64) (int64, error) {
	sum := types.Mul64(date, Day).Add(types.Int128From(micros))
	if timestamp := int64(sum.Lo); sum.IsInt64() && timestamp >= JulianEpoch*Day && timestamp != Infinity {
		return timestamp, nil
	}
	return 0, ErrTimestampRange
}

// Shift returns a finite timestamp moved by micros.
func Shift(timestamp, micros int64) (int64, error) {
	date, clock := Split(timestamp)
	return Join(date+micros/Day, clock+micros%Day)
}

// Midnight returns the timestamp at which a date starts.
func Midnight(date int32) (int64, error) {
	switch {
	case date == DateInfinity:
		return Infinity, nil
	case date == DateNegativeInfinity:
		return NegativeInfinity, nil
	case date > Infinity/Day:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range for timestamp")
	}
	return int64(date) * Day, nil
}

// DateOf returns the date of a timestamp.
func DateOf(timestamp int64) int32 {
	date, _ := Split(timestamp)
	if !Finite(timestamp) {
		return int32(timestamp >> 32)
	}
	return int32(date)
}

// Clock splits microseconds into hours, minutes, seconds and the rest, all of one sign.
func Clock(micros int64) (hours, minutes, seconds, fraction int64) {
	return micros / Hour, micros / Minute % 60, micros / Second % 60, micros % Second
}

// Round applies the precision of a time type to microseconds.
func Round(micros int64, mod types.Modifier) int64 {
	if !mod.Set || mod.Size >= 6 {
		return micros
	}
	unit := int64(types.Pow10[6-mod.Size].Lo)
	rest := micros % unit
	return micros - rest + 2*rest/unit*unit
}

// RoundTimestamp is Round for a timestamp, whose halves PostgreSQL rounds away from the year 2000.
func RoundTimestamp(timestamp int64, mod types.Modifier) (int64, error) {
	if !mod.Set || !Finite(timestamp) {
		return timestamp, nil
	}
	return Join(PostgresEpoch, Round(timestamp-PostgresEpoch*Day, mod))
}

// A timetz is its time in UTC above 17 bits of offset, so that it sorts as an integer.
const offsetBits = 17

// PackTimeTZ returns the timetz of a time of day at so many seconds east of UTC.
func PackTimeTZ(clock int64, offset int) int64 {
	return (clock-int64(offset)*Second)<<offsetBits | int64(1<<(offsetBits-1)-offset)
}

// UnpackTimeTZ reverses PackTimeTZ.
func UnpackTimeTZ(packed int64) (clock int64, offset int) {
	offset = 1<<(offsetBits-1) - int(packed&(1<<offsetBits-1))
	return packed>>offsetBits + int64(offset)*Second, offset
}

// MaxOffset is the most seconds that a written offset may be from UTC.
const MaxOffset = 16*3600 - 1

// ErrFarOffset refuses a timetz beyond MaxOffset, which PostgreSQL can compute but not read back.
var ErrFarOffset = sqlerr.Unsupported("a time that is 16 hours or more from UTC")
