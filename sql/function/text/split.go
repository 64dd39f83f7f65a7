package text

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

func init() {
	function.Declare("split_part", text, function.Try3(splitPart), text, text, int4)
	toArray := function.RowWise(func(call *function.Call, row int) (types.Value, error) {
		if call.Args[0].IsNull(row) {
			return types.Null, nil
		}
		fields, err := split(call.Args, row)
		return types.List(fields).Value(text), err
	})
	toTable := function.Listed(func(_ *function.Env, args []*vector.Vector, row int) ([]types.Value, error) {
		return split(args, row)
	})
	for _, args := range [][]types.Type{{text, text}, {text, text, text}} {
		function.Declare("string_to_array", types.ArrayOf(text), toArray, args...).CalledOnNull = true
		function.DeclareSet("string_to_table", text, toTable, args...).CalledOnNull = true
	}
	function.Declare("parse_ident", types.ArrayOf(text), function.RowWise(parseIdent), text)
	function.Declare("parse_ident", types.ArrayOf(text), function.RowWise(parseIdent), text, types.Bool)
}

func splitPart(s, delimiter string, n int32) (string, error) {
	position, count := int(n), 1
	switch {
	case n == 0:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")
	case n < 0 && delimiter != "":
		count += strings.Count(s, delimiter)
	}
	if n < 0 {
		position += count + 1
	}
	if delimiter == "" && position == 1 {
		return s, nil
	}
	for found := delimiter != ""; found && position > 0; position-- {
		var field string
		if field, s, found = strings.Cut(s, delimiter); position == 1 {
			return field, nil
		}
	}
	return "", nil
}

// split takes a string, a delimiter (null for every character) and perhaps the text of null.
func split(args []*vector.Vector, row int) (fields []types.Value, _ error) {
	s, delimiter := args[0].Peek(row).Bytes, args[1].Peek(row)
	if s == "" {
		return nil, nil
	}
	parts := []string{s}
	if delimiter.Null || delimiter.Bytes != "" {
		if err := function.CheckCount(strings.Count(s, delimiter.Bytes)); err != nil {
			return nil, err
		}
		parts = strings.Split(s, delimiter.Bytes)
	}
	for _, part := range parts {
		if field := (types.Value{Bytes: part}); len(args) > 2 && args[2].Peek(row) == field {
			fields = append(fields, types.Null)
		} else {
			fields = append(fields, field)
		}
	}
	return fields, nil
}

var identifierPart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*`)

func parseIdent(call *function.Call, row int) (types.Value, error) {
	var parts []types.Value
	s := call.Args[0].String(row)
	for rest, dotted := s, true; dotted; {
		match := identifierPart.FindStringSubmatch(rest)
		if match != nil {
			parts = append(parts, types.Value{Bytes: strings.ReplaceAll(match[1], `""`, `"`) + strings.Map(lowerASCII, match[2])})
			rest, dotted = strings.CutPrefix(rest[len(match[0]):], ".")
		}
		if match == nil || !dotted && rest != "" && function.Optional(call, 1, row, true) {
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, `string is not a valid identifier: "%s"`, s)
		}
	}
	return types.List(parts).Value(text), nil
}

func lowerASCII(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	return r
}
