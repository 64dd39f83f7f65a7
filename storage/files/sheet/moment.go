package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// moment is a date, with or without a time of day and a zone, in ISO spelling.
type moment struct {
	text           string
	hasTime, zoned bool
	// shortYear and dotted say how it was written.
	shortYear, dotted bool
}

const clockPattern = `(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s?((?i:[ap]m))?`

var (
	// A date has three parts, of which one may be the name of a month.
	momentPattern = regexp.MustCompile(`^(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?([-/. ]|\. )(\d\d?|[A-Za-z]{3,9})(?:st|nd|rd|th)?([-/. ]|[,.] )(\d{1,4})` +
		`(?:(?:T|,? )` + clockPattern + ` ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$`)
	timePattern = regexp.MustCompile(`^` + clockPattern + `$`)
)

// readMoment takes a date that starts with neither its year nor a month's name to have its day first, or not.
func readMoment(s string, dayFirst bool) (m moment, ok bool) {
	const shortest = len("1/1/24")
	if len(s) < shortest {
		return m, false
	}
	if _, err := time.Parse(time.DateOnly, s); err == nil {
		return moment{text: s}, s[:4] != "0000"
	}
	parts := momentPattern.FindStringSubmatch(s)
	if parts == nil {
		return m, false
	}
	yearText, month, day := parts[5], parts[1], parts[3]
	named := !allDigits(month) || !allDigits(day)
	switch {
	case len(parts[1]) == 4 && allDigits(parts[1]):
		yearText, month, day = parts[1], parts[3], parts[5]
	case !allDigits(day), !named && dayFirst:
		month, day = day, month
	}
	m.shortYear, m.dotted = len(yearText) == 2, parts[2][0] == '.' && !named
	// Such spellings as 1.2.10 and 1 2 2024 are more often something else.
	if len(yearText)%2 == 1 || m.shortYear && m.dotted && len(s) < len("01.02.24") || !named && (parts[2] != parts[4] || parts[2] == " ") {
		return m, false
	}
	m.text, ok = isoDate(yearText, month, day)
	if !ok || parts[6] == "" {
		return m, ok
	}
	clock, ok := isoClock(parts[6:11])
	m.text, m.hasTime, m.zoned = m.text+" "+clock+strings.NewReplacer("UTC", "Z", "GMT", "Z").Replace(parts[11]), true, parts[11] != ""
	return m, ok
}

func isoDate(yearText, monthText, dayText string) (string, bool) {
	year, _ := strconv.Atoi(yearText)
	if len(yearText) == 2 {
		const pivot = 70 // as PostgreSQL has it
		year += 1900
		if year < 1900+pivot {
			year += 100
		}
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
