package aggregate

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"unsafe"
)

// Collector describes an aggregate that strings together some bytes for each row, as array_agg does.
type Collector struct {
	// Row appends what one row contributes, which may be nothing. Its arguments may be null.
	Row func(dst []byte, args []*vector.Vector, row int) ([]byte, error)
	// Finish appends the result of a group that has had rows. What was collected is borrowed.
	Finish func(dst []byte, collected string) ([]byte, error)
}

// DeclareCollector registers such an aggregate. It is null for no rows.
func DeclareCollector(name string, result types.Type, build func(env *function.Env, args []types.Type) Collector, args ...types.Type) *function.Aggregate {
	return function.Aggregates.Register(&function.Aggregate{
		Signature:      function.Signature{Name: name, Args: args, Result: result},
		OrderSensitive: true,
		New: func(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
			return &collection{buffers: buffers{account: account}, Collector: build(env, args)}
		},
	})
}

type collection struct {
	buffers
	Collector
	scratch []byte
}

func (c *collection) Add(groups []int32, args []*vector.Vector) (err error) {
	for row, g := range groups {
		if c.scratch, err = c.Row(c.scratch[:0], args, row); err != nil {
			return err
		}
		room, err := c.extend(int(g), len(c.scratch))
		if err != nil {
			return err
		}
		copy(room, c.scratch)
	}
	return nil
}

func (c *collection) Emit(from, to int, out *vector.Builder) (err error) {
	for g := from; g < to; g++ {
		if !c.started(g) {
			out.AppendNull()
			continue
		}
		collected := c.bytes(g)
		if c.scratch, err = c.Finish(c.scratch[:0], unsafe.String(unsafe.SliceData(collected), len(collected))); err != nil {
			return err
		}
		out.AppendBytes(c.scratch)
	}
	return nil
}
