package aggregate

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for _, t := range []types.Type{types.Text, types.Bytea} {
		function.Aggregates.Register(&function.Aggregate{
			Signature:      function.Signature{Name: "string_agg", Args: []types.Type{t, t}, Result: t},
			OrderSensitive: true,
			New: func(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
				return &withoutNulls{Accumulator: &joiner{buffers{account: account}}, checked: 1}
			},
		})
	}
}

// joiner is string_agg. Each value but the first is preceded by its own row's delimiter.
type joiner struct{ buffers }

func (j *joiner) Add(groups []int32, args []*vector.Vector) error {
	for row, g := range groups {
		value, delimiter := args[0].String(row), ""
		if j.started(int(g)) && !args[1].IsNull(row) {
			delimiter = args[1].String(row)
		}
		room, err := j.extend(int(g), len(delimiter)+len(value))
		if err != nil {
			return err
		}
		copy(room[copy(room, delimiter):], value)
	}
	return nil
}
