package regex

import (
	"strings"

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
