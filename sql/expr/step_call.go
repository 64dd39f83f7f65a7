package expr

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// callStep runs a function or a cast, and keeps nulls away from a body that does not take them.
type callStep struct {
	args         []step
	body         function.Body
	call         function.Call
	calledOnNull bool
	// speculative runs the body over the slots of nulls too, until that once fails.
	speculative bool

	values  []*vector.Vector
	bare    []vector.Vector
	nulls   nullUnion
	present []int32
	places  []int32
	packed  vector.BatchPicker
	spread  vector.Picker
}

func newCallStep(c compiler, e *Expr) *callStep {
	s := &callStep{args: c.compileAll(e.Args), speculative: true, values: make([]*vector.Vector, len(e.Args))}
	s.call = function.Call{Env: c.env, Out: vector.NewBuilder(e.Type, nil)}
	s.body = e.NewBody()
	if e.Op == OpCall {
		s.calledOnNull, s.speculative = e.Func.CalledOnNull, e.Func.Volatility != function.Volatile
	}
	// A string's size may depend on an argument, which in a null's slot could be anything.
	s.speculative = s.speculative && (e.Type.Layout() != types.LayoutBytes || e.Type.Is(types.KindNumeric))
	return s
}

func (s *callStep) eval(in scope) (*vector.Vector, error) {
	if err := evalAll(s.args, in, s.values); err != nil {
		return nil, err
	}
	nulls := s.nulls.of(s.values...)
	if nulls == nil || s.calledOnNull {
		return s.run(s.values, in.len())
	}
	args := s.withoutNullMarks()
	if s.speculative && !slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.Layout == types.LayoutBytes }) {
		if result, err := s.run(args, len(nulls)); err == nil && result.Nulls == nil {
			result.Nulls = nulls
			return result, nil
		}
		s.speculative = false
	}
	return s.runPacked(args, nulls)
}

func (s *callStep) run(args []*vector.Vector, n int) (*vector.Vector, error) {
	s.call.Args, s.call.Len = args, n
	s.call.Out.Reset()
	if n > 0 {
		if err := s.body(&s.call); err != nil {
			return nil, err
		}
	}
	return s.call.Out.Vector(), nil
}

func (s *callStep) withoutNullMarks() []*vector.Vector {
	s.bare = vector.Sized(s.bare, len(s.values))
	for i, value := range s.values {
		s.bare[i] = *value
		s.bare[i].Nulls, s.values[i] = nil, &s.bare[i]
	}
	return s.values
}

// runPacked runs the body on the rows without nulls, and spreads its results back among the others.
func (s *callStep) runPacked(args []*vector.Vector, nulls []bool) (*vector.Vector, error) {
	s.present = vector.FalseRows(nulls, s.present)
	if _, err := s.run(s.packed.Pick(args, s.present).Columns, len(s.present)); err != nil {
		return nil, err
	}
	s.call.Out.AppendNull()
	s.places = vector.Sized(s.places, len(nulls))
	for i := range s.places {
		s.places[i] = int32(len(s.present))
	}
	for place, row := range s.present {
		s.places[row] = int32(place)
	}
	return s.spread.Pick(s.call.Out.Vector(), s.places), nil
}

// nullUnion finds the rows that are null in any of several vectors.
type nullUnion struct{ marks []bool }

func (u *nullUnion) of(vectors ...*vector.Vector) (nulls []bool) {
	for _, v := range vectors {
		switch {
		case v.Nulls == nil:
		case nulls == nil:
			nulls = v.Nulls
		default:
			u.marks = append(u.marks[:0], nulls...)
			vector.OrMarks(u.marks, v.Nulls)
			nulls = u.marks
		}
	}
	return nulls
}
