package codec

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var errAnonymousInput = sqlerr.New(sqlerr.FeatureNotSupported, "input of anonymous composite types is not implemented")

// fieldParser reads the values of one attribute. It makes its parser when it first has one, since types may nest widely.
type fieldParser struct {
	*types.Attribute
	newParser func(types.Type) *Parser
	parser    *Parser
	value     *vector.Builder
}

func fieldParsers(t types.Type, newParser func(types.Type) *Parser) []fieldParser {
	fields := make([]fieldParser, len(t.Defined.Attributes))
	for i := range fields {
		fields[i] = fieldParser{Attribute: &t.Defined.Attributes[i], newParser: newParser}
	}
	return fields
}

func (f *fieldParser) append(dst []byte, input string, null bool) ([]byte, error) {
	if null {
		return types.AppendAttribute(dst, f.Attribute, types.Null), nil
	}
	if f.parser == nil {
		f.parser, f.value = f.newParser(f.Type.Plain()), vector.NewBuilder(f.Type.Plain(), nil)
	}
	f.value.Reset()
	if err := f.parser.Parse(input, f.value); err != nil {
		return dst, err
	}
	return types.AppendAttribute(dst, f.Attribute, f.value.Vector().Peek(0)), nil
}

func recordParser(env *function.Env, t types.Type) *Parser {
	if !t.IsComposite() {
		return failingParser(errAnonymousInput)
	}
	fields := fieldParsers(t, func(t types.Type) *Parser { return NewParser(env, t) })
	var unquoted []byte
	return bytesParser(func(dst []byte, text string) (_ []byte, err error) {
		malformed := func(detail string) error {
			return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed record literal: "%s"`, text).WithDetail("%s", detail)
		}
		rest, found := strings.CutPrefix(strings.TrimLeft(text, spaces), "(")
		if !found {
			return dst, malformed("Missing left parenthesis.")
		}
		for i := range fields {
			if i > 0 {
				rest, found = strings.CutPrefix(rest, ",")
			}
			if !found {
				return dst, malformed("Too few columns.")
			}
			before := len(rest)
			unquoted, rest = cutRecordField(unquoted[:0], rest)
			if rest == "" {
				return dst, malformed("Unexpected end of input.")
			}
			dst, err = fields[i].append(dst, string(unquoted), len(rest) == before)
			if err != nil {
				return dst, err
			}
		}
		rest, found = strings.CutPrefix(rest, ")")
		switch {
		case !found:
			return dst, malformed("Too many columns.")
		case strings.TrimLeft(rest, spaces) != "":
			return dst, malformed("Junk after right parenthesis.")
		}
		return dst, nil
	})
}

// cutRecordField appends a field without its quotes. The rest starts with what ends the field, and is empty if nothing does.
func cutRecordField(dst []byte, text string) (_ []byte, rest string) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !quoted && (c == ',' || c == ')'):
			return dst, text[i:]
		case i+1 < len(text) && (c == '\\' || quoted && c == '"' && text[i+1] == '"'):
			i++
			dst = append(dst, text[i])
		case c == '"':
			quoted = !quoted
		default:
			dst = append(dst, c)
		}
	}
	return dst, ""
}

func binaryRecordParser(env *function.Env, t types.Type) *Parser {
	if !t.IsComposite() {
		return failingParser(errAnonymousInput)
	}
	fields := fieldParsers(t, func(t types.Type) *Parser { return NewBinaryParser(env, t) })
	return bytesParser(func(dst []byte, data string) (_ []byte, err error) {
		w := &wire{rest: data}
		if count := int(w.int32()); !w.short && count != len(fields) {
			return dst, sqlerr.New(sqlerr.DatatypeMismatch, "wrong number of columns: %d, expected %d", count, len(fields))
		}
		for i := range fields {
			oid, size := uint32(w.uint(4)), int(w.int32())
			var value string
			if size != -1 {
				value = w.take(size)
			}
			if w.short {
				return dst, errShortBinary
			} else if expected := fields[i].Type; isOtherType(oid, expected) {
				return dst, sqlerr.New(sqlerr.DatatypeMismatch, "binary data has type %d instead of expected %d (%s) in record column %d", oid, expected.OID(), expected.Base(), i+1)
			}
			if dst, err = fields[i].append(dst, value, size == -1); err != nil {
				return dst, err
			}
		}
		return dst, w.finish()
	})
}

// isOtherType reports whether binary data is surely not of t. The OID of a user's type may be another database's, and says nothing.
func isOtherType(oid uint32, t types.Type) bool {
	return oid != t.OID() && oid < types.FirstUserOID && t.OID() < types.FirstUserOID
}
