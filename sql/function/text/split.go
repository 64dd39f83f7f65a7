package text

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	function.Declare("split_part", text, function.Try3(splitPart), text, text, int4).Fails(function.AcceptsAnyFirst)
	toArray := function.EachRow(func(s *splitter, call *function.Call, row int) error {
		if call.Args[0].IsNull(row) {
			call.Out.AppendNull()
			return nil
		}
		err := s.split(call.Args, row)
		call.Out.AppendBytes(s.array)
		return err
	})
	toTable := func() function.Generator { return new(splitter) }
	for _, args := range [][]types.Type{{text, text}, {text, text, text}} {
		function.Declare("string_to_array", types.ArrayOf(text), toArray, args...).CalledOnNull = true
		function.DeclareSet("string_to_table", text, toTable, args...).CalledOnNull = true
	}
	function.Declare("parse_ident", types.ArrayOf(text), function.RowWise(parseIdent), text).Takes(80)
	function.Declare("parse_ident", types.ArrayOf(text), function.RowWise(parseIdent), text, types.Bool).Takes(80)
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
		field, s, found = strings.Cut(s, delimiter)
		if position == 1 {
			return field, nil
		}
	}
	return "", nil
}

// splitter cuts a string into an array, whose elements it can also generate.
type splitter struct {
	function.Elements
	array []byte
}

func (p *splitter) Start(_ *function.Env, args []*vector.Vector, row int) error {
	err := p.split(args, row)
	p.Open(unsafe.String(unsafe.SliceData(p.array), len(p.array)))
	return err
}

// split takes a string, a delimiter (null for every character) and perhaps the text of null.
func (p *splitter) split(args []*vector.Vector, row int) error {
	p.array = p.array[:0]
	if args[0].IsNull(row) || args[0].String(row) == "" {
		p.array = types.AppendDimensions(p.array, nil)
		return nil
	}
	s, delimiter, fields := args[0].String(row), "", 1
	if args[1].IsNull(row) {
		fields = utf8.RuneCountInString(s)
	} else {
		delimiter = args[1].String(row)
		if delimiter != "" {
			fields += strings.Count(s, delimiter)
		}
	}
	const header, bytesPerField = 9, 5
	size := header + len(s) + fields*bytesPerField
	if err := function.CheckLength(size); err != nil {
		return err
	}
	p.array = memory.Grow(p.array, size)
	hasNull := len(args) > 2 && !args[2].IsNull(row)
	array := types.AppendDimensions(p.array, []types.Dimension{{Length: int32(fields), Lower: 1}})
	for ; fields > 0; fields-- {
		field := s
		if fields > 1 {
			field = s[:fieldLength(s, delimiter)]
			s = s[len(field)+len(delimiter):]
		}
		if hasNull && field == args[2].String(row) {
			array = types.AppendElement(array, text, types.Null)
		} else {
			array = types.AppendBytesElement(array, field)
		}
	}
	p.array = array
	return nil
}

// fieldLength finds a delimiter that s is known to have. An empty one follows every character.
func fieldLength(s, delimiter string) int {
	if delimiter == "" {
		_, size := utf8.DecodeRuneInString(s)
		return size
	}
	return strings.Index(s, delimiter)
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
