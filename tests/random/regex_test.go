package random_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestRandomRegularExpressions(t *testing.T) {
	tr := newTrial(t)
	for tr.more() {
		tr.compare((&regexWriter{generator: tr.generator, longest: 200}).statement())
	}
}

// regexWriter makes one statement. Its alphabet is small, so that most patterns match, and in several ways.
type regexWriter struct {
	*generator
	opened  int
	closed  []int // the groups that may be referred to
	longest int   // subject
}

// word picks one of some words, to be put within a string literal.
func (w *regexWriter) word(words string) *piece {
	return verbatim(pick(w.generator, strings.Fields(words)...))
}

// several joins up to so many pieces, each of which may be left out.
func (w *regexWriter) several(most int, one func() *piece) *piece {
	parts := make([]*piece, 1+w.IntN(most))
	for i := range parts {
		parts[i] = one().optional()
	}
	return sql(strings.Repeat("?", len(parts)), parts...)
}

func (w *regexWriter) statement() *piece {
	if w.chance(10) {
		similar := sql("'?'", w.several(6, func() *piece {
			return w.word(`a b a b % % _ * + ? | ( ) (a|ab) (b|%) {2} {1,2} [ab] [^a] [[:alpha:]_] []%] [^]_] [[] [ ] . ^ $ é #" #" #% ## \ \" \d \m #`)
		}))
		return w.overSubjects(sql(pick(w.generator, "s SIMILAR TO ?", "s NOT SIMILAR TO ? ESCAPE ''", "substring(s SIMILAR ? ESCAPE '#')", "similar_to_escape(?, '#')"), similar))
	}
	pattern, flags := w.alternatives(3, false), pick(w.generator, "", "", "", "", "", "i", "n", "p", "w", "x", "in")
	switch {
	case w.chance(15):
		pattern, flags = w.jumble(), pick(w.generator, "", "", "", "i", "x", "b", "e", "q", "bx", "bn", "qi", "qn", "z", "g")
	case w.chance(5):
		pattern = sql("??", w.word(`(?i) (?n) (?e) (?x) (?c) ***:`), pattern)
	}
	pattern = sql("'?'", pattern)
	start, occurrence, group := 1+w.IntN(4), 1+w.IntN(2), w.IntN(3)
	if w.chance(50) {
		return w.overSubjects(sql("regexp_matches(s, ?, 'g"+flags+"')", pattern))
	}
	flags = "'" + flags + "'"
	return w.overSubjects(sql(pick(w.generator,
		"s ~ ?", "s !~* ?", "substring(s FROM ?)", "regexp_like(s, ?, "+flags+")", "regexp_match(s, ?, "+flags+")",
		`regexp_replace(s, ?, '<\&|\1|\2|\3>', 'g' || `+flags+")",
		fmt.Sprintf(`regexp_replace(s, ?, '<\1\\\x>', %d, %d, %s)`, start, group, flags),
		"regexp_split_to_array(s, ?, "+flags+")", "regexp_split_to_table(s, ?, "+flags+")",
		fmt.Sprintf("regexp_count(s, ?, %d, %s)", start, flags),
		fmt.Sprintf("regexp_instr(s, ?, %d, %d, %d, %s, %d)", start, occurrence, w.IntN(2), flags, group),
		fmt.Sprintf("regexp_substr(s, ?, %d, %d, %s, %d)", start, occurrence, flags, group),
	), pattern))
}

func (w *regexWriter) overSubjects(call *piece) *piece {
	subjects := make([]*piece, 12)
	for i := range subjects {
		alphabet := []rune(pick(w.generator, "ab", "aab", "abc", "aab ", "ab \n", "abAB1_ -éÉ\n", "ab*^$(){}|+.]\\"))
		text := make([]rune, w.IntN(pick(w.generator, 10, 10, 10, 10, 10, 10, 10, 30, w.longest)))
		for j := range text {
			text[j] = pick(w.generator, alphabet...)
		}
		subjects[i] = verbatim(", '" + string(text) + "'").optional()
	}
	return sql("SELECT s, ? FROM unnest(ARRAY[''?]) AS u(s)", call, sql(strings.Repeat("?", len(subjects)), subjects...))
}

func (w *regexWriter) alternatives(depth int, lookaround bool) *piece {
	branch := w.several(3, func() *piece { return w.term(depth, lookaround) })
	if w.chance(25) {
		rest := w.alternatives(depth, lookaround)
		return sql("?|?", branch, rest).or(branch, rest)
	}
	return branch
}

func (w *regexWriter) term(depth int, lookaround bool) *piece {
	var atom *piece
	switch {
	case w.chance(8):
		return w.word(`^ $ \m \M \y \Y \A \Z`)
	case depth > 0 && w.chance(6):
		return sql("??)", w.word(`(?= (?! (?<= (?<!`), w.alternatives(depth-1, true))
	case depth > 0 && w.chance(8):
		inside := w.alternatives(depth-1, lookaround)
		atom = sql("??)", verbatim("(?:"), inside).or(inside)
	case depth > 0 && !lookaround && w.chance(10*depth+10):
		w.opened++
		number, inside := w.opened, w.alternatives(depth-1, false)
		atom, w.closed = sql("(?)", inside).or(inside), append(w.closed, number)
	case len(w.closed) > 0 && !lookaround && w.chance(12):
		w.longest = 10 // PostgreSQL can take exponential time
		atom = sql(fmt.Sprintf(`\%d`, pick(w.generator, w.closed...)))
	default:
		atom = w.word(`a a a a b b b c . . . [ab] [^a] \w \s \W é A [a-c] [[:upper:]] [^\W_] \n ()`)
	}
	if w.chance(50) {
		return atom
	}
	return sql("??", atom, w.word(`* * * + + ? ? *? *? +? ?? {2} {0} {1} {0,2} {1,2} {2,} {2,3} {1,1}? {1,1} {0,2}? {2,}? {2}?`).optional())
}

// jumble is tokens of all the syntaxes in no order, and is often invalid.
func (w *regexWriter) jumble() *piece {
	return w.several(6, func() *piece {
		if w.chance(5) {
			return sql(pick(w.generator, " ", "\n", "#"))
		}
		return w.word(`a a a b b . * * + ? | ( ) (a) \( \) \(a*\) \(^ ^ $ { } {1} {1, {,1} {2,1} {256} \{1,2\} \{ \} 1 , [ ] [^ - [a-b] [a-] [--a] []a] [a-b-c] [\d-a] [\]]
			[[:alpha:]] [: :] [[.a.]] [[.hyphen.]-a] [[.space.]] [[=a=]] [[.x [[:<:]] [[:>:]] \< \> \1 \2 \12 \0 \141 \477 \89 \x61 \u0061 \u61 \cJ \B \d \D \q \é \\ \ [\1]
			(?: (?= (?<! (?#x) (? (?i) (?b) (?e) (?q) (?g) *** ***= ***:`)
	})
}
