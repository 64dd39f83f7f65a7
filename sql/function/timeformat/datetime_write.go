package timeformat

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// datetimePatterns lists each pattern before any that is a prefix of it.
var datetimePatterns = strings.Fields(`A.D. A.M. AD AM B.C. BC CC DAY DDD DD DY D FF1 FF2 FF3 FF4 FF5 FF6 FX HH24 HH12 HH
	IDDD ID IW IYYY IYY IY I J MI MM MONTH MON MS OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

// names holds the words of the patterns that are spelled out.
var names = map[string][]string{
	"MONTH": strings.Fields("January February March April May June July August September October November December"),
	"MON":   strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
	"DAY":   strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday"),
	"DY":    strings.Fields("Sun Mon Tue Wed Thu Fri Sat"),
}

// halves holds the two words of the patterns for eras and halves of the day.
var halves = map[string][]string{
	"AD": {"AD", "BC"}, "BC": {"AD", "BC"}, "A.D.": {"A.D.", "B.C."}, "B.C.": {"A.D.", "B.C."},
	"AM": {"AM", "PM"}, "PM": {"AM", "PM"}, "A.M.": {"A.M.", "P.M."}, "P.M.": {"A.M.", "P.M."},
}

var datetimePrefixes, datetimeSuffixes = []string{"FM", "TM"}, []string{"TH", "SP"}

func compile(source string) (nodes []node) {
	for source != "" {
		var prefix, n, suffix node
		prefix, source = cutPattern(source, datetimePrefixes)
		n, source = cutPattern(source, datetimePatterns)
		if n.pattern == "" {
			nodes, source = cutLiterals(nodes, source)
			continue
		}
		suffix, source = cutPattern(source, datetimeSuffixes)
		if suffix.pattern == "TH" {
			n.ordinal = suffix.written
		}
		n.fill, n.local = prefix.pattern == "FM", prefix.pattern == "TM"
		nodes = append(nodes, n)
	}
	return nodes
}

// fields is a timestamp or an interval, taken apart.
type fields struct {
	interval                     bool
	date                         int64
	year, month, day, dayOfYear  int
	hour, minute, second, micros int64
	rule                         calendar.Rule
}

func writeDatetime(nodes []node, call *function.Call, row int) (types.Value, error) {
	var f fields
	value, kind := call.Args[0].Peek(row), call.Args[0].Type.Kind
	if len(nodes) == 0 || !calendar.Finite(value.Int) || calendar.InfiniteSign(value.Span) != 0 {
		return types.Null, nil
	}
	clock := value.Span.Micros
	f.interval = kind == types.KindInterval
	if f.interval {
		f.year, f.month, f.day = int(value.Span.Months/12), int(value.Span.Months%12), int(value.Span.Days)
		f.date, f.dayOfYear = calendar.Date(f.year, f.month, f.day), int(value.Span.Months)*30+f.day
	} else {
		zone := calendar.UTC
		if kind == types.KindTimestampTZ {
			zone = calendar.ZoneOf(&call.Env.Settings)
			f.rule = zone.RuleAt(value.Int)
		}
		f.date, clock = zone.Wall(value.Int)
		f.year, f.month, f.day = calendar.Civil(f.date)
		f.dayOfYear = int(f.date - calendar.Date(f.year, 1, 0))
	}
	f.hour, f.minute, f.second, f.micros = calendar.Clock(clock)
	out := make([]byte, 0, 64)
	for i := range nodes {
		n := &nodes[i]
		if f.interval && needsDate(n.pattern) {
			return types.Null, sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
		out = f.append(out, n)
	}
	return types.Value{Bytes: string(out)}, nil
}

func isEra(pattern string) bool { return halves[pattern] != nil && !strings.Contains(pattern, "M") }

func needsDate(pattern string) bool {
	return names[pattern] != nil || isEra(pattern) || pattern == "D" || pattern == "ID" || pattern == "OF" || strings.HasPrefix(pattern, "TZ")
}

func (f *fields) append(dst []byte, n *node) []byte {
	if n.pattern == "" {
		return append(dst, n.written...)
	}
	start := len(dst)
	switch value, width, numeric := f.number(n.pattern); {
	case numeric && n.fill && width > 0:
		dst = strconv.AppendInt(dst, value, 10)
	case numeric:
		if width > 0 && f.widensForSign(n.pattern, value) {
			width++
		}
		dst = appendZeroPadded(dst, value, max(width, -width))
	case n.pattern == "Y,YYY":
		dst = fmt.Appendf(dst, "%d,%03d", f.shown(f.year)/1000, f.shown(f.year)%1000)
	default:
		word, width := f.word(n)
		if n.fill || n.local {
			width = 0
		}
		return fmt.Appendf(dst, "%-*s", width, inCaseOf(n.written, word))
	}
	if n.ordinal != "" {
		dst = append(dst, inCaseOf(n.ordinal, ordinalSuffix(string(dst[start:])))...)
	}
	return dst
}

// appendZeroPadded counts a sign in the width.
func appendZeroPadded(dst []byte, value int64, width int) []byte {
	if value < 0 {
		dst, value, width = append(dst, '-'), -value, width-1
	}
	for ; width > 1 && value < int64(types.Pow10[width-1].Lo); width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, value, 10)
}

// widensForSign reports whether a number has a place for a minus beside its digits. An ISO year goes by the plain year's sign.
func (f *fields) widensForSign(pattern string, value int64) bool {
	switch pattern {
	case "DD", "DDD":
		return false
	case "IYYY", "IYY", "IY", "YYYY", "YYY", "YY":
		return f.shown(f.year) < 0
	}
	return value < 0
}

// shown returns a year as it is written before AD or BC.
func (f *fields) shown(year int) int64 {
	if year <= 0 && !f.interval {
		year = 1 - year
	}
	return int64(year)
}

// number returns the value of a numeric pattern and its digits, which are negated if FM keeps them.
func (f *fields) number(pattern string) (value int64, width int, ok bool) {
	switch pattern {
	case "HH", "HH12":
		return cmp.Or(f.hour%12, 12), 2, true
	case "HH24":
		return f.hour, 2, true
	case "MI":
		return f.minute, 2, true
	case "SS":
		return f.second, 2, true
	case "SSSS", "SSSSS":
		return f.hour*3600 + f.minute*60 + f.second, 0, true
	case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		digits := fractionDigits(pattern)
		return f.micros / int64(types.Pow10[6-digits].Lo), -digits, true
	case "YYYY", "YYY", "YY", "Y", "IYYY", "IYY", "IY", "I":
		year := f.year
		if pattern[0] == 'I' {
			year, _ = calendar.ISOWeek(f.date)
		}
		value, width = f.shown(year), len(pattern)
		if width < 4 {
			value %= int64(types.Pow10[width].Lo)
		}
		return value, width, true
	case "CC":
		return f.century(), 2, true
	}
	return f.dayNumber(pattern)
}

func (f *fields) dayNumber(pattern string) (value int64, width int, ok bool) {
	switch pattern {
	case "Q":
		return int64(f.month-1)/3 + 1, 0, f.month != 0
	case "MM":
		return int64(f.month), 2, true
	case "DD":
		return int64(f.day), 2, true
	case "DDD":
		return int64(f.dayOfYear), 3, true
	case "IDDD":
		year, _ := calendar.ISOWeek(f.date)
		return f.date - calendar.ISOYearStart(year) + 1, 3, true
	case "D":
		return int64(calendar.Weekday(f.date)) + 1, 0, true
	case "ID":
		return f.date - calendar.Monday(f.date) + 1, 0, true
	case "W":
		return int64(f.day-1)/7 + 1, 0, true
	case "WW":
		return int64(f.dayOfYear-1)/7 + 1, 2, true
	case "IW":
		_, week := calendar.ISOWeek(f.date)
		return int64(week), 2, true
	case "J":
		return f.date - calendar.JulianEpoch, 0, true
	}
	return 0, 0, false
}

func fractionDigits(pattern string) int {
	switch pattern {
	case "MS":
		return 3
	case "US":
		return 6
	}
	return int(pattern[2] - '0')
}

func (f *fields) century() int64 {
	switch year := int64(f.year); {
	case f.interval:
		return year / 100
	case year > 0:
		return (year + 99) / 100
	default:
		return year/100 - 1
	}
}

// word returns the text of a pattern that is not a number, and the width to which it is padded.
func (f *fields) word(n *node) (string, int) {
	const longestName = 9
	width := 0
	if n.pattern == "MONTH" || n.pattern == "DAY" {
		width = longestName
	}
	switch n.pattern {
	case "MONTH", "MON":
		return names[n.pattern][f.month-1], width
	case "DAY", "DY":
		return names[n.pattern][calendar.Weekday(f.date)], width
	case "RM":
		if f.month == 0 && f.year == 0 {
			return "", 0
		}
		if f.month == 0 && f.year < 0 {
			return "I", 4
		}
		return romanMonths[cmp.Or(f.month+13*vector.Bit(f.month < 0), 12)-1], 4
	case "TZ":
		return f.rule.Abbreviation, 0
	case "TZH", "TZM", "OF":
		return f.offset(n), 0
	case "FX", "Q":
		return "", 0
	}
	if isEra(n.pattern) {
		return halves[n.pattern][vector.Bit(f.year <= 0)], 0
	}
	return halves[n.pattern][vector.Bit(f.hour%24 >= 12)], 0
}

func (f *fields) offset(n *node) string {
	sign, minutes := "+-"[vector.Bit(f.rule.Offset < 0)], max(f.rule.Offset, -f.rule.Offset)/60
	hours := fmt.Sprintf("%c%0*d", sign, 2-vector.Bit(n.fill && n.pattern == "OF"), minutes/60)
	switch {
	case n.pattern == "TZM":
		return fmt.Sprintf("%02d", minutes%60)
	case n.pattern == "OF" && f.rule.Offset%3600 != 0:
		return fmt.Sprintf("%s:%02d", hours, minutes%60)
	}
	return hours
}
