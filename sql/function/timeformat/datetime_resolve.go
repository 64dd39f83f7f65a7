package timeformat

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

func readDatetime(nodes []node, call *function.Call, row int) (types.Value, error) {
	text := call.Args[0].String(row)
	r := reading{rest: text}
	if err := r.scan(nodes); err != nil {
		return types.Null, err
	}
	date, clock, err := r.resolve(text)
	switch {
	case err != nil:
		return types.Null, err
	case !calendar.ValidDate(date) && call.Out.Type() == types.Date:
		return types.Null, sqlerr.New(sqlerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	case call.Out.Type() == types.Date:
		return types.Value{Int: date}, nil
	}
	instant, err := r.instant(cmp.Or(r.zone, calendar.ZoneOf(&call.Env.Settings)), date, clock)
	return types.Value{Int: instant}, err
}

// resolve combines the fields that were read from a text, and sets the zone if they give one.
func (r *reading) resolve(text string) (date, clock int64, _ error) {
	clock, clockValid, clockErr := r.clock()
	date, dateValid, dateErr := r.date()
	switch err := cmp.Or(clockErr, dateErr); {
	case err != nil:
		return 0, 0, err
	case !clockValid || !dateValid:
		return 0, 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	case uint(r.zoneHour) > 15 || uint(r.zoneMinute) > 59:
		return 0, 0, sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, text)
	case r.zoneSign != 0:
		r.zone = calendar.FixedZone(r.zoneSign * (r.zoneHour*3600 + r.zoneMinute*60))
	}
	return date, clock, nil
}

// instant rounds to as many digits as the format has.
func (r *reading) instant(zone *calendar.Zone, date, clock int64) (int64, error) {
	instant, err := zone.Instant(date, clock)
	if err != nil {
		return 0, err
	}
	return calendar.RoundTimestamp(instant, types.Modifier{Set: r.precision > 0, Size: int32(r.precision)})
}

func (r *reading) clock() (micros int64, valid bool, _ error) {
	hour, minute, second := cmp.Or(r.hour, r.seconds/3600), cmp.Or(r.minute, r.seconds/60%60), cmp.Or(r.second, r.seconds%60)
	if r.twelveHour {
		if hour < 1 || hour > 12 {
			return 0, false, badInput(`hour "%d" is invalid for the 12-hour clock`, hour)
		}
		hour = hour%12 + 12*r.pm
	}
	fraction := r.millis*1000 + r.micros
	valid = uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60 && uint(fraction) < calendar.Second
	return int64(hour*3600+minute*60+second)*calendar.Second + int64(fraction), valid, nil
}

// fullYear combines the year, the century and the era. Year 0 is 1 BC.
func (r *reading) fullYear() int {
	sign := 1 - 2*r.bc
	year, century, within := sign*r.year, sign*r.century, r.year%100
	switch {
	case century == 0 || r.year != 0 && r.yearDigits > 2:
		if year < 0 {
			year++
		}
		return year
	case r.year == 0 && century > 0:
		return century*100 - 99
	case r.year == 0:
		return century*100 + 1
	case century > 0:
		return century*100 - 100 + cmp.Or(within, 100)
	}
	return century*100 + 101 - cmp.Or(within, 100)
}

func (r *reading) date() (date int64, valid bool, _ error) {
	year, month, day, dayOfYear := r.fullYear(), 1, 1, r.dayOfYear
	if r.julian != 0 {
		year, month, day = calendar.Civil(int64(r.julian) + calendar.JulianEpoch)
	}
	if r.week != 0 && r.iso {
		sinceMonday := (cmp.Or(r.weekday, 2) + 5) % 7
		year, month, day = calendar.Civil(calendar.ISOYearStart(year) + int64((r.week-1)*7+sinceMonday))
	} else if r.week != 0 {
		dayOfYear = r.week*7 - 6
	}
	if r.weekOfMonth != 0 {
		r.day = r.weekOfMonth*7 - 6
	}
	month, day = cmp.Or(r.month, month), cmp.Or(r.day, day)
	if dayOfYear != 0 && (month <= 1 || day <= 1) {
		if year == 0 && r.bc == 0 {
			return 0, false, badInput("cannot calculate day of year without year information")
		}
		if r.iso {
			return calendar.ISOYearStart(year) + int64(dayOfYear-1), true, nil
		}
		sameYear, foundMonth, foundDay := calendar.Civil(calendar.Date(year, 1, dayOfYear))
		// Where the month is given, PostgreSQL takes only a day from a number that is beyond the year.
		if sameYear != year {
			if month <= 1 {
				return 0, false, nil
			}
			foundDay = dayOfYear - int(calendar.Date(year+1, 1, 1)-calendar.Date(year, 1, 1))
		}
		if month <= 1 {
			month = foundMonth
		}
		if day <= 1 {
			day = foundDay
		}
	}
	if month < 1 || month > 12 || day < 1 || day > calendar.MonthLength(year, month) || max(year, -year) > 1<<31 {
		return 0, false, nil
	}
	return calendar.Date(year, month, day), true, nil
}
