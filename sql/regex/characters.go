package regex

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var shorthands = map[string]*class{`\d`: classes["digit"], `\s`: classes["space"], `\w`: classes["word"]}

// shorthand reads \d, \S or the like, or returns nil.
func (p *parser) shorthand() *class {
	if p.syntax != advanced || len(p.rest) < 2 || p.rest[0] != '\\' {
		return nil
	}
	written := p.rest[:2]
	name := strings.ToLower(written)
	if shorthands[name] == nil {
		return nil
	}
	p.rest = p.rest[2:]
	if written != name {
		return p.restricted(shorthands[name]).complement()
	}
	return p.restricted(shorthands[name])
}

// number reads up to limit digits.
func (p *parser) number(base, limit int) (n uint32, digits int) {
	for ; digits < limit && p.rest != ""; digits++ {
		digit, err := strconv.ParseUint(p.rest[:1], base, 8)
		if err != nil {
			break
		}
		n, p.rest = n*uint32(base)+uint32(digit), p.rest[1:]
	}
	return n, digits
}

const maxDigits = 255

// referenceNumber reads what follows a backslash if that is a back-reference, and otherwise returns 0.
// Several digits are one only if there has been such a group.
func (p *parser) referenceNumber() int {
	if p.syntax == extended || !p.at("123456789") {
		return 0
	}
	before, limit := p.rest, maxDigits
	if p.syntax == basic {
		limit = 1
	}
	n, digits := p.number(10, limit)
	if digits > 1 && (n == 0 || int(n) > len(p.groups)) {
		p.rest = before
		return 0
	}
	return int(n)
}

// escapedCharacter reads what follows a backslash.
func (p *parser) escapedCharacter() rune {
	if p.rest == "" {
		p.fail(errEscape)
		return 0
	} else if p.syntax != advanced {
		return p.next()
	}
	if p.at("01234567") {
		limit := 3
		if p.at("4567") { // three digits would be more than a byte
			limit = 2
		}
		n, _ := p.number(8, limit)
		return rune(n)
	}
	r := p.next()
	if i := strings.IndexRune("abBefnrtv", r); i >= 0 {
		return rune("\a\b\\\x1b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("uUx", r); i >= 0 {
		limit := [...]int{4, 8, maxDigits}[i]
		n, digits := p.number(16, limit)
		if digits == 0 || r != 'x' && digits < limit || n >= math.MaxInt32 {
			p.fail(errEscape)
			return 0
		}
		return rune(n)
	}
	switch {
	case r == 'c' && p.rest != "":
		return p.next() & 0x1f
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || isDigit(r)):
		p.fail(errEscape)
	}
	return r
}

// bracket reads what follows an opening bracket.
func (p *parser) bracket() *charset {
	set := &charset{negated: p.accept("^")}
	for first := true; p.err == nil && (first || !p.accept("]")); first = false {
		if !first && p.atRange() {
			p.fail(errRange)
		}
		p.bracketItem(set)
	}
	if set.negated && p.lineBound {
		set.add('\n', -1)
	}
	return set
}

func (p *parser) atRange() bool { return p.at("-") && !strings.HasPrefix(p.rest, "-]") }

func (p *parser) bracketItem(set *charset) {
	switch c := p.shorthand(); {
	case c != nil:
		set.classes = append(set.classes, c)
	case p.accept("[:"):
		name := p.until(":]")
		if p.foldCase && (name == "lower" || name == "upper") {
			name = "alpha"
		}
		if classes[name] == nil {
			p.fail(invalidPattern("invalid character class"))
			return
		}
		set.classes = append(set.classes, p.restricted(classes[name]))
	case p.accept("[="):
		set.add(p.collatingElement("=]"), p.lastCased())
	default:
		named := strings.HasPrefix(p.rest, "[.")
		low := p.bracketCharacter()
		if !p.atRange() && !named {
			set.add(low, p.lastCased())
			return
		}
		high := low
		if p.atRange() {
			p.next()
			high = p.bracketCharacter()
		}
		if high < low {
			p.fail(errRange)
		}
		set.addRange(low, high, p.lastCased())
	}
}

func (p *parser) bracketCharacter() rune {
	switch {
	case p.rest == "":
		p.fail(errBrackets)
	case p.accept("[:") || p.accept("[=") || p.shorthand() != nil:
		p.fail(errRange)
	case p.accept("[."):
		return p.collatingElement(".]")
	case p.syntax != advanced || !p.accept(`\`):
		return p.next()
	case p.referenceNumber() != 0:
		p.fail(errEscape)
	default:
		return p.escapedCharacter()
	}
	return 0
}

func (p *parser) until(closer string) string {
	inside, rest, closed := strings.Cut(p.rest, closer)
	p.rest = rest
	if !closed {
		p.fail(errBrackets)
	}
	return inside
}

func (p *parser) collatingElement(closer string) rune {
	name := p.until(closer)
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && size > 0 {
		return r
	}
	for first, list := range characterNames {
		for i, names := range strings.Fields(list) {
			if slices.Contains(strings.Split(names, "/"), name) {
				return first + rune(i)
			}
		}
	}
	p.fail(invalidPattern("invalid collating element"))
	return 0
}

// characterNames has POSIX's names for each run of characters, under the first of the run.
var characterNames = map[rune]string{
	0: `NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab FF/form-feed CR/carriage-return
		SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS IS3/GS IS2/RS IS1/US`,
	' ': `space exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis
		right-parenthesis asterisk plus-sign comma hyphen/hyphen-minus period/full-stop slash/solidus`,
	'0': `zero one two three four five six seven eight nine colon semicolon less-than-sign equals-sign greater-than-sign question-mark commercial-at`,
	'[': `left-square-bracket backslash/reverse-solidus right-square-bracket circumflex/circumflex-accent underscore/low-line grave-accent`,
	'{': `left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket tilde DEL`,
}
