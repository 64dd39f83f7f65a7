package extension

import (
	_ "embed"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
)

func init() {
	member("unaccent").declare("unaccent", text, function.Pure1(unaccent), text).Fails(function.NeverFails).Volatility = function.Stable
}

// unaccentRules has a line for each character that PostgreSQL changes: the character, and what it becomes. The test records it.
//
//go:embed unaccent.txt
var unaccentRules string

var unaccenter = sync.OnceValue(func() map[rune]string {
	rules := map[rune]string{}
	for line := range strings.Lines(unaccentRules) {
		r, size := utf8.DecodeRuneInString(line)
		rules[r] = strings.TrimSuffix(line[size:], "\n")
	}
	return rules
})

func unaccent(s string) string {
	rules := unaccenter()
	plain := make([]byte, 0, len(s))
	for _, r := range s {
		if r < utf8.RuneSelf {
			plain = append(plain, byte(r))
		} else if replacement, changes := rules[r]; changes {
			plain = append(plain, replacement...)
		} else {
			plain = utf8.AppendRune(plain, r)
		}
	}
	return string(plain)
}
