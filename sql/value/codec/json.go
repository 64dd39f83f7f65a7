package codec

import (
	"cmp"
	"strconv"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// jsonbVersion precedes the text in the binary formats of jsonb and jsonpath.
const jsonbVersion = "\x01"

func appendParsedJSON(dst []byte, text string) ([]byte, error) {
	return append(dst, text...), jsontext.Validate(text)
}

func appendParsedJSONPath(dst []byte, text string) ([]byte, error) {
	path, err := jsonpath.Parse(text, ParseDecimal)
	if err != nil {
		return dst, err
	}
	return append(dst, path.String()...), nil
}

func appendJSONPath(dst []byte, held string) []byte {
	if !jsonpath.MayBeShownOtherwise(held) {
		return append(dst, held...)
	}
	path, err := jsonpath.Parse(held, ParseDecimal)
	if err != nil { // parentheses have made it longer than a path may be
		return append(dst, held...)
	}
	return append(dst, path.Shown()...)
}

// NewJSONPrinter returns a printer of t as to_json converts it. Unlike the others it takes nulls.
func NewJSONPrinter(env *function.Env, t types.Type) *Printer {
	value := jsonValuePrinter(env, t)
	return &Printer{func(dst []byte, v *vector.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return value.print(dst, v, row)
	}}
}

func jsonValuePrinter(env *function.Env, t types.Type) *Printer {
	switch {
	case t.Array:
		array, printer := newUnpacker(t), NewJSONPrinter(env, t.Element())
		return bytesPrinter(func(dst []byte, encoded string) []byte {
			elements := array.unpack(encoded)
			return appendNested(dst, array.Dims, "[,]", func(dst []byte, row int) []byte { return printer.Append(dst, elements, row) })
		})
	case t.Kind == types.KindRecord:
		return jsonRecordPrinter(env, t)
	case t.Kind == types.KindBool:
		return fixedPrinter(strconv.AppendBool)
	case t.Kind == types.KindJSON || t.Kind == types.KindJSONB:
		return &Printer{appendVerbatim}
	}
	iso := *env
	if t.Category() == types.CategoryDatetime {
		iso.Settings.DateStyle = xmlStyle
	}
	printer, numeric := NewPrinter(&iso, t), t.Category() == types.CategoryNumeric && !t.IsOID() && t != types.Money
	var text []byte
	return &Printer{func(dst []byte, v *vector.Vector, row int) []byte {
		text = printer.Append(text[:0], v, row)
		if numeric && isDigit(text[len(text)-1]) {
			return append(dst, text...)
		}
		return jsontext.AppendQuoted(dst, unsafe.String(unsafe.SliceData(text), len(text)))
	}}
}

func jsonRecordPrinter(env *function.Env, t types.Type) *Printer {
	fields := valuePrinter{env, NewJSONPrinter, map[types.Type]typedPrinter{}}
	return bytesPrinter(func(dst []byte, encoded string) []byte {
		dst = append(dst, '{')
		for i, f := range t.Fields(encoded) {
			printer, value := fields.load(f)
			dst = jsontext.AppendQuoted(appendIf(dst, i > 0, ","), cmp.Or(f.Name, "f"+strconv.Itoa(i+1)))
			dst = printer.Append(append(dst, ':'), value, 0)
		}
		return append(dst, '}')
	})
}
