package text

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	for _, args := range [][]types.Type{{text}, {text, text}} {
		function.Declare("normalize", text, function.RowWise(normalize), args...).Takes(24) // one character may become eighteen
		function.Declare("is_normalized", types.Bool, function.RowWise(func(call *function.Call, row int) (bool, error) {
			normal, err := normalize(call, row)
			return normal == call.Args[0].String(row), err
		}), args...).Takes(24)
	}
	function.Declare("unicode_version", text, function.RowWise(func(*function.Call, int) (string, error) {
		return strings.TrimSuffix(unicode.Version, ".0"), nil
	}))
	function.Declare("unicode_assigned", types.Bool, function.Pure1(func(s string) bool {
		return !strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Cn, r) })
	}), text).Fails(function.NeverFails)
	function.Declare("unistr", text, function.Try1(unistr), text)
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalize(call *function.Call, row int) (string, error) {
	name := function.Optional(call, 1, row, "NFC")
	form, known := normalForms[strings.ToUpper(name)]
	if !known {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid normalization form: %s", name)
	}
	return form.String(call.Args[0].String(row)), nil
}

var unicodeEscape = regexp.MustCompile(`^\\(?:u?[[:xdigit:]]{4}|\+[[:xdigit:]]{6}|U[[:xdigit:]]{8})`)

func unistr(s string) (string, error) {
	var out []byte
	for s != "" {
		if s[0] != '\\' || strings.HasPrefix(s, `\\`) {
			s = strings.TrimPrefix(s, `\`)
			out, s = append(out, s[0]), s[1:]
			continue
		}
		r, rest, err := cutUnicodeEscape(s)
		if err == nil && utf16.IsSurrogate(r) {
			var low rune
			low, rest, _ = cutUnicodeEscape(rest)
			r = utf16.DecodeRune(r, low)
			if r == utf8.RuneError {
				err = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair")
			}
		}
		if err != nil {
			return "", err
		}
		out, s = utf8.AppendRune(out, r), rest
	}
	return string(out), nil
}

func cutUnicodeEscape(s string) (rune, string, error) {
	escape := unicodeEscape.FindString(s)
	if escape == "" {
		return 0, "", sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape")
	}
	code, _ := strconv.ParseUint(strings.TrimLeft(escape, `\uU+`), 16, 32)
	if code == 0 || code > utf8.MaxRune {
		return 0, "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid Unicode code point: %04X", code)
	}
	return rune(code), s[len(escape):], nil
}
