package cast

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	kinds := []types.Kind{types.KindText, types.KindVarchar, types.KindChar, types.KindName}
	for _, to := range kinds {
		for _, from := range append(kinds, types.KindUnknown) {
			in := Implicit
			if from == types.KindName && (to == types.KindVarchar || to == types.KindChar) {
				in = Assignment
			}
			direct[[2]types.Kind{from, to}] = conversion{context: in, kernel: restring}
		}
		if to != types.KindName {
			direct[[2]types.Kind{types.KindBool, to}] = conversion{context: Assignment, kernel: spellBool}
		}
	}
	for _, from := range kinds[:3] {
		direct[[2]types.Kind{from, types.KindByte}] = conversion{context: Assignment, kernel: parse}
		direct[[2]types.Kind{types.KindXML, from}] = conversion{context: Assignment, kernel: restring}
	}
	for _, to := range kinds[:2] {
		direct[[2]types.Kind{types.KindCIText, to}] = conversion{context: Implicit, kernel: restring}
	}
	for _, from := range kinds {
		direct[[2]types.Kind{from, types.KindCIText}] = conversion{context: Assignment, kernel: restring}
	}
	direct[[2]types.Kind{types.KindBool, types.KindCIText}] = conversion{context: Assignment, kernel: spellBool}
	direct[[2]types.Kind{types.KindByte, types.KindText}] = conversion{context: Implicit, kernel: format}
	declare(types.Byte, types.Int4, Explicit, function.Pure1(func(s string) int32 { return int32(int8((s + "\x00")[0])) }))
	declare(types.Int4, types.Byte, Explicit, function.Try1(func(n int32) (string, error) {
		if n != int32(int8(n)) {
			return "", sqlerr.New(sqlerr.NumericValueOutOfRange, `"char" out of range`)
		}
		return strings.Trim(string([]byte{byte(n)}), "\x00"), nil
	}))
}

func textVolatility(t types.Type) function.Volatility {
	if category := t.Element().Category(); category == types.CategoryDatetime || category == types.CategoryTimespan || t.NamesObject() || t.Kind == types.KindRecord {
		return function.Stable
	} else if category == types.CategoryRange {
		return textVolatility(t.Subtype())
	}
	return function.Immutable
}

func restring(from, to types.Type, lenient bool) function.Kernel {
	trim := from.Kind == types.KindChar && to.Kind != types.KindChar
	if !trim && !to.Mod.Set && to.Kind != types.KindName {
		return relabel(from, to, lenient)
	}
	return function.Stateless(func(call *function.Call) error {
		for row := range call.Len {
			text := call.Args[0].String(row)
			if trim {
				text = strings.TrimRight(text, " ")
			}
			if err := codec.AppendFitted(call.Out, text, to, lenient); err != nil {
				return err
			}
		}
		return nil
	})
}

func spellBool(_, to types.Type, lenient bool) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		for _, b := range vector.Values[bool](call.Args[0]) {
			if err := codec.AppendFitted(call.Out, strconv.FormatBool(b), to, lenient); err != nil {
				return err
			}
		}
		return nil
	})
}

// format converts anything to a string through its text format.
func format(from, to types.Type, lenient bool) function.Kernel {
	return func() function.Body {
		var text []byte
		return func(call *function.Call) error {
			printer := codec.NewPrinter(call.Env, from)
			for row := range call.Len {
				text = printer.Append(text[:0], call.Args[0], row)
				if err := codec.AppendFitted(call.Out, unsafe.String(unsafe.SliceData(text), len(text)), to, lenient); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// parse converts a string to anything through its text format.
func parse(from, to types.Type, lenient bool) function.Kernel {
	if to.Array && to.Mod.Set && lenient {
		return chain(parse(from, to.Base(), lenient), to.Base(), elementWise(to.Base(), to, lenient))
	}
	if to.Category() == types.CategoryBitString && to.Mod.Set {
		return chain(parse(from, to.Base(), lenient), to.Base(), fitBits(to.Base(), to, lenient))
	}
	if to.Is(types.KindInterval) && to.Mod.Set { // only in a literal do the fields say what a bare number counts
		return chain(parse(from, to.Base(), lenient), to.Base(), Kernel(to.Base(), to, lenient))
	}
	return func() function.Body {
		var texts []string
		return func(call *function.Call) error {
			texts = vector.Sized(texts, call.Len)
			defer clear(texts)
			for row := range texts {
				texts[row] = call.Args[0].String(row)
			}
			_, err := codec.NewParser(call.Env, to).ParseColumn(texts, nil, call.Out)
			return err
		}
	}
}

// chain feeds the results of first, which have the type between, to second.
func chain(first function.Kernel, between types.Type, second function.Kernel) function.Kernel {
	return func() function.Body {
		start, finish, middle := first(), second(), vector.NewBuilder(between, nil)
		return func(call *function.Call) error {
			middle.Reset()
			if err := start(&function.Call{Env: call.Env, Len: call.Len, Args: call.Args, Out: middle}); err != nil {
				return err
			}
			return finish(&function.Call{Env: call.Env, Len: call.Len, Args: []*vector.Vector{middle.Vector()}, Out: call.Out})
		}
	}
}
