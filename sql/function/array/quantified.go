package array

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Each takes a value, an array, and a vector.Relation, the name of a pattern operator, or the ID of any other.
func init() {
	for suffix, decisive := range map[string]bool{"any": true, "all": false} {
		compare := declareInternal("array_"+suffix, comparing(decisive))
		compare.CalledOnNull, compare.Form = true, function.AllElements
		if decisive {
			compare.Form = function.AnyElement
		}
		declareInternal("array_like_"+suffix, quantified(decisive, matching)).CalledOnNull = true
		declareInternal("array_test_"+suffix, quantified(decisive, applying)).CalledOnNull = true
	}
}

// test relates the first argument to an element. Neither is null.
type test func(s *site, value, element types.Value) (bool, error)

// quantified tests every element in turn.
func quantified(decisive bool, newTest func() test) function.Kernel {
	return func() function.Body {
		holds := newTest()
		return rowWise(func(s *site) (types.Value, error) {
			if s.row == 0 || !s.repeats(1) {
				s.array(1)
			}
			return quantify(s, decisive, s.arrays[1].Elements, holds)
		})()
	}
}

// quantify gives decisive as soon as a test does. Otherwise a null makes it null.
func quantify(s *site, decisive bool, elements []types.Value, holds test) (types.Value, error) {
	value, unknown := s.value(0), s.null(1)
	for _, element := range elements {
		if value.Null || element.Null {
			unknown = true
		} else if len(value.Bytes) > function.LongValue && s.canceled() {
			break
		} else if outcome, err := holds(s, value, element); err != nil || outcome == decisive {
			return types.BoolValue(decisive), err
		}
	}
	if unknown {
		return types.Null, nil
	}
	return types.BoolValue(!decisive), nil
}

// repeats reports whether an argument is what it was in the row before.
func (s *site) repeats(arg int) bool {
	v := s.Args[arg]
	return v.Constant || v.IsNull(s.row) == v.IsNull(s.row-1) && v.String(s.row) == v.String(s.row-1)
}

// comparing is quantified for a comparison. Once an array has served several rows it is sorted, and
// then four elements speak for all: the least, the greatest, the nearest to the value, and a null.
func comparing(decisive bool) function.Kernel {
	const rowsBeforeSorting, fewElements = 16, 8
	return func() function.Body {
		var relation vector.Relation
		var t types.Type
		var served, present int
		order := func(a, b types.Value) int {
			if a.Null || b.Null {
				return vector.Bit(a.Null) - vector.Bit(b.Null)
			}
			return types.Compare(t, a, b)
		}
		holds := func(_ *site, value, element types.Value) (bool, error) {
			return relation.Holds(types.Compare(t, value, element)), nil
		}
		return rowWise(func(s *site) (types.Value, error) {
			served++
			if s.row == 0 || !s.repeats(1) {
				s.array(1)
				served = 0
			}
			relation, t = vector.Relation(s.int(2)), s.Args[0].Type
			elements := s.arrays[1].Elements
			if served < rowsBeforeSorting || len(elements) <= fewElements {
				return quantify(s, decisive, elements, holds)
			}
			if served == rowsBeforeSorting {
				slices.SortFunc(elements, order)
				present, _ = slices.BinarySearchFunc(elements, types.Null, order)
			}
			nearest, _ := slices.BinarySearchFunc(elements, s.value(0), order)
			last := len(elements) - 1
			return quantify(s, decisive, []types.Value{elements[0], elements[max(present-1, 0)], elements[min(nearest, last)], elements[last]}, holds)
		})()
	}
}

func matching() test {
	bodies := map[string]function.Body{} // one for each pattern, so that it stays compiled
	value, pattern, out := vector.NewBuilder(types.Text, nil), vector.NewBuilder(types.Text, nil), vector.NewBuilder(types.Bool, nil)
	return func(s *site, a, b types.Value) (bool, error) {
		const maxRemembered = 64
		name, negated := strings.CutPrefix(s.value(2).Bytes, "!")
		body := bodies[b.Bytes]
		if body == nil {
			if len(bodies) == maxRemembered {
				clear(bodies)
			}
			body = function.Scalars.Must(name, types.Text, types.Text).New()
			bodies[strings.Clone(b.Bytes)] = body
		}
		value.Reset()
		pattern.Reset()
		out.Reset()
		value.AppendValue(a)
		pattern.AppendValue(b)
		err := body(&function.Call{Env: s.Env, Len: 1, Args: []*vector.Vector{value.Vector(), pattern.Vector()}, Out: out})
		return err == nil && vector.Values[bool](out.Vector())[0] != negated, err
	}
}

// applying tests by an operator, as in ip <<= ANY (networks).
func applying() test {
	var body function.Body
	var operands [2]*vector.Builder
	call := function.Call{Len: 1, Args: make([]*vector.Vector, 2), Out: vector.NewBuilder(types.Bool, nil)}
	return func(s *site, a, b types.Value) (bool, error) {
		if body == nil {
			body = function.Scalars.ByID(s.value(2).Bytes).New()
			operands = [2]*vector.Builder{vector.NewBuilder(s.Args[0].Type, nil), vector.NewBuilder(s.Args[1].Type.Element(), nil)}
		}
		for i, value := range [...]types.Value{a, b} {
			operands[i].Reset()
			operands[i].AppendValue(value)
			call.Args[i] = operands[i].Vector()
		}
		call.Env = s.Env
		call.Out.Reset()
		err := body(&call)
		return err == nil && vector.Values[bool](call.Out.Vector())[0], err
	}
}
