package codec

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/calendar"
)

// dateStyle prints dates and timestamps under DateStyle.
type dateStyle struct {
	name     string
	dayFirst bool
	zone     *calendar.Zone // nil for a type without one
}

// xmlStyle is ISO 8601 as JSON wants it, with a T and whole offsets.
const xmlStyle = "XSD"

func newDateStyle(env *function.Env, zoned bool) *dateStyle {
	name, order, _ := strings.Cut(env.Settings.DateStyle, ", ")
	style := &dateStyle{name: name, dayFirst: order == "DMY" || name == "German"}
	if zoned {
		style.zone = calendar.ZoneOf(&env.Settings)
	}
	return style
}

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendPair(dst []byte, n int) []byte { return calendar.AppendPadded(dst, int64(n), 2) }

func appendYear(dst []byte, year int) []byte {
	if year <= 0 {
		year = 1 - year
	}
	return appendPair(appendPair(dst, year/100), year%100)
}

func appendEra(dst []byte, year int) []byte {
	if year <= 0 {
		return append(dst, " BC"...)
	}
	return dst
}

func (s *dateStyle) appendDate(dst []byte, date int32) []byte {
	if !calendar.FiniteDate(date) {
		return appendInfinity(dst, date < 0)
	}
	year, month, day := calendar.Civil(int64(date))
	return appendEra(s.appendCivil(dst, year, month, day), year)
}

func (s *dateStyle) appendCivil(dst []byte, year, month, day int) []byte {
	separator := byte('-')
	switch s.name {
	case "ISO", xmlStyle:
		return appendPair(append(appendPair(append(appendYear(dst, year), '-'), month), '-'), day)
	case "SQL":
		separator = '/'
	case "German":
		separator = '.'
	}
	if s.dayFirst {
		month, day = day, month
	}
	return appendYear(append(appendPair(append(appendPair(dst, month), separator), day), separator), year)
}

func (s *dateStyle) appendTimestamp(dst []byte, timestamp int64) []byte {
	if !calendar.Finite(timestamp) {
		return appendInfinity(dst, timestamp < 0)
	}
	date, clock := cmp.Or(s.zone, calendar.UTC).Wall(timestamp)
	year, month, day := calendar.Civil(date)
	switch s.name {
	case "Postgres":
		dst = append(append(dst, time.Weekday(calendar.Weekday(date)).String()[:3]...), ' ')
		if name := time.Month(month).String()[:3]; s.dayFirst {
			dst = append(append(appendPair(dst, day), ' '), name...)
		} else {
			dst = appendPair(append(append(dst, name...), ' '), day)
		}
		dst = appendYear(append(appendClock(append(dst, ' '), clock), ' '), year)
	case xmlStyle:
		dst = appendClock(append(s.appendCivil(dst, year, month, day), 'T'), clock)
	default:
		dst = appendClock(append(s.appendCivil(dst, year, month, day), ' '), clock)
	}
	if s.zone != nil {
		dst = s.appendZone(dst, s.zone.RuleAt(timestamp))
	}
	return appendEra(dst, year)
}

func (s *dateStyle) appendZone(dst []byte, rule calendar.Rule) []byte {
	switch {
	case s.name == xmlStyle && rule.Offset%3600 == 0:
		return append(calendar.AppendOffset(dst, rule.Offset), ":00"...)
	case s.name == xmlStyle || s.name == "ISO":
		return calendar.AppendOffset(dst, rule.Offset)
	}
	return append(append(dst, ' '), rule.Abbreviation...)
}

// appendClock appends hh:mm:ss and any fraction of the magnitude of micros.
func appendClock(dst []byte, micros int64) []byte {
	hours, minutes, _, _ := calendar.Clock(micros)
	dst = calendar.AppendPadded(dst, abs(hours), 2)
	dst = calendar.AppendPadded(append(dst, ':'), abs(minutes), 2)
	return appendSeconds(append(dst, ':'), micros%calendar.Minute, 2)
}

// appendSeconds appends the magnitude of micros in seconds, without trailing zeros.
func appendSeconds(dst []byte, micros int64, width int) []byte {
	micros = abs(micros)
	dst = calendar.AppendPadded(dst, micros/calendar.Second, width)
	if micros%calendar.Second == 0 {
		return dst
	}
	return bytes.TrimRight(calendar.AppendPadded(append(dst, '.'), micros%calendar.Second, 6), "0")
}

func appendTimeTZ(dst []byte, packed int64) []byte {
	clock, offset := calendar.UnpackTimeTZ(packed)
	return calendar.AppendOffset(appendClock(dst, clock), offset)
}

func abs(n int64) int64 { return max(n, -n) }
