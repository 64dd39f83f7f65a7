package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/regex"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	function.Declare("similar_to_escape", text, function.Try1(func(pattern string) (string, error) { return fromSimilar(pattern, `\`) }), text).Takes(8)
	function.Declare("similar_to_escape", text, function.Try2(fromSimilar), text, text).Takes(8)
	function.Declare("substring", text, function.EachRow(similarSubstring), text, text, text).Fails(function.AcceptsAnyFirst).Takes(1, 8)
}

func similarSubstring(s *search, call *function.Call, row int) error {
	pattern, err := fromSimilar(call.Args[1].String(row), call.Args[2].String(row))
	if err == nil && !s.Is(pattern, "") {
		s.Matcher, err = regex.Compile(pattern, "")
	}
	if err != nil {
		return err
	}
	var value types.Value
	s.ctx, s.subject, s.group = call.Env.Context, call.Args[0].String(row), 1
	value, err = s.substring()
	call.Out.AppendValue(value)
	return err
}

var similarSpecials = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// fromSimilar turns a SIMILAR TO pattern into a regular expression. Escaped double
// quotes mark off the part to capture; what precedes it matches as little as it can.
func fromSimilar(pattern, escape string) (string, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return "", sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	}
	var out strings.Builder
	out.WriteString("^(?:")
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	escaped, brackets, opened := false, 0, 0 // opened is where the outermost bracket ends
	for _, r := range pattern {
		piece := string(r)
		switch {
		case escaped && r == '"' && brackets == 0:
			if len(separators) == 0 {
				return "", sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			piece, separators = separators[0], separators[1:]
		case escaped:
			piece = `\` + piece
		case piece == escape:
			escaped = true
			continue
		case r == '[':
			brackets++
			if brackets == 1 {
				opened = out.Len() + 1
			}
		case r == ']' && brackets > 0 && strings.TrimPrefix(out.String()[opened:], "^") != "":
			brackets--
		case brackets == 0 && similarSpecials[r] != "" || r == '\\':
			piece = similarSpecials[r]
		}
		out.WriteString(piece)
		escaped = false
	}
	return out.String() + ")$", nil
}
