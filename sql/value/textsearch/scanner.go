package textsearch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// scanner reads the words and numbers that the two types spell alike.
type scanner struct{ text, rest, typeName string }

func (s *scanner) syntaxError() error {
	return sqlerr.New(sqlerr.SyntaxError, `syntax error in %s: "%s"`, s.typeName, s.text)
}

// isSpace is the C library's, to which a space that forbids a break is none.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
}

func (s *scanner) atSpace() bool {
	r, _ := utf8.DecodeRuneInString(s.rest)
	return isSpace(r)
}

// skipSpaces reports whether anything follows them.
func (s *scanner) skipSpaces() bool {
	s.rest = strings.TrimLeftFunc(s.rest, isSpace)
	return s.rest != ""
}

func (s *scanner) accept(token string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

// number reads digits, and gives limit for anything above it.
func (s *scanner) number(limit int) (n int, ok bool) {
	for ; s.rest != "" && s.rest[0]-'0' <= 9; s.rest = s.rest[1:] {
		n, ok = min(10*n+int(s.rest[0]-'0'), limit), true
	}
	return n, ok
}

// word reads one in quotes, or else up to a space, a colon or one of the operators.
func (s *scanner) word(operators string) (string, error) {
	var word []byte
	quoted := s.accept("'")
	for {
		switch {
		case s.rest == "" && quoted:
			return "", s.syntaxError()
		case quoted && strings.HasPrefix(s.rest, "''"):
			s.rest = s.rest[1:]
		case quoted && s.accept("'"),
			!quoted && (s.rest == "" || s.atSpace() || s.rest[0] == ':' && len(word) > 0 || strings.IndexByte(operators, s.rest[0]) >= 0):
			if len(word) == 0 {
				return "", s.syntaxError()
			}
			return string(word), nil
		case s.rest == `\`:
			return "", sqlerr.New(sqlerr.SyntaxError, `there is no escaped character: "%s"`, s.text)
		case s.rest[0] == '\\':
			s.rest = s.rest[1:]
		}
		word, s.rest = append(word, s.rest[0]), s.rest[1:]
	}
}

func checkWord(word string) error {
	if len(word) > maxWordBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "word is too long (%d bytes, max %d bytes)", len(word), maxWordBytes)
	}
	return nil
}

func appendWord(dst []byte, word string) []byte {
	dst = append(dst, '\'')
	for _, c := range []byte(word) {
		dst = append(dst, c)
		if c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
	}
	return append(dst, '\'')
}
