package timeformat

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

const spaces = " \t\n\r\v\f"

// reading is the fields that a text has given so far. Zero means not given.
type reading struct {
	rest     string
	exact    bool // FX: literals are not flexible
	standard bool // they must also match, and the text may not end early
	skipped  int  // spaces and separators passed beyond those in the format
	minus    bool // the last of those was a minus

	iso, gregorian                        bool
	century, year, yearDigits, bc, julian int
	month, day, dayOfYear                 int
	week, weekOfMonth, weekday            int
	hour, minute, second, seconds         int
	millis, micros, precision             int
	twelveHour                            bool
	pm                                    int
	zoneSign, zoneHour, zoneMinute        int
	zone                                  *calendar.Zone
}

func badInput(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, format, args...)
}

func isSeparator(c byte) bool { return c > ' ' && c <= '~' && !isDigit(c) && (c|0x20)-'a' >= 26 }

func (r *reading) skipSpaces() {
	if trimmed := strings.TrimLeft(r.rest, spaces); trimmed != r.rest {
		r.rest, r.skipped, r.minus = trimmed, r.skipped+len(r.rest)-len(trimmed), false
	}
}

func (r *reading) scan(nodes []node) error {
	for i, n := range nodes {
		switch {
		case r.rest == "" && r.standard:
			return badInput("input string is too short for datetime format")
		case r.rest == "":
			return nil
		case r.standard && n.pattern == "" && !strings.HasPrefix(r.rest, n.written):
			return badInput(`unmatched format character "%s"`, n.written)
		}
		r.exact = r.exact || n.pattern == "FX"
		if !r.exact && (n.pattern != "" || i == 0) {
			r.skipSpaces()
		}
		if n.pattern == "" {
			r.literal(n)
			continue
		}
		// A number that another follows at once takes only its own digits.
		bounded := !n.fill && n.ordinal == "" && i+1 < len(nodes) && startsWithDigit(nodes[i+1])
		if err := r.field(n, bounded); err != nil {
			return err
		}
		if r.iso && r.gregorian {
			return badInput("invalid combination of date conventions")
		}
		if n.ordinal != "" {
			r.rest = afterCharacter(afterCharacter(r.rest))
		}
		r.skipped, r.minus = 0, false
		if !r.exact {
			r.skipSpaces()
		}
	}
	return nil
}

func startsWithDigit(n node) bool {
	switch n.pattern {
	case "":
		return isDigit(n.written[0])
	case "FX", "RM", "TZ", "TZH", "OF":
		return false
	}
	return names[n.pattern] == nil && halves[n.pattern] == nil
}

func (r *reading) literal(n node) {
	gap := func(s string) bool { return s != "" && (isSeparator(s[0]) || strings.IndexByte(spaces, s[0]) >= 0) }
	switch separates := !n.quoted && gap(n.written); {
	case r.exact, !separates && r.skipped <= 0:
		r.rest = afterCharacter(r.rest)
	case separates && gap(r.rest):
		r.rest, r.minus = r.rest[1:], r.rest[0] == '-'
	default:
		r.skipped--
	}
}

func set(field *int, value int, n node) error {
	if *field != 0 && *field != value {
		return badInput(`conflicting values for "%s" field in formatting string`, n.written)
	}
	*field = value
	return nil
}

// integer reads a number into field, and returns how many characters it took.
func (r *reading) integer(field *int, n node, width int, bounded bool) (int, error) {
	before := len(r.rest)
	r.rest = strings.TrimLeft(r.rest, spaces)
	text := r.rest
	if bounded {
		if len(text) < width {
			return 0, badInput(`source string too short for "%s" formatting field`, n.written)
		}
		text = text[:width]
	}
	end := 0
	for end < len(text) && (isDigit(text[end]) || end == 0 && (text[0] == '-' || text[0] == '+')) {
		end++
	}
	value, err := strconv.ParseInt(text[:end], 10, 32)
	switch {
	case end == 0 || !isDigit(text[end-1]) || bounded && end < width:
		return 0, badInput(`invalid value "%s" for "%s"`, strings.ToValidUTF8(text[:min(width, len(text))], ""), n.written)
	case err != nil:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, n.written)
	}
	r.rest = r.rest[end:]
	return before - len(r.rest), set(field, int(value), n)
}

// word reads the longest of words that comes next, and stores its index plus first.
func (r *reading) word(field *int, n node, words []string, first int) error {
	found := -1
	for i, word := range words {
		if strings.EqualFold(r.rest[:min(len(word), len(r.rest))], word) && (found < 0 || len(word) > len(words[found])) {
			found = i
		}
	}
	if found < 0 {
		shown, _, _ := strings.Cut(r.rest, " ")
		return badInput(`invalid value "%s" for "%s"`, shown, n.written)
	}
	r.rest = r.rest[len(words[found]):]
	return set(field, found+first, n)
}

var romanMonths = strings.Fields("I II III IV V VI VII VIII IX X XI XII")

