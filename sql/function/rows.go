package function

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Listed makes the generators of a Set whose rows are few enough to list at once,
// because they come out of its arguments. The list holds one row after another.
func Listed(list func(env *Env, args []*vector.Vector, row int) ([]types.Value, error)) func() Generator {
	return func() Generator { return &listed{list: list} }
}

type listed struct {
	list   func(*Env, []*vector.Vector, int) ([]types.Value, error)
	values []types.Value
}

func (l *listed) Start(env *Env, args []*vector.Vector, row int) (err error) {
	l.values, err = l.list(env, args, row)
	return cmp.Or(err, env.Poll())
}

func (l *listed) Next(out []*vector.Builder, limit int) (int, error) {
	rows := min(limit, len(l.values)/len(out))
	for i, value := range l.values[:rows*len(out)] {
		out[i%len(out)].AppendValue(value)
	}
	l.values = l.values[rows*len(out):]
	return rows, nil
}

// Elements is all but Start of a Generator of the elements of an array. It decodes them as they are wanted.
type Elements struct {
	rest types.EncodedElements
}

// Open begins with an encoded array, which must last until it is exhausted.
func (e *Elements) Open(array string) {
	var dims [types.MaxDimensions]types.Dimension
	_, e.rest = types.CutDimensions(array, dims[:0])
}

// Next appends up to limit elements.
func (e *Elements) Next(out []*vector.Builder, limit int) (n int, _ error) {
	column := out[0]
	t := column.Type()
	asBytes := t.Layout() == types.LayoutBytes && !t.Is(types.KindNumeric)
	for ; n < limit && e.rest != ""; n++ {
		if !asBytes {
			column.AppendValue(e.rest.Next(t))
		} else if bytes, null := e.rest.NextBytes(); null {
			column.AppendNull()
		} else {
			column.AppendString(bytes)
		}
	}
	return n, nil
}

// DeclareSet registers an immutable set that has no rows for null, and returns it for adjustment.
func DeclareSet(name string, result types.Type, generator func() Generator, args ...types.Type) *Set {
	return Sets.Register(&Set{Signature: Signature{Name: name, Args: args, Result: result}, New: generator})
}
