package text

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declare := func(name string, d dialect, args ...types.Type) *function.Scalar {
		f := function.Declare(name, types.Bool, like(d), args...)
		f.Form, f.Scratch = function.Like, function.Scratch{1 + vector.Bit(d.foldCase), 64}
		return f
	}
	for _, t := range []types.Type{text, types.Char} {
		sensitive := declare("~~", dialect{}, t, text)
		declare("~~*", dialect{foldCase: true}, t, text).CaseSensitive = sensitive
	}
	declare("~~", dialect{bytewise: true}, bytea, bytea)
	function.Declare("like_escape", text, function.Try2(characters.likeEscape), text, text)
	function.Declare("like_escape", bytea, function.Try2(rawBytes.likeEscape), bytea, bytea)
}

type dialect struct{ foldCase, bytewise bool }

// pattern is a LIKE pattern cut at its percent signs. The first piece must match at
// the start and the last at the end; those between match as early as they can.
type pattern struct {
	dialect
	source string
	pieces []piece
	// needle is the start of the longest literal that may be anywhere, which any match must contain. If case is folded, it is ASCII.
	needle string
	// dangling marks a final escape character. It is an error only if matching reaches it.
	dangling bool
	// ctx is that of the present call. Once it has ended, a long search finds nothing.
	ctx context.Context
}

// piece is literals with one wildcard character between each two.
type piece []string

func compileLike(source string, d dialect) *pattern {
	p := &pattern{dialect: d, source: strings.Clone(source), pieces: []piece{nil}, ctx: context.Background()}
	if d.foldCase {
		source = strings.ToLower(source)
	}
	var literal []byte
	endLiteral := func() {
		last := &p.pieces[len(p.pieces)-1]
		*last, literal = append(*last, string(literal)), literal[:0]
	}
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\' && i+1 == len(source):
			p.dangling, source = true, source+"_%"
		case c == '\\':
			i++
			literal = append(literal, source[i])
		case c == '_':
			endLiteral()
		case c == '%':
			endLiteral()
			p.pieces = append(p.pieces, nil)
		default:
			literal = append(literal, c)
		}
	}
	endLiteral()
	for i := 1; i < len(p.pieces)-1; i++ {
		for _, literal := range p.pieces[i] {
			if len(literal) > len(p.needle) && (!d.foldCase || utf8.RuneCountInString(literal) == len(literal)) {
				p.needle = literal[:min(len(literal), longestNeedle)]
			}
		}
	}
	return p
}

func (p *pattern) matches(s string) bool {
	if p.foldCase {
		s = strings.ToLower(s)
	}
	s, ok := p.cutPrefix(s, p.pieces[0])
	last := len(p.pieces) - 1
	if !ok || last == 0 {
		return ok && s == ""
	}
	s, ok = p.cutSuffix(s, p.pieces[last])
	for i := 1; ok && i < last; i++ {
		s, ok = p.cutThrough(s, p.pieces[i])
	}
	return ok
}

// step returns the size of the first character of s, which is not empty.
func (p *pattern) step(s string) int {
	if p.bytewise {
		return 1
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

func (p *pattern) cutPrefix(s string, literals piece) (string, bool) {
	s, ok := strings.CutPrefix(s, literals[0])
	for _, literal := range literals[1:] {
		if !ok || s == "" {
			return "", false
		}
		s, ok = strings.CutPrefix(s[p.step(s):], literal)
	}
	return s, ok
}

func (p *pattern) cutSuffix(s string, literals piece) (string, bool) {
	s, ok := strings.CutSuffix(s, literals[len(literals)-1])
	for i := len(literals) - 2; i >= 0; i-- {
		if !ok || s == "" {
			return "", false
		}
		size := 1
		if !p.bytewise {
			_, size = utf8.DecodeLastRuneInString(s)
		}
		s, ok = strings.CutSuffix(s[:len(s)-size], literals[i])
	}
	return s, ok
}

// cutThrough returns what follows the first occurrence of a piece.
func (p *pattern) cutThrough(s string, literals piece) (string, bool) {
	for {
		at := index(s, literals[0])
		if at < 0 || len(literals) > 1 && p.ctx.Err() != nil {
			return "", false
		}
		if rest, ok := p.cutPrefix(s[at:], literals); ok || at == len(s) {
			return rest, ok
		}
		s = s[at+p.step(s[at:]):]
	}
}

// longestQuickPattern bounds the patterns that are matched against a whole batch with no chance to cancel.
const longestQuickPattern = 256

func like(d dialect) function.Kernel {
	return func() function.Body {
		p := compileLike("", d)
		return func(call *function.Call) error {
			subjects, sources, out := call.Args[0], call.Args[1], vector.Extend[bool](call.Out, call.Len)
			for row := 0; row < len(out); {
				if err := call.Env.Poll(); err != nil {
					return err
				}
				if source := sources.String(row); source != p.source {
					p = compileLike(source, d)
				}
				p.ctx = call.Env.Context
				end := row + 1
				if sources.Constant && len(p.source) <= longestQuickPattern {
					end = len(out)
				}
				run := subjects.Slice(row, end)
				p.matchAll(&run, out[row:end])
				if p.dangling && slices.Contains(out[row:end], true) {
					return sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
				}
				row = end
			}
			return call.Env.Poll()
		}
	}
}

// matchAll searches adjacent strings for the needle in one pass, and tests only those where it is found.
func (p *pattern) matchAll(v *vector.Vector, out []bool) {
	if v.Codes != nil || p.needle == "" {
		p.matchEach(v, out)
		return
	}
	all, ignored := unsafe.String(unsafe.SliceData(v.Data), v.Offsets[len(out)]), uint8(0)
	if p.foldCase {
		ignored = caseBit
		if p.mayHideNeedle(all[v.Offsets[0]:]) {
			p.matchEach(v, out)
			return
		}
	}
	clear(out)
	for row := 0; row < len(out); row++ {
		at := search(all[v.Offsets[row]:], p.needle, ignored)
		if at < 0 {
			return
		}
		for found := v.Offsets[row] + int64(at); v.Offsets[row+1] <= found; {
			row++
		}
		out[row] = p.matches(v.Entry(row))
	}
}

func (p *pattern) matchEach(v *vector.Vector, out []bool) {
	for row := range out {
		out[row] = p.matches(v.String(row))
	}
}

// mayHideNeedle looks for the two characters outside ASCII whose lower case is within it.
func (p *pattern) mayHideNeedle(s string) bool {
	const dottedI, kelvin = "\u0130", "\u212a"
	return strings.Contains(p.needle, "i") && index(s, dottedI) >= 0 || strings.Contains(p.needle, "k") && index(s, kelvin) >= 0
}

// likeEscape rewrites a pattern to use the backslash as its escape character.
func (u unit) likeEscape(source, escape string) (string, error) {
	switch {
	case escape == "":
		return strings.ReplaceAll(source, `\`, `\\`), nil
	case u.count(escape) > 1:
		return "", sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	case escape == `\`:
		return source, nil
	}
	var out []byte
	for escaped := false; source != ""; {
		c := source[:u.advance(source, 1)]
		source = source[len(c):]
		if !escaped && (c == escape || c == `\`) {
			out = append(out, '\\')
		}
		escaped = !escaped && c == escape
		if !escaped {
			out = append(out, c...)
		}
	}
	return string(out), nil
}
