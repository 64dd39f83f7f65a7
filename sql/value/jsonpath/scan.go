package jsonpath

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
)

type tokenKind uint8

const (
	end tokenKind = iota
	symbol
	word
	number
	quoted
	variable
)

type token struct {
	kind tokenKind
	text string // without quotes or escapes
}

const (
	wordPattern   = `(?:[^?%$.\[\]{}()|&!=<>@#,*:\-+/\\"\s]|\\u\{\w+\}|\\.)+`
	stringPattern = `"(?:[^"\\]|\\.)*"`
	digits        = `\d(?:_?\d)*`
	numberPattern = `0[xob][[:xdigit:]](?:_?[[:xdigit:]])*|(?:(?:0|[1-9](?:_?\d)*)(?:\.(?:` + digits + `)?)?|\.` + digits + `)(?:[eE][-+]?` + digits + `)?`
)

// nextToken has a group for each kind from number on, and then for a word and a symbol.
var nextToken = regexp.MustCompile(`^(?s)(?:\s|/\*.*?\*/)*(?:(` + numberPattern + `)|(` + stringPattern + `)|\$(` + stringPattern + `|` + wordPattern + `)|(` +
	wordPattern + `)|(\*\*|&&|\|\||[=!<>]=|<>|[^"\\])|$)`)

// maxTokens bounds how deeply a path can nest, and maxBytes its text, also with its numbers written out.
const maxTokens, maxBytes = 10000, 1 << 20

var errTooLong = sqlerr.New(sqlerr.StatementTooComplex, "jsonpath is too long")

func scan(text string) (tokens []token, err error) {
	if len(text) > maxBytes {
		return nil, errTooLong
	}
	for match := nextToken.FindStringSubmatch(text); match != nil; match = nextToken.FindStringSubmatch(text) {
		var t token
		for i, kind := range [...]tokenKind{number, quoted, variable, word, symbol} {
			if match[i+1] != "" {
				t = token{kind, match[i+1]}
			}
		}
		if t.kind != symbol {
			t.text, err = unescape(t.text)
		}
		tokens, text = append(tokens, t), text[len(match[0]):]
		switch {
		case len(tokens) > maxTokens:
			return nil, errTooLong
		case err != nil || t.kind == end:
			return tokens, err
		}
	}
	return nil, sqlerr.New(sqlerr.SyntaxError, "unexpected end of quoted string or escape in jsonpath input")
}

var escapeSequence = regexp.MustCompile(`(?s)\\(?:u\{[[:xdigit:]]{1,6}\}|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|.)|[\x00-\x1f]`)

// unescape respells the escapes that JSON lacks, and then reads the text as JSON.
func unescape(text string) (string, error) {
	if strings.HasPrefix(text, `"`) {
		text = text[1 : len(text)-1]
	}
	json := `"` + escapeSequence.ReplaceAllStringFunc(text, func(escape string) string {
		meaning := strings.TrimPrefix(escape, `\`)
		switch {
		case meaning == "v":
			meaning = "\v"
		case len(meaning) > 2 && (meaning[0] == 'x' || meaning[1] == '{'):
			code, _ := strconv.ParseInt(strings.Trim(meaning, "xu{}"), 16, 32)
			meaning = string(rune(code))
		case strings.Contains("bfnrtux", meaning[:1]):
			return escape
		}
		literal := quote(meaning)
		return literal[1 : len(literal)-1]
	}) + `"`
	if jsontext.Validate(json) != nil {
		return "", sqlerr.New(sqlerr.SyntaxError, "invalid escape sequence in jsonpath input")
	}
	return jsontext.Unquote(json)
}
