package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// moment is a date as it was written, with or without a time of day and a zone. Its zero value is not a date.
type moment struct {
	// iso is set if it needs no reading.
	iso   string
	parts [3]string
	// clock is in ISO spelling, with any zone and a space before it.
	clock         string
	zoned, dotted bool
}

// A year of two digits is one of the hundred from the earliest. PostgreSQL and Excel differ on that.
const (
	usualEarliestYear  = 1970
	excelsEarliestYear = 1930
)

const clockPattern = `(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s?((?i:[ap]m))?`

var (
	// A date has three parts, of which one may be the name of a month.
	momentPattern = regexp.MustCompile(`^(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?([-/. ]|\. )(\d\d?|[A-Za-z]{3,9})(?:st|nd|rd|th)?([-/. ]|[,.] )(\d{1,4})(\.?)` +
		`(?:(?:T|,? )` + clockPattern + ` ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$`)
	timePattern = regexp.MustCompile(`^` + clockPattern + `$`)
)

var zoneNames = strings.NewReplacer("UTC", "Z", "GMT", "Z")

func splitMoment(s string) moment {
	const shortest = len("1/1/24")
	if len(s) < shortest {
		return moment{}
	}
	if _, err := time.Parse(time.DateOnly, s); err == nil && s[:4] != "0000" {
		return moment{iso: s}
	}
	found := momentPattern.FindStringSubmatch(s)
	if found == nil {
		return moment{}
	}
	m := moment{parts: [3]string{found[1], found[3], found[5]}, zoned: found[12] != ""}
	named := m.namesMonth()
	m.dotted = found[2][0] == '.' && !named
	// Such spellings as 1.2.10 and 1 2 2024 are more often something else.
	versionLike := m.dotted && len(found[1]) < 4 && len(found[5]) < 4 && len(s) < len("01.02.24")
	if versionLike || found[6] != "" && !m.dotted || !named && (found[2] != found[4] || found[2] == " ") {
		return moment{}
	}
	if found[7] != "" {
		clock, ok := isoClock(found[7:12])
		if !ok {
			return moment{}
		}
		m.clock = " " + clock + zoneNames.Replace(found[12])
	}
	return m
}

func (m moment) namesMonth() bool { return !allDigits(m.parts[0]) || !allDigits(m.parts[1]) }

// read returns the ISO spelling, or nothing. The order matters only if neither a long first year nor a month's name shows it.
func (m moment) read(order DateOrder, earliestYear int) string {
	first, second, third := m.parts[0], m.parts[1], m.parts[2]
	switch {
	case first == "":
		return m.iso
	case !allDigits(first):
		order = MonthFirst
	case len(first) == 4:
		order = YearFirst
	case m.namesMonth() && (order != YearFirst || len(third) == 4):
		order = DayFirst
	}
	year, month, day := third, first, second
	switch order {
	case DayFirst:
		month, day = second, first
	case YearFirst:
		year, month, day = first, second, third
	}
	if date, ok := isoDate(year, month, day, earliestYear); ok {
		return date + m.clock
	}
	return ""
}

// readings takes 31-Jan-24 to end with its year, as Excel and Oracle write it, unless an option says otherwise.
func (m moment) readings(earliestYear int) (values readings) {
	for i, order := range dateOrders {
		if order != YearFirst || !m.namesMonth() {
			values[i] = m.read(order, earliestYear)
		}
	}
	return values
}

func isoDate(yearText, monthText, dayText string, earliestYear int) (string, bool) {
	if len(yearText)%2 == 1 || len(dayText) > 2 {
		return "", false
	}
	year, _ := strconv.Atoi(yearText)
	if len(yearText) == 2 {
		year = earliestYear + (year+100-earliestYear%100)%100
	}
	month, _ := strconv.Atoi(monthText)
	for each := time.January; each <= time.December && month == 0; each++ {
		if len(monthText) >= 3 && strings.HasPrefix(strings.ToLower(each.String()), strings.ToLower(monthText)) {
			month = int(each)
		}
	}
	day, _ := strconv.Atoi(dayText)
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.Format(time.DateOnly), year > 0 && int(date.Month()) == month && date.Day() == day
}

func readClock(s string) (string, bool) {
	parts := timePattern.FindStringSubmatch(s)
	// Without seconds or a half of the day, 3:2 and 12:30 could be scores.
	if parts == nil || parts[3] == "" && parts[5] == "" && len(parts[1]) < 2 {
		return "", false
	}
	return isoClock(parts[1:])
}

// isoClock takes the groups of clockPattern.
func isoClock(parts []string) (string, bool) {
	hour, _ := strconv.Atoi(parts[0])
	minute, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[2])
	ok := hour < 24 && minute < 60 && second < 60
	if half := strings.ToLower(parts[4]); half != "" {
		ok, hour = ok && hour >= 1 && hour <= 12, hour%12
		if half == "pm" {
			hour += 12
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%02d:%02d:%02d.%s", hour, minute, second, parts[3]), "."), ok
}
