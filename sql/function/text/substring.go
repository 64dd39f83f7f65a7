package text

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var errNegativeLength = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")

// unit is how a type counts positions.
type unit struct {
	// advance returns the bytes that the first n positions take, or all of them.
	advance func(s string, n int) int
	count   func(s string) int32
}

var (
	characters = unit{advance, length}
	rawBytes   = unit{func(s string, n int) int { return min(n, len(s)) }, octets}
)

func init() {
	for t, u := range map[types.Type]unit{text: characters, bytea: rawBytes} {
		for _, name := range []string{"substr", "substring"} {
			function.Declare(name, t, function.Stateless(u.substrings), t, int4).Fails(function.AcceptsAnyFirst).Takes(function.InPlace)
			function.Declare(name, t, function.Stateless(u.substrings), t, int4, int4).Fails(function.AcceptsAnyFirst).Takes(function.InPlace)
		}
		function.Declare("overlay", t, function.RowWise(u.overlay), t, t, int4)
		function.Declare("overlay", t, function.RowWise(u.overlay), t, t, int4, int4)
		function.Declare("position", int4, function.Pure2(u.position), t, t).Fails(function.NeverFails)
	}
	function.Declare("strpos", int4, function.Pure2(characters.position), text, text).Fails(function.NeverFails)
	function.Declare("left", text, function.Pure2(left), text, int4).Fails(function.NeverFails).Takes(function.InPlace)
	function.Declare("right", text, function.Pure2(right), text, int4).Fails(function.NeverFails).Takes(function.InPlace)
	for name, trim := range map[string]func(string, string) string{"btrim": strings.Trim, "ltrim": strings.TrimLeft, "rtrim": strings.TrimRight} {
		function.Declare(name, text, function.Pure1(func(s string) string { return trim(s, " ") }), text).Fails(function.NeverFails)
		function.Declare(name, text, function.Pure2(textTrimmer(trim, name != "rtrim", name != "ltrim")), text, text).Fails(function.NeverFails)
		function.Declare(name, bytea, function.Pure2(bytesTrimmer(name != "rtrim", name != "ltrim")), bytea, bytea).Fails(function.NeverFails)
	}
	for name, before := range map[string]bool{"lpad": true, "rpad": false} {
		function.Declare(name, text, function.Try2(func(s string, n int32) (string, error) { return pad(s, n, " ", before) }), text, int4)
		function.Declare(name, text, function.Try3(func(s string, n int32, fill string) (string, error) { return pad(s, n, fill, before) }), text, int4, text)
	}
}

func advance(s string, n int) int {
	if n >= len(s) {
		return len(s)
	}
	at := 0
	for ; n > 0 && at < len(s); n-- {
		for at++; at < len(s) && !utf8.RuneStart(s[at]); {
			at++
		}
	}
	return at
}

// slice returns count positions from start, which counts from 1 and may lie before s.
func (u unit) slice(s string, start, count int) string {
	s = s[u.advance(s, max(start-1, 0)):]
	return s[:u.advance(s, max(count+min(start-1, 0), 0))]
}

func (u unit) substrings(call *function.Call) error {
	source, starts := call.Args[0], vector.Values[int32](call.Args[1])
	var counts []int32
	if len(call.Args) > 2 {
		counts = vector.Values[int32](call.Args[2])
	}
	for row := range call.Len {
		count := math.MaxInt
		if counts != nil {
			count = int(counts[row])
			if count < 0 {
				return errNegativeLength
			}
		}
		s := source.String(row)
		if len(s) > function.LongValue && call.Env.Poll() != nil {
			return call.Env.Poll()
		}
		call.Out.AppendString(u.slice(s, int(starts[row]), count))
	}
	return nil
}

func (u unit) overlay(call *function.Call, row int) (string, error) {
	s, placed, start := call.Args[0].String(row), call.Args[1].String(row), int(vector.Values[int32](call.Args[2])[row])
	switch end := start + int(function.Optional(call, 3, row, u.count(placed))); {
	case start <= 0:
		return "", errNegativeLength
	case end > math.MaxInt32:
		return "", sqlerr.New(sqlerr.NumericValueOutOfRange, "integer out of range")
	default:
		return u.slice(s, 1, start-1) + placed + u.slice(s, end, math.MaxInt), nil
	}
}

func (u unit) position(s, sought string) int32 {
	before, _, found := strings.Cut(s, sought)
	if !found {
		return 0
	}
	return u.count(before) + 1
}

func left(s string, n int32) string {
	if n < 0 {
		n += length(s)
	}
	return s[:advance(s, int(n))]
}

func right(s string, n int32) string {
	if n >= 0 {
		n -= length(s)
	}
	return s[advance(s, -int(n)):]
}

// textTrimmer is trim, which may search the whole set for each character.
func textTrimmer(trim func(s, set string) string, leading, trailing bool) func(s, set string) string {
	return func(s, set string) string {
		if len(set) <= fewCharacters {
			return trim(s, set)
		}
		members := map[rune]bool{}
		for _, r := range set {
			members[r] = true
		}
		isMember := func(r rune) bool { return members[r] }
		if leading {
			s = strings.TrimLeftFunc(s, isMember)
		}
		if trailing {
			s = strings.TrimRightFunc(s, isMember)
		}
		return s
	}
}

func bytesTrimmer(leading, trailing bool) func(s, set string) string {
	return func(s, set string) string {
		var members [256]bool
		for i := range len(set) {
			members[set[i]] = true
		}
		for leading && s != "" && members[s[0]] {
			s = s[1:]
		}
		for trailing && s != "" && members[s[len(s)-1]] {
			s = s[:len(s)-1]
		}
		return s
	}
}

func pad(s string, width int32, fill string, before bool) (string, error) {
	s = left(s, max(width, 0))
	missing := max(width, 0) - length(s)
	if missing == 0 || fill == "" {
		return s, nil
	}
	if int(width)*utf8.UTFMax > function.MaxValueBytes {
		return "", function.ErrTooLarge
	}
	times, rest := int(missing/length(fill)), left(fill, missing%length(fill))
	size := len(s) + times*len(fill) + len(rest)
	if err := cmp.Or(function.CheckLength(size), memory.ClaimHeap(2*size)); err != nil {
		return "", err
	}
	if before {
		return strings.Repeat(fill, times) + rest + s, nil
	}
	return s + strings.Repeat(fill, times) + rest, nil
}
