package regex

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// backtrackingLimit bounds one search by the engine that can take exponential time.
const backtrackingLimit = 5 * time.Second

// options are what flag letters set.
type options struct {
	global, foldCase, expanded, literal bool
	lineBound                           bool // a dot or a negated bracket does not match a newline
	multiline                           bool // ^ and $ match at newlines
	older                               bool // basic or extended syntax
}

func (o *options) set(flags string) error {
	for _, flag := range flags {
		switch flag {
		case 'g':
			o.global = true
		case 'i', 'c':
			o.foldCase = flag == 'i'
		case 'x', 't':
			o.expanded = flag == 'x'
		case 'q':
			o.literal = true
		case 'b', 'e':
			o.older = true
		case 'n', 'm', 'p', 'w', 's':
			o.lineBound, o.multiline = flag != 'w' && flag != 's', flag != 'p' && flag != 's'
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return nil
}

// matcher is a compiled pattern. A match is the byte offsets at which the whole
// and then each group start and end, or -1 for a group that took no part.
type matcher struct {
	pattern, flags string
	global         bool
	groups         int

	search *regexp.Regexp
	// resume, if a match depends on what precedes it, takes one character and then the pattern as a group.
	resume *regexp.Regexp
	// divide, if the shortest match is wanted, shares what search found among the groups.
	divide    *regexp.Regexp
	backtrack *regexp2.Regexp

	// automaton takes over the tests once there have been enough to pay for making it.
	automaton *automaton
	tests     int
	// spanner does the same for finding where the longest match lies, if that does not depend on what precedes it.
	spanner *automaton
	finds   int
}

const testsBeforeAutomaton = 64

func compile(pattern, flags string) (m *matcher, err error) {
	var t translation
	if err := t.set(flags); err != nil {
		return nil, err
	}
	preferred, err := t.translate(pattern)
	if err != nil {
		return nil, err
	}
	m = &matcher{pattern: strings.Clone(pattern), flags: strings.Clone(flags), global: t.global, groups: t.groups}
	mode := "(?:"
	if t.foldCase {
		mode = "(?i:"
	}
	exact, lazy := mode+string(t.out[indifferent])+")", mode+string(t.out[shortest])+")"
	build := func(source string) *regexp.Regexp {
		re, failure := regexp.Compile(source)
		if failure != nil {
			err = invalidPattern("regular expression is too complex")
		} else if preferred != shortest {
			re.Longest()
		}
		return re
	}
	switch {
	case t.backtracking:
		if m.backtrack, err = regexp2.Compile(exact, regexp2.None); err != nil {
			return nil, invalidPattern("regular expression is too complex")
		}
		m.backtrack.MatchTimeout = backtrackingLimit
		return m, nil
	case preferred == shortest:
		m.divide, exact = build(`\A`+exact+`\z`), lazy
	}
	if m.search = build(exact); t.contextual {
		m.resume = build("(?s:.)(" + exact + ")")
	}
	return m, err
}

// Test reports whether a string holds a match. It is not safe for concurrent use.
type Test func(string) (bool, error)

// Compile returns the test of a pattern under the flags that regexp_like takes.
func Compile(pattern, flags string) (Test, error) {
	m, err := compile(pattern, flags)
	if err != nil {
		return nil, err
	}
	return m.matches, nil
}

func (m *matcher) matches(s string) (bool, error) {
	if m.search == nil {
		match, err := m.find(s, 0)
		return match != nil, err
	}
	if m.tests++; m.tests == testsBeforeAutomaton {
		m.automaton = newAutomaton(m.search.String(), false)
	}
	if m.automaton != nil {
		if found, sure := m.automaton.test(s); sure {
			return found, nil
		}
		m.automaton = nil
	}
	return m.search.MatchString(s), nil
}

// find returns the first match that starts at or after an offset, or nil.
func (m *matcher) find(s string, from int) (match []int, _ error) {
	if m.finds++; m.finds == testsBeforeAutomaton && m.search != nil && m.resume == nil && m.divide == nil {
		m.spanner = newAutomaton(m.search.String(), true)
	}
	if m.spanner != nil {
		switch start, end, sure := m.spanner.span(s, from); {
		case !sure:
			m.spanner = nil
		case start < 0:
			return nil, nil
		case m.groups == 0:
			return []int{start, end}, nil
		default:
			from = start
		}
	}
	switch {
	case m.backtrack != nil:
		return m.findByBacktracking(s, from)
	case from == 0 || m.resume == nil:
		match = shifted(m.search.FindStringSubmatchIndex(s[from:]), from)
	default:
		_, size := utf8.DecodeLastRuneInString(s[:from])
		if match = shifted(m.resume.FindStringSubmatchIndex(s[from-size:]), from-size); match != nil {
			match = match[2:]
		}
	}
	if match != nil && m.divide != nil {
		if divided := m.divide.FindStringSubmatchIndex(s[match[0]:match[1]]); divided != nil {
			match = shifted(divided, match[0])
		}
	}
	return match, nil
}

func shifted(match []int, by int) []int {
	for i, at := range match {
		if at >= 0 {
			match[i] += by
		}
	}
	return match
}

func (m *matcher) findByBacktracking(s string, from int) (match []int, _ error) {
	runes := []rune(s)
	found, err := m.backtrack.FindRunesMatchStartingAt(runes, utf8.RuneCountInString(s[:from]))
	if err != nil {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "regular expression took more than %s to match", backtrackingLimit)
	}
	if found == nil {
		return nil, nil
	}
	for _, group := range found.Groups() {
		if len(group.Captures) == 0 {
			match = append(match, -1, -1)
		} else {
			match = append(match, len(string(runes[:group.Index])), len(string(runes[:group.Index+group.Length])))
		}
	}
	return match, nil
}

// findAll returns up to limit successive matches from an offset. After an empty one it moves on a character.
func (m *matcher) findAll(s string, from, limit int) (all [][]int, _ error) {
	for from <= len(s) && len(all) < limit {
		match, err := m.find(s, from)
		if match == nil {
			return all, err
		}
		if err := function.CheckCount(len(all)); err != nil {
			return nil, err
		}
		if all, from = append(all, match), match[1]; match[0] == match[1] {
			_, size := utf8.DecodeRuneInString(s[from:])
			from += max(size, 1)
		}
	}
	return all, nil
}
