package codec

import (
	"bytes"
	"encoding/binary"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// valuePrinter prints single values whose types vary, as a record's fields do.
type valuePrinter struct {
	env        *function.Env
	newPrinter func(*function.Env, types.Type) *Printer
	byType     map[types.Type]typedPrinter
}

type typedPrinter struct {
	*Printer
	value *vector.Builder
}

// load returns the printer for a field, and its value as a vector of one row.
func (p *valuePrinter) load(f types.Field) (*Printer, *vector.Vector) {
	typed, ok := p.byType[f.Type]
	if !ok {
		typed = typedPrinter{p.newPrinter(p.env, f.Type), vector.NewBuilder(f.Type, nil)}
		p.byType[f.Type] = typed
	}
	typed.value.Reset()
	typed.value.AppendValue(f.Value)
	return typed.Printer, typed.value.Vector()
}

func recordPrinter(env *function.Env, t types.Type) *Printer {
	fields := valuePrinter{env, NewPrinter, map[types.Type]typedPrinter{}}
	var text []byte
	return bytesPrinter(func(dst []byte, encoded string) []byte {
		dst = append(dst, '(')
		for i, f := range t.Fields(encoded) {
			dst = appendIf(dst, i > 0, ",")
			if !f.Value.Null {
				printer, value := fields.load(f)
				text = printer.Append(text[:0], value, 0)
				dst = appendField(dst, text, "(),")
			}
		}
		return append(dst, ')')
	})
}

// appendField appends a field of a record or a bound of a range, in quotes if it has any of the punctuation.
func appendField(dst, text []byte, punctuation string) []byte {
	dst = roomToQuote(dst, text)
	if len(text) > 0 && !bytes.ContainsAny(text, punctuation+`"\`+spaces) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		dst = append(dst, c)
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// roomToQuote grows dst for a long text. Each level of nesting doubles its quotes and backslashes.
func roomToQuote(dst, text []byte) []byte {
	if len(text) <= function.LongValue {
		return dst
	}
	return memory.Grow(dst, len(text)+bytes.Count(text, []byte(`"`))+bytes.Count(text, []byte(`\`))+len(`""`))
}

func binaryRecordPrinter(env *function.Env, t types.Type) *Printer {
	fields := valuePrinter{env, NewBinaryPrinter, map[types.Type]typedPrinter{}}
	return bytesPrinter(func(dst []byte, encoded string) []byte {
		start := len(dst)
		dst = appendInt32(dst, 0)
		for i, f := range t.Fields(encoded) {
			if t.IsComposite() { // clients expect a domain's own OID
				f.Type = t.Defined.Attributes[i].Type
			}
			printer, value := fields.load(f)
			dst = printer.appendSized(appendInt32(dst, int32(f.Type.OID())), value, 0)
			binary.BigEndian.PutUint32(dst[start:], uint32(i+1))
		}
		return dst
	})
}
