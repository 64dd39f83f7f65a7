// Package aggregate declares the aggregate functions, with PostgreSQL's result types and scales.
//
// States are dense arrays charged to the caller's account. Nearly every aggregate
// either merges its own results or is made of parts that do, so that a group can
// be aggregated on many workers and nodes. The parts that SQL has no name for are
// declared Internal.
package aggregate

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// constructor is the type of function.Aggregate.New.
type constructor = func(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator

// declare registers an aggregate that ignores a row with a null argument, and returns it for adjustment.
func declare(name string, result types.Type, build constructor, args ...types.Type) *function.Aggregate {
	return function.Aggregates.Register(&function.Aggregate{
		Signature:  function.Signature{Name: name, Args: args, Result: result},
		SkipsNulls: true,
		New: func(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
			return &withoutNulls{Accumulator: build(env, args, account), checked: len(args)}
		},
	})
}

// mergesItself marks an aggregate whose results over parts are as good as their rows.
func mergesItself(f *function.Aggregate) *function.Aggregate {
	f.Merge = f
	return f
}

func addsExactly(f *function.Aggregate) *function.Aggregate {
	f.ExactSum = true
	return mergesItself(f)
}

func mergedBy(merge, f *function.Aggregate) *function.Aggregate {
	f.Merge = merge
	return f
}

func internal(f *function.Aggregate) *function.Aggregate {
	f.Internal = true
	return f
}

// compose registers an aggregate that finish computes from the results of parts, which share its arguments.
func compose(name string, result types.Type, args []types.Type, finish function.Kernel, parts ...*function.Aggregate) *function.Aggregate {
	f := &function.Aggregate{Signature: function.Signature{Name: name, Args: args, Result: result}, Parts: parts}
	partTypes := make([]types.Type, len(parts))
	for i, part := range parts {
		partTypes[i] = part.Result
	}
	// Overloads may have parts of the same types, so the name carries the argument's.
	f.Finish = function.Declare("finish_"+name+"_"+args[0].Kind.Info().Name, result, finish, partTypes...).Fails(function.NeverFails)
	f.Finish.Internal = true
	return function.Aggregates.Register(f)
}

// withoutNulls keeps from an accumulator the rows in which one of the first checked arguments is null.
type withoutNulls struct {
	function.Accumulator
	checked int

	rows    []int32
	groups  [2][]int32
	pickers [2]vector.BatchPicker
}

func (w *withoutNulls) Add(groups []int32, args []*vector.Vector) error {
	return w.pass(groups, args, w.Accumulator.Add)
}

func (w *withoutNulls) pass(groups []int32, args []*vector.Vector, to func([]int32, []*vector.Vector) error) error {
	for i := range w.checked {
		if args[i].Nulls == nil {
			continue
		}
		w.rows = vector.FalseRows(args[i].Nulls[:len(groups)], w.rows)
		if len(w.rows) < len(groups) {
			w.groups[i] = vector.Sized(w.groups[i], len(w.rows))
			vector.Gather(w.groups[i], groups, w.rows)
			groups, args = w.groups[i], w.pickers[i].Pick(args, w.rows).Columns
		}
	}
	if len(groups) == 0 {
		return nil
	}
	return to(groups, args)
}

// markUnseen makes null the rows of out whose groups saw nothing.
func markUnseen[T comparable](out *vector.Builder, seen []T) {
	var never T
	var nulls []bool
	for i, mark := range seen {
		if mark == never {
			if nulls == nil {
				nulls = out.Nulls()
			}
			nulls[i] = true
		}
	}
}

// site is one place from which an aggregate runs a scalar function.
type site struct {
	body function.Body
	call function.Call
}

func newSite(kernel function.Kernel, result types.Type) *site {
	return &site{body: kernel(), call: function.Call{Out: vector.NewBuilder(result, nil)}}
}

// run returns a result that lasts until the next call. The arguments must have no nulls.
func (s *site) run(env *function.Env, args ...*vector.Vector) (*vector.Vector, error) {
	s.call.Env, s.call.Len, s.call.Args = env, args[0].Len, append(s.call.Args[:0], args...)
	s.call.Out.Reset()
	err := s.body(&s.call)
	return s.call.Out.Vector(), err
}
