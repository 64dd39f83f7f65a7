package aggregate

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	and := foldOf(func(a, b bool) (bool, error) { return a && b, nil })
	mergesItself(declare("bool_and", types.Bool, and, types.Bool))
	mergesItself(declare("every", types.Bool, and, types.Bool))
	mergesItself(declare("bool_or", types.Bool, foldOf(func(a, b bool) (bool, error) { return a || b, nil }), types.Bool))
	declareBitFolds[int32](types.Int2)
	declareBitFolds[int32](types.Int4)
	declareBitFolds[int64](types.Int8)
}

func declareBitFolds[T int32 | int64](t types.Type) {
	mergesItself(declare("bit_and", t, foldOf(func(a, b T) (T, error) { return a & b, nil }), t))
	mergesItself(declare("bit_or", t, foldOf(func(a, b T) (T, error) { return a | b, nil }), t))
	mergesItself(declare("bit_xor", t, foldOf(func(a, b T) (T, error) { return a ^ b, nil }), t))
}

// cells is all but Add of an accumulator whose state is its result, or null before any row.
type cells[T vector.Fixed] struct {
	account *memory.Account
	initial T
	values  []T
	seen    []bool
}

func (c *cells[T]) Resize(groups int) {
	before := len(c.values)
	c.values, c.seen = memory.Resize(c.account, c.values, groups), memory.ResizeZeroed(c.account, c.seen, groups)
	for g := before; g < groups; g++ {
		c.values[g] = c.initial
	}
}

func (c *cells[T]) see(groups []int32) {
	if seen := c.seen; len(seen) > maxLaneGroups || slices.Contains(seen, false) {
		for _, g := range groups {
			seen[g] = true
		}
	}
}

func (c *cells[T]) Emit(from, to int, out *vector.Builder) error {
	copy(vector.Extend[T](out, to-from), c.values[from:to])
	markUnseen(out, c.seen[from:to])
	return nil
}

// fold starts from a group's first value and combines the others into it.
type fold[T vector.Fixed] struct {
	cells[T]
	combine func(a, b T) (T, error)
}

func foldOf[T vector.Fixed](combine func(a, b T) (T, error)) constructor {
	return func(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
		return &fold[T]{cells[T]{account: account}, combine}
	}
}

func (f *fold[T]) Add(groups []int32, args []*vector.Vector) (err error) {
	values := vector.Values[T](args[0])
	for i, g := range groups {
		if !f.seen[g] {
			f.values[g], f.seen[g] = values[i], true
		} else if f.values[g], err = f.combine(f.values[g], values[i]); err != nil {
			return err
		}
	}
	return nil
}

// Combiner appends the combination of two values of LayoutBytes.
type Combiner = func(dst []byte, a, b string) ([]byte, error)

// DeclareFold registers an aggregate that combines its values of t, in any order and grouping.
func DeclareFold(name string, t types.Type, build func(actual types.Type) Combiner) {
	mergesItself(declare(name, t, func(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
		return &bytesFold{env: env, buffers: buffers{account: account}, combine: build(args[0])}
	}, t))
}

type bytesFold struct {
	buffers
	env     *function.Env
	combine Combiner
	scratch []byte
}

func (f *bytesFold) Add(groups []int32, args []*vector.Vector) (err error) {
	for row, group := range groups {
		g, value := int(group), args[0].String(row)
		if len(value)+len(f.bytes(g)) > function.LongValue {
			scratch := 3*len(value) + function.DecodedSize(args[0].Type, value)
			if err := cmp.Or(f.env.Poll(), memory.RequireHeap(scratch)); err != nil {
				return err
			}
		}
		if f.started(g) {
			f.scratch, err = f.combine(f.scratch[:0], string(f.bytes(g)), value)
		} else {
			f.scratch = append(f.scratch[:0], value...)
		}
		if err == nil {
			err = f.set(int(group), f.scratch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