func (r *reading) field(n node, bounded bool) (err error) {
	switch p := n.pattern; {
	case p[0] == 'I':
		r.iso = true
	case p[0] == 'Y', p[0] == 'W', p == "D", p == "DD", p == "DDD", p == "MM", p == "RM", names[p] != nil && p[0] == 'M':
		r.gregorian = true
	}
	switch n.pattern {
	case "FX":
		return nil
	case "MONTH", "MON":
		return r.word(&r.month, n, names[n.pattern], 1)
	case "RM":
		return r.word(&r.month, n, romanMonths, 1)
	case "DAY", "DY":
		err = r.word(&r.weekday, n, names[n.pattern], 0)
		r.weekday++
		return err
	case "AD", "BC", "A.D.", "B.C.":
		return r.word(&r.bc, n, halves[n.pattern], 0)
	case "AM", "PM", "A.M.", "P.M.":
		r.twelveHour = true
		return r.word(&r.pm, n, halves[n.pattern], 0)
	case "TZ", "OF", "TZH":
		return r.offset(n, bounded)
	case "Y,YYY":
		var thousands, units int
		_, err = r.integer(&thousands, n, 1, false)
		rest, found := strings.CutPrefix(r.rest, ",")
		if !found {
			return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid input string for "Y,YYY"`)
		}
		r.rest, r.yearDigits = rest, 4
		_, unitsErr := r.integer(&units, n, 3, len(r.rest) > 3 && isDigit(r.rest[2]))
		return cmp.Or(err, unitsErr, set(&r.year, thousands*1000+units, n))
	case "YYYY", "YYY", "YY", "Y", "IYYY", "IYY", "IY", "I":
		r.yearDigits = len(n.pattern)
		used, err := r.integer(&r.year, n, r.yearDigits, bounded)
		if used < 4 && r.yearDigits < 4 {
			r.year = nearestYear(r.year)
		}
		return err
	case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		return r.fraction(n, bounded)
	}
	field, width := r.plainField(n.pattern)
	_, err = r.integer(field, n, width, bounded)
	if n.pattern == "ID" {
		r.weekday++
		if r.weekday > 7 {
			r.weekday = 1
		}
	}
	return err
}

func (r *reading) plainField(pattern string) (field *int, width int) {
	switch pattern {
	case "HH", "HH12", "HH24":
		r.twelveHour = r.twelveHour || pattern != "HH24"
		return &r.hour, 2
	case "MI":
		return &r.minute, 2
	case "SS":
		return &r.second, 2
	case "SSSS", "SSSSS":
		return &r.seconds, 4
	case "TZM":
		r.zoneSign = cmp.Or(r.zoneSign, 1)
		return &r.zoneMinute, 2
	case "CC":
		return &r.century, 2
	case "MM":
		return &r.month, 2
	case "DD":
		return &r.day, 2
	case "DDD", "IDDD":
		return &r.dayOfYear, 3
	case "D", "ID":
		return &r.weekday, 1
	case "WW", "IW":
		return &r.week, 2
	case "W":
		return &r.weekOfMonth, 1
	case "J":
		return &r.julian, 1
	}
	return new(int), 1 // a quarter, which is ignored
}

// nearestYear completes up to three digits to the year that is nearest 2020.
func nearestYear(year int) int {
	switch {
	case year >= 1000:
		return year
	case year >= 520:
		return year + 1000
	case year >= 70 && year < 100:
		return year + 1900
	}
	return year + 2000
}

func (r *reading) fraction(n node, bounded bool) error {
	field, places := &r.micros, 6
	if n.pattern == "MS" {
		field, places = &r.millis, 3
	} else if n.pattern != "US" {
		r.precision = fractionDigits(n.pattern)
	}
	used, err := r.integer(field, n, fractionDigits(n.pattern), bounded)
	*field *= int(types.Pow10[max(places-used, 0)].Lo)
	return err
}

func (r *reading) offset(n node, bounded bool) error {
	if letters := len(r.rest) - len(strings.TrimLeftFunc(r.rest, unicode.IsLetter)); n.pattern == "TZ" && letters > 0 {
		for ; letters > 0; letters-- {
			r.zone = calendar.Abbreviated(strings.ToLower(r.rest[:letters]))
			if r.zone != nil {
				r.rest, r.zoneSign = r.rest[letters:], 0
				return nil
			}
		}
		return badInput(`invalid value "%s" for "%s"`, r.rest, n.written)
	}
	negative := r.minus && r.skipped > 0
	if r.rest != "" && strings.IndexByte("+- ", r.rest[0]) >= 0 {
		negative, r.rest = r.rest[0] == '-', r.rest[1:]
	}
	r.zoneSign = 1
	if negative {
		r.zoneSign = -1
	}
	_, err := r.integer(&r.zoneHour, n, 2, bounded)
	if rest, colon := strings.CutPrefix(r.rest, ":"); err == nil && colon && n.pattern != "TZH" {
		r.rest = rest
		_, err = r.integer(&r.zoneMinute, n, 2, bounded)
	}
	return err
}
