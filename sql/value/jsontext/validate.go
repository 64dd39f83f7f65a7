package jsontext

import (
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// MaxDepth is how deeply values may nest: about what PostgreSQL's stack allows.
const MaxDepth = 12000

func invalid(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(format, args...)
}

// Validate checks that text is one JSON value.
func Validate(text string) error {
	v := validator{text}
	if err := v.value(0); err != nil {
		return err
	}
	if Trim(v.rest) != "" {
		return v.expected("end of input")
	}
	return nil
}

type validator struct{ rest string }

func (v *validator) accept(token string) (found bool) {
	for v.rest != "" && v.rest[0] <= ' ' && strings.IndexByte(spaces, v.rest[0]) >= 0 {
		v.rest = v.rest[1:]
	}
	v.rest, found = strings.CutPrefix(v.rest, token)
	return found
}

// acceptRun passes as many of the bytes as there are, up to limit, and reports whether there were any.
func (v *validator) acceptRun(set string, limit int) bool {
	n := 0
	for n < min(limit, len(v.rest)) && strings.IndexByte(set, v.rest[n]) >= 0 {
		n++
	}
	v.rest = v.rest[n:]
	return n > 0
}

func (v *validator) expected(what string) error {
	rest := Trim(v.rest)
	if rest == "" {
		return invalid("The input string ended unexpectedly.")
	}
	if end := strings.IndexAny(rest, ",:[]{}"+spaces); end >= 0 {
		rest = rest[:max(end, 1)]
	}
	return invalid(`Expected %s, but found "%s".`, what, rest)
}

func (v *validator) value(depth int) error {
	switch {
	case depth > MaxDepth:
		return sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded")
	case v.accept(`"`):
		return v.string()
	case v.accept("["):
		return v.container("]", depth)
	case v.accept("{"):
		return v.container("}", depth)
	case v.accept("true") || v.accept("false") || v.accept("null"):
		return nil
	}
	if start := v.rest; !v.number() {
		v.rest = start
		return v.expected("JSON value")
	}
	return nil
}

func (v *validator) number() bool {
	digits := func() bool { return v.acceptRun("0123456789", len(v.rest)) }
	v.acceptRun("-", 1)
	if !v.acceptRun("0", 1) && !digits() || v.acceptRun(".", 1) && !digits() {
		return false
	}
	if !v.acceptRun("eE", 1) {
		return true
	}
	v.acceptRun("+-", 1)
	return digits()
}

func (v *validator) container(closer string, depth int) error {
	for first := true; !v.accept(closer); first = false {
		if !first && !v.accept(",") {
			return v.expected(`"," or "` + closer + `"`)
		}
		if closer == "}" {
			if !v.accept(`"`) {
				return v.expected("string")
			}
			if err := v.string(); err != nil {
				return err
			}
			if !v.accept(":") {
				return v.expected(`":"`)
			}
		}
		if err := v.value(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

func (v *validator) string() error {
	for at := 0; at < len(v.rest); at++ {
		switch c := v.rest[at]; {
		case c == '"':
			v.rest = v.rest[at+1:]
			return nil
		case c < ' ':
			return invalid("Character with value 0x%02x must be escaped.", c)
		case c != '\\' || at+1 == len(v.rest):
		case v.rest[at+1] == 'u' && codeUnit(v.rest[at+2:]) >= 0, strings.IndexByte(escapeLetters, v.rest[at+1]) >= 0:
			at++
		default:
			return invalid("An escape sequence is invalid.")
		}
	}
	return invalid("The input string ended unexpectedly.")
}
