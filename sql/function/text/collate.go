package text

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/collation"
	"github.com/shoaldb/shoal/sql/value/types"
)

// No character has a key of more than about this many bytes for each of its own.
const keyBytesPerByte = 32

// The binder calls these where a collation has an order of its own. All but the first take strings or arrays of them.
func init() {
	element := types.AnyElement
	for _, f := range []*function.Scalar{
		// collate is a COLLATE clause that changes the order, and so makes another expression of its argument.
		function.Declare("collate", element, function.Stateless(func(call *function.Call) error {
			call.Out.AppendVector(call.Args[0])
			return nil
		}), element, text),
		// sort_key takes a constant locale, and gives a bytea for each string.
		function.Declare("sort_key", element, keying(false), types.Any, text),
		// reversible_sort_key sorts alike, and from_sort_key gives its argument back, so min and max need know no collation.
		// Only the binder reads the name of the collation that follows the key.
		function.Declare("reversible_sort_key", element, keying(true), types.Any, text),
		function.Declare("from_sort_key", element, func() function.Body {
			return eachString(func(dst []byte, key string) []byte { return append(dst, key[strings.LastIndexByte(key, 0)+1:]...) })
		}, types.Any, text),
	} {
		f.Fails(function.NeverFails).Takes(keyBytesPerByte).Internal = true
	}
}

func keying(reversible bool) function.Kernel {
	return func() function.Body {
		var keyer *collation.Keyer
		var kind types.Kind
		body := eachString(func(dst []byte, s string) []byte {
			switch kind {
			case types.KindChar:
				dst = keyer.AppendKey(dst, strings.TrimRight(s, " "))
			case types.KindCIText:
				dst = keyer.AppendKey(dst, strings.ToLower(s))
			default: // its key ends with a zero and itself
				return keyer.AppendKey(dst, s)
			}
			if reversible {
				dst = append(append(dst, 0), s...)
			}
			return dst
		})
		return func(call *function.Call) error {
			if keyer == nil && call.Len > 0 {
				keyer, kind = collation.NewKeyer(strings.Clone(call.Args[1].String(0))), call.Args[0].Type.Kind
			}
			return body(call)
		}
	}
}

// eachString maps the first argument, or if that is an array, its elements.
func eachString(appendMapped func(dst []byte, s string) []byte) function.Body {
	var mapped []byte
	return func(call *function.Call) error {
		v := call.Args[0]
		for row := range call.Len {
			s := v.String(row)
			if err := call.Env.Poll(); err != nil {
				return err
			}
			if !v.Type.Array {
				mapped = appendMapped(mapped[:0], s)
				call.Out.AppendBytes(mapped)
				continue
			}
			array := types.DecodeArray(s, text)
			for i, element := range array.Elements {
				mapped = appendMapped(mapped[:0], element.Bytes)
				array.Elements[i].Bytes = string(mapped)
			}
			call.Out.AppendValue(array.Value(text))
		}
		return nil
	}
}
