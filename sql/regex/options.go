package regex

import (
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

type syntax uint8

const (
	advanced syntax = iota
	extended
	basic
	literal
)

// options are what flag letters set.
type options struct {
	syntax                     syntax
	global, foldCase, expanded bool
	lineBound                  bool // a dot or a negated bracket does not match a newline
	multiline                  bool // ^ and $ match at newlines
	asciiOnly                  bool // no other character has a case, or is in a class
}

// ASCIIOnly, put before a pattern, has it matched as under the collation "C". No text of a user's can hold it.
const ASCIIOnly = "\x00"

// knows reports whether a character may have a case, or be in a class.
func (o *options) knows(r rune) bool { return !o.asciiOnly || r <= unicode.MaxASCII }

// lastCased returns the greatest character whose case is ignored, or -1.
func (o *options) lastCased() rune {
	switch {
	case !o.foldCase:
		return -1
	case o.asciiOnly:
		return unicode.MaxASCII
	}
	return unicode.MaxRune
}

// restricted returns a class as the options have it.
func (o *options) restricted(c *class) *class {
	if !o.asciiOnly {
		return c
	}
	return &class{func(r rune) bool { return r <= unicode.MaxASCII && c.has(r) }, c.ascii}
}

// set reports whether there is such a flag.
func (o *options) set(flag rune) bool {
	switch flag {
	case 'i', 'c':
		o.foldCase = flag == 'i'
	case 'x', 't':
		o.expanded = flag == 'x'
	case 'q':
		o.syntax = literal
	case 'b':
		o.syntax = basic
	case 'e':
		o.syntax = extended
	case 'n', 'm', 'p', 'w', 's':
		o.lineBound, o.multiline = flag != 'w' && flag != 's', flag != 'p' && flag != 's'
	default:
		return false
	}
	return true
}

// parseFlags reads the argument of a function.
func parseFlags(flags string) (o options, _ error) {
	// As an argument, though not within a pattern, PostgreSQL takes e for b.
	for _, flag := range strings.ReplaceAll(flags, "e", "b") {
		if flag == 'g' {
			o.global = true
			continue
		}
		if known := o.set(flag); !known {
			return o, sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return o, nil
}

// embeddedOptions reads the options that a pattern starts with.
func (p *parser) embeddedOptions() {
	p.asciiOnly = p.accept(ASCIIOnly)
	switch {
	case p.syntax == literal && (p.expanded || p.lineBound || p.multiline):
		p.fail(invalidPattern("invalid argument to regex function"))
	case p.syntax == literal:
	case p.accept("***="):
		p.syntax = literal
	case p.accept("***:"):
		p.syntax = advanced
	case len(p.rest) > 3 && p.accept("***"):
		p.fail(errQuantifier)
	}
	if p.syntax != advanced || len(p.rest) < 3 || p.rest[:2] != "(?" || !classes["alpha"].has(rune(p.rest[2])) {
		return
	}
	for p.accept("(?"); p.err == nil && !p.accept(")"); {
		if known := p.set(p.next()); !known {
			p.fail(invalidPattern("invalid embedded option"))
		}
	}
}
