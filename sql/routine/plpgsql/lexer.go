package plpgsql

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// token is one of SQL's, which PL/pgSQL shares.
type token struct {
	kind pg.Token
	// word is a keyword or an operator in lower case. A quoted name has none.
	word string
	// name is set if the token could be an identifier.
	name       string
	start, end int32
	line       int
}

// lexer hands out the tokens of a body. After its first error it has no more, so a parser can go on to its end unchecked.
type lexer struct {
	source string
	// tokens ends with one that has no kind.
	tokens []token
	next   int
	err    error
}

func newLexer(source string) (lexer, error) {
	scanned, err := parse.Scan(source)
	l, line, counted := lexer{source: source}, 1, int32(0)
	for _, s := range scanned {
		line, counted = line+strings.Count(source[counted:s.Start], "\n"), s.Start
		t, text := token{kind: s.Token, start: s.Start, end: s.End, line: line}, source[s.Start:max(s.Start, s.End)]
		switch {
		case s.Token == pg.Token_IDENT && text[0] == '"':
			t.name = strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
		case s.Token == pg.Token_IDENT || s.KeywordKind != pg.KeywordKind_NO_KEYWORD:
			t.word = strings.Map(lowerASCII, text)
			t.name = t.word
		case s.Token != pg.Token_SCONST:
			t.word = text
		}
		t.name = strings.ToValidUTF8(t.name[:min(len(t.name), bind.MaxNameBytes)], "")
		l.tokens = append(l.tokens, t)
	}
	l.tokens = append(l.tokens, token{start: int32(len(source)), end: int32(len(source)), line: line})
	return l, sqlerr.Unlocated(err)
}

func lowerASCII(c rune) rune {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func (l *lexer) peek(ahead int) token { return l.tokens[min(l.next+ahead, len(l.tokens)-1)] }

func (l *lexer) ended() bool { return l.next == len(l.tokens)-1 }

func (l *lexer) take() token {
	t := l.peek(0)
	l.next = min(l.next+1, len(l.tokens)-1)
	return t
}

// at reports whether the next token is one of some words.
func (l *lexer) at(words ...string) bool { return slices.Contains(words, l.peek(0).word) }

// accept takes a run of words, if all of them come next.
func (l *lexer) accept(words ...string) bool {
	for i, word := range words {
		if l.peek(i).word != word {
			return false
		}
	}
	l.next += len(words)
	return true
}

func (l *lexer) expect(words ...string) {
	for _, word := range words {
		if !l.accept(word) {
			l.syntaxError("syntax error")
		}
	}
}

// acceptAssignment takes := or =.
func (l *lexer) acceptAssignment() bool { return l.accept(":=") || l.accept("=") }

// reserved are the words that name a variable only in quotes.
var reserved = strings.Fields(`all begin by case declare else end execute for foreach from if in into loop not null or strict then to using when while`)

func (l *lexer) identifier() string {
	if l.peek(0).name == "" || l.at(reserved...) {
		l.syntaxError("syntax error")
	}
	return l.take().name
}

// text takes a string constant.
func (l *lexer) text() string {
	if l.peek(0).kind != pg.Token_SCONST {
		l.syntaxError("syntax error")
		return ""
	}
	t := l.take()
	constant, err := parse.Expression(l.source[t.start:t.end])
	l.check(err)
	return constant.GetAConst().GetSval().GetSval()
}

// until takes the tokens before the first of some words that is outside all brackets, and returns their text.
func (l *lexer) until(ends ...string) string {
	start := l.peek(0).start
	for depth := 0; depth > 0 || !l.at(ends...); {
		switch {
		case l.at("(", "["):
			depth++
		case l.at(")", "]") && depth > 0:
			depth--
		case l.at(")", "]") || depth > 0 && l.at(";"):
			l.syntaxError("mismatched parentheses")
			return ""
		case l.ended() || l.at(";"):
			l.fail(sqlerr.SyntaxError, `missing "%s" at end of SQL expression`, strings.ToUpper(ends[0]))
			return ""
		}
		l.take()
	}
	return l.source[start:l.peek(0).start]
}

func (l *lexer) syntaxError(complaint string) {
	if t := l.peek(0); l.ended() {
		l.fail(sqlerr.SyntaxError, "%s at end of input", complaint)
	} else {
		l.fail(sqlerr.SyntaxError, `%s at or near "%s"`, complaint, l.source[t.start:max(t.start, t.end)])
	}
}

func (l *lexer) fail(code sqlerr.Code, format string, args ...any) {
	l.check(sqlerr.New(code, format, args...))
}

func (l *lexer) check(err error) {
	if err == nil {
		return
	}
	if l.err == nil {
		failure := *sqlerr.From(sqlerr.Unlocated(err))
		failure.Where = fmt.Sprintf("compilation of PL/pgSQL function near line %d", l.peek(0).line)
		l.err = &failure
	}
	l.next = len(l.tokens) - 1
}
