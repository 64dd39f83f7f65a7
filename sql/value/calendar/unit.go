package calendar

import "strings"

// Unit is a length of time, or another field that extract knows.
type Unit uint8

// The units. Those up to UnitMillennium are lengths, in increasing order.
const (
	UnitMicrosecond Unit = iota + 1
	UnitMillisecond
	UnitSecond
	UnitMinute
	UnitHour
	UnitDay
	UnitWeek
	UnitMonth
	UnitQuarter
	UnitYear
	UnitDecade
	UnitCentury
	UnitMillennium
	UnitTimezone
	UnitTimezoneHour
	UnitTimezoneMinute
	UnitEpoch
	UnitDayOfWeek
	UnitISODayOfWeek
	UnitDayOfYear
	UnitISOYear
	UnitJulian
)

// significantLetters is how much of a unit's name PostgreSQL reads.
const significantLetters = 10

var unitsByName = func() map[string]Unit {
	byName := map[string]Unit{}
	for unit, names := range [...]string{
		UnitMicrosecond: "us usec usecs usecond useconds microsecon",
		UnitMillisecond: "ms msec msecs msecond mseconds millisecon",
		UnitSecond:      "s sec secs second seconds",
		UnitMinute:      "m min mins minute minutes",
		UnitHour:        "h hr hrs hour hours",
		UnitDay:         "d day days",
		UnitWeek:        "w week weeks",
		UnitMonth:       "mon mons month months",
		UnitQuarter:     "qtr quarter",
		UnitYear:        "y yr yrs year years",
		UnitDecade:      "dec decs decade decades",
		UnitCentury:     "c cent century centuries",
		UnitMillennium:  "mil mils millennia millennium",
		UnitTimezone:    "timezone", UnitTimezoneHour: "timezone_h", UnitTimezoneMinute: "timezone_m",
		UnitEpoch: "epoch", UnitDayOfWeek: "dow", UnitISODayOfWeek: "isodow", UnitDayOfYear: "doy",
		UnitISOYear: "isoyear", UnitJulian: "j jd julian",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = Unit(unit)
		}
	}
	return byName
}()

// UnitNamed returns the unit with a lower-case name, or 0.
func UnitNamed(name string) Unit { return unitsByName[name[:min(len(name), significantLetters)]] }

// Micros returns the length of a unit up to a week, and otherwise 0.
func (u Unit) Micros() int64 {
	if u > UnitWeek {
		return 0
	}
	return [...]int64{0, 1, 1000, Second, Minute, Hour, Day, 7 * Day}[u]
}

// Months returns the length of a unit from a month to a millennium, and otherwise 0.
func (u Unit) Months() int64 {
	if u < UnitMonth || u > UnitMillennium {
		return 0
	}
	return [...]int64{1, 3, 12, 120, 1200, 12000}[u-UnitMonth]
}
