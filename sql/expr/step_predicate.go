package expr

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// verdicts is the reusable result of a predicate.
type verdicts struct {
	values []bool
	view   vector.Vector
}

func (v *verdicts) sized(n int) []bool {
	v.values = vector.Sized(v.values, n)
	return v.values
}

func (v *verdicts) result(nulls []bool) *vector.Vector {
	v.view = *vector.Of(types.Bool, v.values)
	v.view.Nulls = nulls
	return &v.view
}

type compareStep struct {
	verdicts
	args       []step
	relation   vector.Relation
	nullsEqual bool
	nulls      nullUnion
	// byKeys is nil for most types.
	byKeys *keyComparison
}

func newCompareStep(c compiler, e *Expr) *compareStep {
	s := &compareStep{args: c.compileAll(e.Args), relation: e.Relation, nullsEqual: e.Op == OpNotDistinct}
	if s.nullsEqual {
		s.relation = vector.Equal
	}
	s.byKeys = newKeyComparison(c.env, e, s.relation)
	return s
}

func (s *compareStep) eval(in scope) (*vector.Vector, error) {
	var args [2]*vector.Vector
	if err := evalAll(s.args, in, args[:]); err != nil {
		return nil, err
	}
	a, b, out := args[0], args[1], s.sized(in.len())
	nulls := s.nulls.of(a, b)
	if s.byKeys == nil {
		vector.Compare(s.relation, a, b, out)
	} else if err := s.byKeys.run(a, b, out); err != nil {
		return nil, err
	}
	if !s.nullsEqual {
		return s.result(nulls), nil
	}
	for i, null := range nulls {
		if null {
			out[i] = a.IsNull(i) == b.IsNull(i)
		}
	}
	return s.result(nil), nil
}

type isNullStep struct {
	verdicts
	arg step
}

func (s *isNullStep) eval(in scope) (*vector.Vector, error) {
	arg, err := s.arg.eval(in)
	if err != nil {
		return nil, err
	}
	out := s.sized(arg.Len)
	clear(out[copy(out, arg.Nulls):])
	return s.result(nil), nil
}

type notStep struct {
	verdicts
	arg step
}

func (s *notStep) eval(in scope) (*vector.Vector, error) {
	arg, err := s.arg.eval(in)
	if err != nil {
		return nil, err
	}
	out := s.sized(arg.Len)
	for i, value := range vector.Values[bool](arg) {
		out[i] = !value
	}
	return s.result(arg.Nulls), nil
}

// connectiveStep is AND or OR. A term sees only the rows that earlier ones left undecided.
type connectiveStep struct {
	verdicts
	terms    []step
	decisive bool // the value of a term that settles the row
	nulls    []bool
	open     []int32
	rows     []int32
}

func (s *connectiveStep) eval(in scope) (*vector.Vector, error) {
	n := in.len()
	out, anyNull := s.sized(n), false
	s.nulls = vector.Sized(s.nulls, n)
	clear(s.nulls)
	s.open = append(s.open[:0], vector.AllRows(n)...)
	for _, term := range s.terms {
		if len(s.open) == 0 {
			break
		}
		result, err := term.eval(in.narrowed(s.open, &s.rows))
		if err != nil {
			return nil, err
		}
		anyNull = anyNull || result.Nulls != nil
		s.settle(result)
	}
	for i := range out {
		out[i] = s.decisive
	}
	for _, place := range s.open {
		out[place] = !s.decisive
	}
	if !anyNull {
		return s.result(nil), nil
	}
	for i := range out {
		s.nulls[i] = s.nulls[i] && out[i] != s.decisive
	}
	return s.result(s.nulls), nil
}

// settle drops from the open rows those that a term decides.
func (s *connectiveStep) settle(term *vector.Vector) {
	open, left := s.open, 0
	for i, value := range vector.Values[bool](term) {
		open[left] = open[i]
		if term.IsNull(i) {
			s.nulls[open[i]], value = true, !s.decisive
		}
		left += vector.Bit(value != s.decisive)
	}
	s.open = open[:left]
}
