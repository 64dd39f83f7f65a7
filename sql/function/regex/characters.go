package regex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	letters = `\p{L}\p{Nl}`
	spaces  = "\t-\r \u0085\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000"
)

// classes holds the insides of the brackets that match each class.
var classes = map[string]string{
	"alpha": letters, "alnum": letters + "0-9", "word": letters + "0-9_", "digit": "0-9", "xdigit": "0-9A-Fa-f",
	"upper": `\p{Lu}`, "lower": `\p{Ll}`, "space": spaces, "blank": " \t", "cntrl": `\p{Cc}`, "ascii": `\x00-\x7f`,
	"punct": `\p{P}\p{S}`, "graph": `\p{L}\p{M}\p{N}\p{P}\p{S}`, "print": `\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs}`,
}

var shorthands = map[rune]string{'d': "digit", 's': "space", 'w': "word"}

// shorthand reads the letter of \d, \S and the like, if one comes next.
func (t *translation) shorthand() (class string, negated bool) {
	if !t.at("dswDSW") {
		return "", false
	}
	letter := t.next()
	return classes[shorthands[unicode.ToLower(letter)]], unicode.IsUpper(letter)
}

func (t *translation) escape() error {
	switch class, negated := t.shorthand(); {
	case negated:
		t.emit("[^" + class + "]")
		return nil
	case class != "":
		t.emit("[" + class + "]")
		return nil
	case t.at("123456789"):
		before := t.rest
		if n, digits := t.number(10, 9); digits == 1 || n <= t.groups {
			return t.reference(n)
		}
		t.rest = before
	}
	r, err := t.escapedCharacter()
	t.emit(literal(r))
	return err
}

func (t *translation) escapedCharacter() (rune, error) {
	if t.at("01234567") {
		n, _ := t.number(8, 3)
		return rune(n), nil
	}
	if len(t.rest) == 0 {
		return 0, errEscape
	}
	r := t.next()
	if i := strings.IndexRune("abBefnrtv", r); i >= 0 {
		return rune("\a\b\\\x1b\f\n\r\t\v"[i]), nil
	}
	if i := strings.IndexRune("uUx", r); i >= 0 {
		limit := [...]int{4, 8, 8}[i]
		n, digits := t.number(16, limit)
		if digits == 0 || r != 'x' && digits < limit || n > unicode.MaxRune {
			return 0, errEscape
		}
		return rune(n), nil
	}
	switch {
	case r == 'c' && len(t.rest) > 0:
		return t.next() & 0x1f, nil
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		return 0, errEscape
	}
	return r, nil
}

// bracket translates what follows an opening bracket.
func (t *translation) bracket() error {
	negated := t.accept("^")
	var listed string
	var complements []string // of \D, \S and \W, which cannot be listed
	for first := true; first || !t.accept("]"); first = false {
		item, complement, err := t.bracketItem()
		switch {
		case err != nil:
			return err
		case complement:
			complements = append(complements, "[^"+item+"]")
		default:
			listed += item
		}
	}
	if negated && t.lineBound {
		listed += "\n"
	}
	switch {
	case complements == nil && negated:
		t.emit("[^" + listed + "]")
		return nil
	case listed != "":
		complements = append(complements, "["+listed+"]")
	}
	if union := strings.Join(complements, "|"); negated {
		t.emit("(?:(?!" + union + ")(?s:.))")
		t.backtracking = true
	} else {
		t.emit("(?:" + union + ")")
	}
	return nil
}

var errRange = invalidPattern("invalid character range")

func (t *translation) atRange() bool { return t.at("-") && len(t.rest) > 1 && t.rest[1] != ']' }

func (t *translation) bracketItem() (item string, complement bool, err error) {
	if len(t.rest) > 1 && t.rest[0] == '\\' && strings.ContainsRune("dswDSW", t.rest[1]) {
		t.next()
		item, complement = t.shorthand()
	} else if t.accept("[:") {
		end := slices.Index(t.rest, ':')
		if end < 0 {
			return "", false, errBrackets
		}
		if item, t.rest = classes[string(t.rest[:end])], t.rest[end:]; item == "" || !t.accept(":]") {
			return "", false, invalidPattern("invalid character class")
		}
	} else {
		item, err = t.characterRange()
	}
	if err == nil && t.atRange() {
		err = errRange
	}
	return item, complement, err
}

func (t *translation) characterRange() (string, error) {
	low, err := t.bracketCharacter()
	if err != nil || !t.atRange() {
		return literal(low), err
	}
	t.next()
	high, err := t.bracketCharacter()
	if err == nil && high < low {
		err = errRange
	}
	return literal(low) + "-" + literal(high), err
}

func (t *translation) bracketCharacter() (rune, error) {
	switch {
	case len(t.rest) == 0:
		return 0, errBrackets
	case t.accept(`\`):
		return t.escapedCharacter()
	case !t.accept("[.") && !t.accept("[="):
		return t.next(), nil
	case len(t.rest) == 0:
		return 0, errBrackets
	}
	if r := t.next(); t.accept(".]") || t.accept("=]") {
		return r, nil
	}
	return 0, sqlerr.Unsupported("a named collating element in a regular expression")
}
