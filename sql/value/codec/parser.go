// Package codec reads and writes values in PostgreSQL's text and binary formats.
//
// A Parser or Printer serves one type in one format, under the settings that its
// Env had when it was made. Each keeps scratch space, so it is not safe for
// concurrent use; making one is cheap. Neither keeps its input, and the common
// spellings of the common types allocate nothing.
//
// Text given to a text Parser must already have passed CheckEncoding, which is
// much faster on a whole buffer than on each field. Binary parsers check for themselves.
package codec

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Parser reads values of one type and applies its modifier, as an assignment does.
type Parser struct {
	one    func(text string, out *vector.Builder) error
	column func(texts []string, nulls []bool, out *vector.Builder) (int, error) // optional
}

// NewParser returns a parser of t's text format.
func NewParser(env *function.Env, t types.Type) *Parser {
	switch {
	case t.Mod.Vector:
		return vectorParser(env, t)
	case t.Array:
		return arrayParser(env, t)
	case t.NamesObject():
		return objectParser(env, t)
	case formats[t.Kind].parser != nil:
		return formats[t.Kind].parser(env, t)
	}
	switch t.Kind {
	case types.KindBool:
		return fixedParser(parseBool)
	case types.KindInt2:
		return fixedParser(parseInt2)
	case types.KindInt4:
		return fixedParser(parseInt4)
	case types.KindInt8:
		return fixedParser(parseInt8)
	case types.KindOID, types.KindXID, types.KindCID:
		return fixedParser(parseOID)
	case types.KindFloat4, types.KindFloat8:
		return fixedParser(func(text string) (float64, error) { return parseFloat(text, t) })
	case types.KindNumeric:
		return numericParser(env, t)
	case types.KindText, types.KindVarchar, types.KindChar, types.KindName, types.KindUnknown, types.KindACLItem, types.KindNodeTree,
		types.KindRefcursor, types.KindCIText:
		return stringParser(t)
	case types.KindBytea:
		return bytesParser(appendParsedBytea)
	case types.KindDate:
		return fixedParser(newDatetimeReader(env, t).date)
	case types.KindTime:
		return fixedParser(newDatetimeReader(env, t).time)
	case types.KindTimeTZ:
		return fixedParser(newDatetimeReader(env, t).timeTZ)
	case types.KindTimestamp, types.KindTimestampTZ:
		return fixedParser(newDatetimeReader(env, t).timestamp)
	case types.KindInterval:
		return intervalParser(env, t)
	case types.KindUUID:
		return bytesParser(appendParsedUUID)
	case types.KindByte:
		return bytesParser(appendParsedByte)
	case types.KindJSON:
		return bytesParser(appendParsedJSON)
	case types.KindJSONB:
		return bytesParser(func(dst []byte, text string) ([]byte, error) { return AppendJSONBUntil(env.Context, dst, text) })
	case types.KindJSONPath:
		return bytesParser(appendParsedJSONPath)
	case types.KindRecord:
		return recordParser(env, t)
	case types.KindEnum:
		return enumParser(env, t)
	case types.KindVoid:
		return bytesParser(func(dst []byte, _ string) ([]byte, error) { return dst, nil })
	}
	return failingParser(sqlerr.Unsupported("input of type %s", t))
}

// Parse appends one value to out, which has the parser's type. After an error out is unchanged.
func (p *Parser) Parse(text string, out *vector.Builder) error { return p.one(text, out) }

// ParseColumn appends a value for each of texts, or a null where nulls, unless it is
// nil, says so. An error comes with the index of the first bad text, and out must then be reset.
func (p *Parser) ParseColumn(texts []string, nulls []bool, out *vector.Builder) (int, error) {
	if p.column != nil {
		return p.column(texts, nulls, out)
	}
	return p.rowByRow(texts, nulls, out)
}

func (p *Parser) rowByRow(texts []string, nulls []bool, out *vector.Builder) (int, error) {
	for i, text := range texts {
		if nulls != nil && nulls[i] {
			out.AppendNull()
		} else if err := p.one(text, out); err != nil {
			return i, err
		}
	}
	return len(texts), nil
}

// ParseValue reads one value of t from its text format.
func ParseValue(env *function.Env, t types.Type, text string) (types.Value, error) {
	return parseOne(env, NewParser(env, t), t, text)
}

// ParseBinaryValue reads one value of t from its binary format.
func ParseBinaryValue(env *function.Env, t types.Type, data string) (types.Value, error) {
	return parseOne(env, NewBinaryParser(env, t), t, data)
}

// parseOne does for a long literal or parameter what a function.Guard does for a cast. It may be beneath one, and so reserves nothing.
func parseOne(env *function.Env, p *Parser, t types.Type, text string) (types.Value, error) {
	if len(text) <= function.LongValue {
		return p.value(text, vector.NewBuilder(t, nil))
	} else if err := memory.ClaimHeap(function.ParsedSize(t, text)); err != nil {
		return types.Null, err
	}
	var value types.Value
	text = strings.Clone(text)
	err := memory.RunDetached(env.Context, 0, func() (err error) {
		value, err = p.value(text, vector.NewBuilder(t, nil))
		return err
	})
	if err != nil {
		return types.Null, err
	}
	return value, nil
}

func (p *Parser) value(text string, scratch *vector.Builder) (types.Value, error) {
	scratch.Reset()
	if err := p.one(text, scratch); err != nil {
		return types.Value{}, err
	}
	return scratch.Vector().Value(0), nil
}

func fixedParser[T vector.Fixed](parse func(string) (T, error)) *Parser {
	return &Parser{
		one: func(text string, out *vector.Builder) error {
			value, err := parse(text)
			if err == nil {
				vector.Append(out, value)
			}
			return err
		},
		column: func(texts []string, nulls []bool, out *vector.Builder) (int, error) {
			values := vector.Extend[T](out, len(texts))[:len(texts)]
			for i, text := range texts {
				var err error
				if nulls != nil && nulls[i] {
					values[i] = *new(T)
				} else if values[i], err = parse(text); err != nil {
					return i, err
				}
			}
			markNulls(out, nulls, len(texts))
			return len(texts), nil
		},
	}
}

// markNulls marks the last n rows of out, and leaves it without marks if it needs none.
func markNulls(out *vector.Builder, nulls []bool, n int) {
	if nulls != nil && slices.Contains(nulls[:n], true) {
		copy(out.Nulls()[out.Len()-n:], nulls)
	}
}

func bytesParser(parse func(dst []byte, text string) ([]byte, error)) *Parser {
	var scratch []byte
	return &Parser{one: func(text string, out *vector.Builder) (err error) {
		scratch, err = parse(scratch[:0], text)
		if err == nil {
			out.AppendBytes(scratch)
		}
		return err
	}}
}

func failingParser(err error) *Parser {
	return &Parser{one: func(string, *vector.Builder) error { return err }}
}

func invalidSyntax(t types.Type, text string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, t.Base(), text)
}

const spaces = " \t\n\r\v\f"

func isSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }
