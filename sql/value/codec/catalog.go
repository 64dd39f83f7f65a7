package codec

import (
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// noObject is the text of the OID 0 as a regclass or the like.
const noObject = "-"

func objectParser(env *function.Env, t types.Type) *Parser {
	return fixedParser(func(text string) (int64, error) {
		switch {
		case text == noObject:
			return 0, nil
		case text != "" && skip(text, 0, decimal) == len(text):
			return parseOID(text)
		case env.Objects == nil:
			return 0, sqlerr.Unsupported("looking up a %s by name here", t)
		}
		oid, err := env.Objects.Find(t.Kind, text)
		return int64(oid), err
	})
}

func objectPrinter(env *function.Env, t types.Type) *Printer {
	return fixedPrinter(func(dst []byte, oid int64) []byte {
		switch {
		case oid == 0:
			return append(dst, noObject...)
		case env.Objects == nil:
			return strconv.AppendInt(dst, oid, 10)
		}
		return append(dst, env.Objects.Name(t.Kind, uint32(oid))...)
	})
}

// vectorParser reads an int2vector or an oidvector: numbers between spaces, counted from 0.
func vectorParser(env *function.Env, t types.Type) *Parser {
	parser, elements := NewParser(env, t.Element()), vector.NewBuilder(t.Element(), nil)
	return bytesParser(func(dst []byte, text string) ([]byte, error) {
		elements.Reset()
		count, err := parser.ParseColumn(strings.Fields(text), nil, elements)
		if err != nil {
			return dst, err
		}
		return appendArray(dst, []types.Dimension{{Length: int32(count)}}, elements.Vector()), nil
	})
}

func vectorPrinter(t types.Type) *Printer {
	return bytesPrinter(func(dst []byte, encoded string) []byte {
		for i, element := range types.DecodeArray(encoded, t.Element()).Elements {
			dst = strconv.AppendInt(appendIf(dst, i > 0, " "), element.Int, 10)
		}
		return dst
	})
}
