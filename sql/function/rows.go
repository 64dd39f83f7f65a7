package function

import (
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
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
	return err
}

func (l *listed) Next(out []*vector.Builder, limit int) (int, error) {
	rows := min(limit, len(l.values)/len(out))
	for i, value := range l.values[:rows*len(out)] {
		out[i%len(out)].AppendValue(value)
	}
	l.values = l.values[rows*len(out):]
	return rows, nil
}

// DeclareSet registers an immutable set that has no rows for null, and returns it for adjustment.
func DeclareSet(name string, result types.Type, generator func() Generator, args ...types.Type) *Set {
	return Sets.Register(&Set{Signature: Signature{Name: name, Args: args, Result: result}, New: generator})
}
