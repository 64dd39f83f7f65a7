package cast

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for _, from := range []types.Kind{types.KindBit, types.KindVarbit} {
		for _, to := range []types.Kind{types.KindBit, types.KindVarbit} {
			direct[[2]types.Kind{from, to}] = conversion{context: Implicit, kernel: fitBits}
		}
	}
	declareBitCasts[int32](types.Int4)
	declareBitCasts[int64](types.Int8)
}

// fitBits applies a modifier. A lenient cast cuts, and for a bit pads, on the right.
func fitBits(from, to types.Type, lenient bool) function.Kernel {
	if !to.Mod.Set {
		return relabel(from, to, lenient)
	}
	return function.Try1(func(bits string) (string, error) {
		if size := int(to.Mod.Size); lenient && len(bits) > size {
			bits = bits[:size]
		} else if lenient && to.Kind == types.KindBit {
			if err := memory.ClaimHeap(2 * size); err != nil {
				return "", err
			}
			bits += strings.Repeat("0", size-len(bits))
		}
		return bits, codec.CheckBitLength(len(bits), to)
	})
}

func declareBitCasts[T int32 | int64](integer types.Type) {
	direct[[2]types.Kind{integer.Kind, types.KindBit}] = conversion{context: Explicit, kernel: func(_, to types.Type, _ bool) function.Kernel {
		return function.EachRow(func(_ *struct{}, call *function.Call, row int) error {
			n, bits := vector.Values[T](call.Args[0])[row], call.Out.ExtendString(int(max(to.Mod.Size, 1)))
			for i := range bits {
				bits[i] = '0' + byte(n>>(len(bits)-1-i)&1)
			}
			return nil
		})
	}}
	declare(types.Bit, integer, Explicit, function.Try1(func(bits string) (n T, _ error) {
		if len(bits) > 8*int(integer.Kind.Info().Size) {
			return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", integer)
		}
		for i := range len(bits) {
			n = n<<1 | T(bits[i]&1)
		}
		return n, nil
	}))
}
