package regex

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func invalidPattern(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

var (
	errEscape     = invalidPattern(`invalid escape \ sequence`)
	errParens     = invalidPattern("parentheses () not balanced")
	errBrackets   = invalidPattern("brackets [] not balanced")
	errQuantifier = invalidPattern("quantifier operand invalid")
	errReference  = invalidPattern("invalid backreference number")
)

// translation respells one of PostgreSQL's advanced expressions in the syntax that both engines share.
type translation struct {
	options
	rest []rune
	// out has the quantifiers as written under indifferent, and all of one mind under the other preferences.
	out [3][]byte

	groups int
	closed map[int]bool
	// rivals has, for each open choice, the groups of its earlier alternatives: those above the first number, up to the second.
	rivals       [][2]int
	lookarounds  int  // that are open
	backtracking bool // it needs what package regexp lacks
	contextual   bool // a match depends on what precedes it
}

// preference is whether an expression wants its longest match or its shortest.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

func (t *translation) emit(s string) {
	for i := range t.out {
		t.out[i] = append(t.out[i], s...)
	}
}

func (t *translation) accept(prefix string) bool {
	if len(t.rest) < len(prefix) || string(t.rest[:len(prefix)]) != prefix {
		return false
	}
	t.rest = t.rest[len(prefix):]
	return true
}

func (t *translation) next() rune {
	r := t.rest[0]
	t.rest = t.rest[1:]
	return r
}

func (t *translation) at(set string) bool {
	return len(t.rest) > 0 && strings.ContainsRune(set, t.rest[0])
}

var embeddedOptions = regexp.MustCompile(`^\(\?([a-z]+)\)`)

func (t *translation) translate(pattern string) (preference, error) {
	if rest, literal := strings.CutPrefix(pattern, "***="); literal && !t.literal {
		pattern, t.literal = rest, true
	}
	if !t.literal {
		pattern = strings.TrimPrefix(pattern, "***:")
		if match := embeddedOptions.FindStringSubmatch(pattern); match != nil {
			if pattern = pattern[len(match[0]):]; t.set(match[1]) != nil || strings.Contains(match[1], "g") {
				return 0, invalidPattern("invalid embedded option")
			}
		}
	}
	switch {
	case t.literal:
		for _, r := range pattern {
			t.emit(literal(r))
		}
		return longest, nil
	case t.older:
		return 0, sqlerr.Unsupported("basic or extended POSIX syntax in a regular expression")
	}
	t.rest, t.closed = []rune(pattern), map[int]bool{}
	preferred, err := t.alternatives(0)
	if err == nil && len(t.rest) > 0 {
		err = errParens
	}
	return preferred, err
}

func literal(r rune) string {
	if r > ' ' && r <= '~' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return `\` + string(r)
	}
	return string(r)
}

// skipSpace passes what the expanded syntax ignores, and comments.
func (t *translation) skipSpace() {
	for len(t.rest) > 0 {
		end := ""
		switch {
		case t.accept("(?#"):
			end = ")"
		case t.expanded && t.accept("#"):
			end = "\n"
		case t.expanded && unicode.IsSpace(t.rest[0]):
			t.next()
		default:
			return
		}
		for end != "" && len(t.rest) > 0 && !t.accept(end) {
			t.next()
		}
	}
}

// alternatives prefers the longest if there are several, and otherwise as its first piece that cares.
func (t *translation) alternatives(depth int) (preferred preference, _ error) {
	const maxDepth = 500
	if depth > maxDepth {
		return 0, invalidPattern("regular expression is too complex")
	}
	t.rivals = append(t.rivals[:depth], [2]int{t.groups, t.groups})
	defer func() { t.rivals = t.rivals[:depth] }()
	for t.skipSpace(); len(t.rest) > 0 && !t.at(")"); t.skipSpace() {
		if t.accept("|") {
			t.rivals[depth][1] = t.groups
			t.emit("|")
			preferred = longest
			continue
		}
		piece, err := t.piece(depth)
		if err != nil {
			return 0, err
		}
		preferred = cmp.Or(preferred, piece)
	}
	return preferred, nil
}

func (t *translation) piece(depth int) (preference, error) {
	if found, err := t.constraint(depth); found || err != nil {
		return indifferent, err
	}
	before := t.out
	preferred, err := t.atom(depth)
	if t.skipSpace(); err != nil || !t.atQuantifier() {
		return preferred, err
	}
	quantifier, err := t.quantifier()
	wanted := longest
	if t.accept("?") {
		wanted = shortest
	}
	if quantifier == "{1,1}" { // only sets the preference of what it follows
		t.out[indifferent] = append(t.out[indifferent][:len(before[indifferent])], t.out[wanted][len(before[wanted]):]...)
		return wanted, err
	}
	t.emit(quantifier)
	if t.out[shortest] = append(t.out[shortest], '?'); wanted == shortest {
		t.out[indifferent] = append(t.out[indifferent], '?')
	}
	if quantifier[0] == '{' && !strings.Contains(quantifier, ",") {
		return preferred, err
	}
	return wanted, err
}

func (t *translation) atQuantifier() bool {
	return t.at("*+?") || t.at("{") && len(t.rest) > 1 && t.rest[1] >= '0' && t.rest[1] <= '9'
}

func (t *translation) quantifier() (string, error) {
	const maxCount = 255
	if !t.accept("{") {
		return string(t.next()), nil
	}
	least, _ := t.number(10, 9)
	most, text := least, strconv.Itoa(least)
	if t.accept(",") {
		text += ","
		if n, digits := t.number(10, 9); digits > 0 {
			most, text = n, text+strconv.Itoa(n)
		}
	}
	switch {
	case len(t.rest) == 0:
		return "*", invalidPattern("braces {} not balanced")
	case !t.accept("}") || least > most || most > maxCount:
		return "*", invalidPattern("invalid repetition count(s)")
	}
	return "{" + text + "}", nil
}

// number reads up to limit digits.
func (t *translation) number(base, limit int) (n, digits int) {
	for ; digits < limit && len(t.rest) > 0; digits++ {
		digit, err := strconv.ParseUint(string(t.rest[0]), base, 8)
		if err != nil {
			break
		}
		n, t.rest = n*base+int(digit), t.rest[1:]
	}
	return n, digits
}

var wordConstraints = map[string]string{
	`\m`: `\b(?=\w)`, `[[:<:]]`: `\b(?=\w)`, `\M`: `\b(?<=\w)`, `[[:>:]]`: `\b(?<=\w)`, `\y`: `\b`, `\Y`: `\B`,
}

// constraint translates what matches no characters, if that comes next.
func (t *translation) constraint(depth int) (bool, error) {
	switch {
	case t.multiline && t.at("^$"):
		t.emit(fmt.Sprintf("(?m:%c)", t.next()))
		t.contextual = true
		return true, nil
	case t.accept("^") || t.accept(`\A`):
		t.emit(`\A`)
		t.contextual = true
		return true, nil
	case t.accept("$") || t.accept(`\Z`):
		t.emit(`\z`)
		return true, nil
	}
	for written, meaning := range wordConstraints {
		if t.accept(written) {
			t.emit(meaning)
			t.backtracking = true
			return true, nil
		}
	}
	for _, opener := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if t.accept(opener) {
			t.backtracking = true
			t.lookarounds++
			_, err := t.group(opener, depth)
			t.lookarounds--
			return true, err
		}
	}
	return false, nil
}

// reference translates a back-reference. One to a group that took no part fails, however few repetitions are asked for but none.
func (t *translation) reference(group int) error {
	if !t.closed[group] || t.lookarounds > 0 {
		return errReference
	} else if slices.ContainsFunc(t.rivals, func(span [2]int) bool { return span[0] < group && group <= span[1] }) {
		// It can never match, and whether the other alternatives then can is an accident of PostgreSQL's engine.
		return sqlerr.Unsupported("a back-reference to a group in another alternative")
	}
	if !strings.HasPrefix(string(t.rest), "{0}") {
		t.emit(fmt.Sprintf(`(?(%d)|(?!))`, group))
	}
	t.emit(fmt.Sprintf(`(?:\%d)`, group))
	t.backtracking = true
	return nil
}

func (t *translation) group(opener string, depth int) (preference, error) {
	t.emit(opener)
	preferred, err := t.alternatives(depth + 1)
	if err == nil && !t.accept(")") {
		err = errParens
	}
	t.emit(")")
	return preferred, err
}

func (t *translation) atom(depth int) (preference, error) {
	switch {
	case t.atQuantifier():
		return 0, errQuantifier
	case t.accept("(?:") || t.lookarounds > 0 && t.accept("("):
		return t.group("(?:", depth)
	case t.accept("("):
		t.groups++
		defer func(n int) { t.closed[n] = true }(t.groups)
		return t.group("(", depth)
	case t.accept("["):
		return indifferent, t.bracket()
	case t.accept(`\`):
		return indifferent, t.escape()
	case !t.accept("."):
		t.emit(literal(t.next()))
	case t.lineBound:
		t.emit(".")
	default:
		t.emit("(?s:.)")
	}
	return indifferent, nil
}
