package array

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// Each takes a value, an array, and a vector.Relation or the name of a pattern operator.
func init() {
	for suffix, decisive := range map[string]bool{"any": true, "all": false} {
		declareInternal("array_"+suffix, quantified(decisive, comparing)).CalledOnNull = true
		declareInternal("array_like_"+suffix, quantified(decisive, matching)).CalledOnNull = true
	}
}

// test relates the first argument to an element. Neither is null.
type test func(s *site, value, element types.Value) (bool, error)

// quantified gives decisive as soon as a test does. Otherwise a null makes it null.
func quantified(decisive bool, newTest func() test) function.Kernel {
	return func() function.Body {
		holds := newTest()
		return rowWise(func(s *site) (types.Value, error) {
			if s.row == 0 || !s.Args[1].Constant {
				s.array(1)
			}
			value, unknown := s.value(0), s.null(1)
			for _, element := range s.arrays[1].Elements {
				if value.Null || element.Null {
					unknown = true
				} else if outcome, err := holds(s, value, element); err != nil || outcome == decisive {
					return types.BoolValue(decisive), err
				}
			}
			if unknown {
				return types.Null, nil
			}
			return types.BoolValue(!decisive), nil
		})()
	}
}

func comparing() test {
	return func(s *site, value, element types.Value) (bool, error) {
		return vector.Relation(s.int(2)).Holds(types.Compare(s.Args[0].Type, value, element)), nil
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
