package codec

import (
	"cmp"
	"strconv"

	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

func intervalPrinter(style string) *Printer {
	format := appendPostgresInterval
	switch style {
	case "postgres_verbose":
		format = appendVerboseInterval
	case "sql_standard":
		format = appendStandardInterval
	case "iso_8601":
		format = appendISOInterval
	}
	return fixedPrinter(func(dst []byte, s types.Span) []byte {
		if sign := calendar.InfiniteSign(s); sign != 0 {
			return appendInfinity(dst, sign < 0)
		}
		return format(dst, s)
	})
}

var spanFieldNames = [...]string{" year", " mon", " day", " hour", " min"}

// spanFields returns the fields that spanFieldNames names, and the microseconds that remain.
func spanFields(s types.Span) ([5]int64, int64) {
	hours, minutes, _, _ := calendar.Clock(s.Micros)
	return [...]int64{int64(s.Months / 12), int64(s.Months % 12), int64(s.Days), hours, minutes}, s.Micros % calendar.Minute
}

func appendCount(dst []byte, n int64, name string) []byte {
	dst = append(strconv.AppendInt(dst, n, 10), name...)
	if n != 1 {
		dst = append(dst, 's')
	}
	return dst
}

func appendIf(dst []byte, wanted bool, text string) []byte {
	if wanted {
		return append(dst, text...)
	}
	return dst
}

func appendPostgresInterval(dst []byte, s types.Span) []byte {
	fields, _ := spanFields(s)
	start, afterNegative := len(dst), false
	for i, n := range fields[:3] {
		if n != 0 {
			dst = appendIf(appendIf(dst, len(dst) > start, " "), afterNegative && n > 0, "+")
			dst, afterNegative = appendCount(dst, n, spanFieldNames[i]), n < 0
		}
	}
	if s.Micros == 0 && len(dst) > start {
		return dst
	}
	dst = appendIf(appendIf(dst, len(dst) > start, " "), afterNegative && s.Micros > 0, "+")
	return appendClock(appendIf(dst, s.Micros < 0, "-"), s.Micros)
}

func appendVerboseInterval(dst []byte, s types.Span) []byte {
	if s == (types.Span{}) {
		return append(dst, "@ 0"...)
	}
	fields, micros := spanFields(s)
	sign := int64(cmp.Compare(cmp.Or(int64(s.Months), int64(s.Days), s.Micros), 0))
	dst = append(dst, '@')
	for i, n := range fields {
		if n != 0 {
			dst = appendCount(append(dst, ' '), sign*n, spanFieldNames[i])
		}
	}
	if micros != 0 {
		dst = appendSeconds(appendIf(append(dst, ' '), sign*micros < 0, "-"), micros, 1)
		dst = appendIf(append(dst, " sec"...), abs(micros) != calendar.Second, "s")
	}
	return appendIf(dst, sign < 0, " ago")
}

func appendStandardInterval(dst []byte, s types.Span) []byte {
	fields, micros := spanFields(s)
	negative, positive := s.Months < 0 || s.Days < 0 || s.Micros < 0, s.Months > 0 || s.Days > 0 || s.Micros > 0
	if !negative && !positive {
		return append(dst, '0')
	}
	// What the standard cannot express gets all three groups, each with its sign.
	mixed := negative && positive || s.Months != 0 && (s.Days != 0 || s.Micros != 0)
	sign := func(dst []byte, minus bool) []byte {
		return appendIf(appendIf(dst, mixed && minus, "-"), mixed && !minus, "+")
	}
	dst = appendIf(dst, negative && !mixed, "-")
	if mixed || s.Months != 0 {
		dst = append(strconv.AppendInt(sign(dst, s.Months < 0), abs(fields[0]), 10), '-')
		dst = strconv.AppendInt(dst, abs(fields[1]), 10)
		if !mixed {
			return dst
		}
		dst = append(dst, ' ')
	}
	if mixed || s.Days != 0 {
		dst = append(strconv.AppendInt(sign(dst, s.Days < 0), abs(fields[2]), 10), ' ')
	}
	dst = append(strconv.AppendInt(sign(dst, s.Micros < 0), abs(fields[3]), 10), ':')
	return appendSeconds(append(calendar.AppendPadded(dst, abs(fields[4]), 2), ':'), micros, 2)
}

func appendISOInterval(dst []byte, s types.Span) []byte {
	if s == (types.Span{}) {
		return append(dst, "PT0S"...)
	}
	fields, micros := spanFields(s)
	dst = append(dst, 'P')
	for i, n := range fields {
		dst = appendIf(dst, i == 3 && s.Micros != 0, "T")
		if n != 0 {
			dst = append(strconv.AppendInt(dst, n, 10), "YMDHM"[i])
		}
	}
	if micros != 0 {
		dst = append(appendSeconds(appendIf(dst, micros < 0, "-"), micros, 1), 'S')
	}
	return dst
}
