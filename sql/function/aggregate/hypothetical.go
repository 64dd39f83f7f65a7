package aggregate

import (
	"bytes"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declareHypothetical("rank", types.Int8, func(p place) int64 { return p.before + 1 })
	declareHypothetical("dense_rank", types.Int8, func(p place) int64 { return p.distinctBefore + 1 })
	declareHypothetical("percent_rank", types.Float8, func(p place) float64 { return float64(p.before) / float64(max(p.rows, 1)) })
	declareHypothetical("cume_dist", types.Float8, func(p place) float64 { return float64(p.before+p.peers+1) / float64(p.rows+1) })
}

// place counts a group's rows by how they sort against the hypothetical one.
type place struct{ rows, before, distinctBefore, peers int64 }

func declareHypothetical[T int64 | float64](name string, result types.Type, measure func(place) T) {
	function.Aggregates.Register(&function.Aggregate{
		Signature:  function.Signature{Name: name, Args: []types.Type{types.Any}, Variadic: true, Result: result},
		DirectArgs: function.Hypothetical, OrderedSet: true, OrderSensitive: true,
		New: func(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
			return &placer[T]{lastKeys: buffers{account: account}, measure: measure}
		},
	})
}

type placer[T int64 | float64] struct {
	places   []place
	lastKeys buffers // of the last row that sorted before, since equal ones come together
	measure  func(place) T
}

func (p *placer[T]) Resize(groups int) {
	p.places = memory.ResizeZeroed(p.lastKeys.account, p.places, groups)
	p.lastKeys.Resize(groups)
}

func (p *placer[T]) Add(groups []int32, args []*vector.Vector) error {
	var imagined, actual []byte
	for row, g := range groups {
		imagined, actual = imagined[:0], actual[:0]
		for key := args; len(key) > 0; key = key[4:] {
			descending, nullsFirst := vector.Values[bool](key[2])[row], vector.Values[bool](key[3])[row]
			imagined = appendSortKey(imagined, key[0], row, descending, nullsFirst)
			actual = appendSortKey(actual, key[1], row, descending, nullsFirst)
		}
		at, order := &p.places[g], bytes.Compare(actual, imagined)
		at.rows, at.before, at.peers = at.rows+1, at.before+int64(vector.Bit(order < 0)), at.peers+int64(vector.Bit(order == 0))
		if order < 0 && !bytes.Equal(actual, p.lastKeys.bytes(int(g))) {
			at.distinctBefore++
			if err := p.lastKeys.set(int(g), actual); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendSortKey(dst []byte, v *vector.Vector, row int, descending, nullsFirst bool) []byte {
	dst = append(dst, byte(vector.Bit(v.IsNull(row) != nullsFirst)))
	if v.IsNull(row) {
		return dst
	}
	key := types.AppendKey(dst, v.Type, v.Peek(row))
	if descending {
		types.Invert(key[len(dst):])
	}
	return key
}

func (p *placer[T]) Emit(from, to int, out *vector.Builder) error {
	for _, at := range p.places[from:to] {
		vector.Append(out, p.measure(at))
	}
	return nil
}
