// Package timeformat declares to_char, to_date and to_timestamp, which write and read
// dates and times by a format such as 'YYYY-MM-DD', in the C locale.
package timeformat

import (
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	declare := func(name string, result, arg types.Type, kernel function.Kernel) *function.Scalar {
		f := function.Declare(name, result, kernel, arg, types.Text)
		f.Volatility, f.Scratch = function.Stable, function.Scratch{3, 160} // a node for each character of the format
		return f
	}
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ, types.Interval} {
		declare("to_char", types.Text, t, compiled(writeDatetime)).Fails(function.AcceptsAnyFirst)
	}
	declare("to_date", types.Date, types.Text, compiled(readDatetime))
	declare("to_timestamp", types.TimestampTZ, types.Text, compiled(readDatetime))
}

// compiled applies the format in the second argument, compiling it only when it changes.
func compiled(apply func([]node, *function.Call, int) (types.Value, error)) function.Kernel {
	type cache struct {
		source string
		nodes  []node
	}
	return function.EachRow(func(c *cache, call *function.Call, row int) error {
		if source := call.Args[1].String(row); source != c.source {
			c.source = strings.Clone(source)
			c.nodes = compile(c.source)
		}
		value, err := apply(c.nodes, call, row)
		if err == nil {
			call.Out.AppendValue(value)
		}
		return err
	})
}

// node is a pattern of a format, or one literal character.
type node struct {
	pattern string // in upper case; empty for a literal
	written string
	quoted  bool
	fill    bool   // FM: no padding
	local   bool   // TM: a name in the locale's language, without padding
	ordinal string // TH or th
}

// cutLiterals takes the next character, or all those in double quotes.
func cutLiterals(nodes []node, source string) ([]node, string) {
	source, quoted := strings.CutPrefix(source, `"`)
	for source != "" {
		if quoted && source[0] == '"' {
			return nodes, source[1:]
		}
		if source[0] == '\\' && len(source) > 1 && (quoted || source[1] == '"') {
			source = source[1:]
		}
		_, size := utf8.DecodeRuneInString(source)
		nodes, source = append(nodes, node{written: source[:size], quoted: quoted}), source[size:]
		if !quoted {
			break
		}
	}
	return nodes, source
}

// cutPattern takes the first of patterns that source starts with, all in one case or, if it is a name, capitalized.
func cutPattern(source string, patterns []string) (n node, rest string) {
	for _, pattern := range patterns {
		written := source[:min(len(pattern), len(source))]
		if !strings.EqualFold(written, pattern) {
			continue
		}
		if written == pattern || written == strings.ToLower(pattern) || names[pattern] != nil && written == pattern[:1]+strings.ToLower(pattern[1:]) {
			return node{pattern: pattern, written: written}, source[len(written):]
		}
	}
	return node{}, source
}

// inCaseOf returns text in upper or lower case, or as it is, as a pattern was written.
func inCaseOf(written, text string) string {
	switch written {
	case strings.ToUpper(written):
		return strings.ToUpper(text)
	case strings.ToLower(written):
		return strings.ToLower(text)
	}
	return text
}

func ordinalSuffix(digits string) string {
	last := digits[len(digits)-1] - '0'
	if last > 3 || len(digits) > 1 && digits[len(digits)-2] == '1' {
		last = 0
	}
	return [...]string{"th", "st", "nd", "rd"}[last]
}

func isDigit(c byte) bool { return c-'0' < 10 }

// afterCharacter drops the first character of s.
func afterCharacter(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[size:]
}
