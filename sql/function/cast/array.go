package cast

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// elementWise converts each array's non-null elements as one batch.
func elementWise(from, to types.Type, lenient bool) function.Kernel {
	if from.Kind == to.Kind && from.Defined == to.Defined && !to.Mod.Set {
		return relabel(from, to, lenient)
	}
	from, to = from.Element(), to.Element()
	return func() function.Body {
		convert := Kernel(from, to, lenient)()
		in, out := vector.NewBuilder(from, nil), vector.NewBuilder(to, nil)
		var array types.Array
		var present []*types.Value
		var encoded []byte
		return func(call *function.Call) error {
			for row := range call.Len {
				array.Decode(call.Args[0].String(row), from)
				in.Reset()
				out.Reset()
				present = present[:0]
				for i, value := range array.Elements {
					if !value.Null {
						in.AppendValue(value)
						present = append(present, &array.Elements[i])
					}
				}
				if len(present) > 0 {
					if err := convert(&function.Call{Env: call.Env, Len: in.Len(), Args: []*vector.Vector{in.Vector()}, Out: out}); err != nil {
						return err
					}
				}
				for i, element := range present {
					*element = out.Vector().Peek(i)
				}
				encoded = array.AppendEncoded(encoded[:0], to)
				call.Out.AppendBytes(encoded)
			}
			return nil
		}
	}
}
