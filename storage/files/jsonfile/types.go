package jsonfile

import (
	"strconv"
	"time"

	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// class is the kind of JSON that a type is written as.
type class uint8

const (
	anything class = iota
	boolean
	number
	text
	nested
)

func classOf(t types.Type) class {
	switch {
	case t.Array, t.IsComposite():
		return nested
	case t.Is(types.KindJSON), t.Is(types.KindJSONB):
		return anything
	case t.Is(types.KindBool):
		return boolean
	case t.Category() == types.CategoryNumeric && !t.IsOID():
		return number
	}
	return text
}

// Widen returns a type that holds the values of two guessed ones. Only jsonb keeps 1 apart from "1".
func Widen(a, b types.Type) types.Type {
	if a != types.Unknown && b != types.Unknown && classOf(a) != classOf(b) {
		return types.JSONB
	}
	wide, _ := tabular.WidenWritten(a, b)
	return wide
}

// Fits reports whether values that were guessed to be of one type can be read as another, as if that had been the guess.
func Fits(guessed, t types.Type) bool {
	if guessed == types.Unknown || classOf(t) == anything {
		return true
	}
	return classOf(guessed) == classOf(t) && holdsMoment(t.Kind, guessed.Kind)
}

// holdsMoment is true of any kind of string, unless the column is of dates or timestamps.
func holdsMoment(column, written types.Kind) bool {
	switch column {
	case types.KindDate, types.KindTimestampTZ:
		return written == column
	case types.KindTimestamp:
		return written == column || written == types.KindDate
	}
	return true
}

func typeOf(value string) types.Type {
	switch jsontext.KindOf(value) {
	case jsontext.Null:
		return types.Unknown
	case jsontext.Boolean:
		return types.Bool
	case jsontext.Number:
		if _, err := strconv.ParseInt(value, 10, 64); err != nil {
			return types.Numeric
		}
		return types.Int8
	case jsontext.String:
		kind := kindOfString(value[1 : len(value)-1])
		if kind == types.KindText || !isDate(value[1:][:len(time.DateOnly)]) {
			return types.Text
		}
		return types.Type{Kind: kind}
	}
	return types.JSONB
}

func isDate(s string) bool {
	date, err := time.Parse(time.DateOnly, s)
	return err == nil && date.Year() > 0
}

// kindOfString recognizes the dates and timestamps of ISO 8601, without asking whether the day exists.
func kindOfString(s string) types.Kind {
	rest, ok := cutPattern(s, "9999-19-39")
	if !ok || rest != "" && rest[0] != 'T' && rest[0] != ' ' {
		return types.KindText
	} else if rest == "" {
		return types.KindDate
	}
	clock := rest[1:]
	rest, ok = cutPattern(clock, "29:59")
	if !ok || clock[:2] > "23" {
		return types.KindText
	}
	rest, _ = cutPattern(rest, ":59")
	rest, ok = cutPattern(rest, ".9")
	for ok {
		rest, ok = cutPattern(rest, "9")
	}
	if rest == "" {
		return types.KindTimestamp
	}
	if rest[0] == '+' || rest[0] == '-' {
		for _, offset := range []string{"19:59", "1959", "19"} {
			if after, ok := cutPattern(rest[1:], offset); ok && after == "" {
				return types.KindTimestampTZ
			}
		}
	} else if rest == "Z" {
		return types.KindTimestampTZ
	}
	return types.KindText
}

// cutPattern is strings.CutPrefix, but a digit of the pattern stands for any up to it.
func cutPattern(s, pattern string) (rest string, found bool) {
	if len(s) < len(pattern) {
		return s, false
	}
	for i := range len(pattern) {
		if p := pattern[i]; s[i] != p && (p-'0' > 9 || s[i]-'0' > p-'0') {
			return s, false
		}
	}
	return s[len(pattern):], true
}
