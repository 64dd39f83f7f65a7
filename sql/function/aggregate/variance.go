package aggregate

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// spread is a variance or a standard deviation.
type spread struct{ sample, root bool }

var spreads = map[string]spread{
	"var_pop": {}, "var_samp": {sample: true}, "variance": {sample: true},
	"stddev_pop": {root: true}, "stddev_samp": {sample: true, root: true}, "stddev": {sample: true, root: true},
}

func init() {
	for _, sum := range exactSums {
		squares := mergedBy(sumNumerics, internal(declare("sum_squares", types.Numeric, newSquareSum, sum.Args...)))
		for name, s := range spreads {
			compose(name, types.Numeric, sum.Args, s.exact(sum.Result), countValues, sum, squares)
		}
	}
	for _, t := range []types.Type{types.Float4, types.Float8} {
		part := declareMoments(t)
		for name, s := range spreads {
			compose(name, types.Float8, part.Args, fromMoments(s.ofMoments), part)
		}
	}
}

// exact finishes from a count, a sum and a sum of squares.
func (s spread) exact(sum types.Type) function.Kernel {
	return func() function.Body {
		compute := converted(number.Variance(s.sample, s.root)(),
			[]types.Type{types.Int8, sum, types.Numeric}, types.Numeric, types.Numeric, types.Numeric)
		return func(call *function.Call) error {
			if err := compute(call); err != nil {
				return err
			}
			for row, count := range vector.Values[int64](call.Args[0]) {
				if s.sample && count == 1 {
					call.Out.Nulls()[row] = true
				}
			}
			return nil
		}
	}
}

func (s spread) ofMoments(m *moments) (float64, bool) {
	freedom := m.n - float64(vector.Bit(s.sample))
	if s.root {
		return math.Sqrt(m.xx / freedom), freedom > 0
	}
	return m.xx / freedom, freedom > 0
}

// squareSum sums the squares of integers or numerics, exactly.
type squareSum struct {
	exactSum
	env    *function.Env
	square *site
}

func newSquareSum(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
	square := func() function.Body {
		multiply := function.Scalars.Must("*", types.Numeric, types.Numeric).New()
		return converted(multiply, []types.Type{args[0].Base(), args[0].Base()}, types.Numeric, types.Numeric)
	}
	return &squareSum{exactSum{account: account}, env, newSite(square, types.Numeric)}
}

func (s *squareSum) Add(groups []int32, args []*vector.Vector) error {
	if args[0].Layout == types.LayoutBytes {
		// A square may have more digits than the operator would allow.
		for row, g := range groups {
			d := args[0].Decimal(row)
			s.addDecimal(g, d.Mul(d))
		}
		return nil
	}
	squares, err := s.square.run(s.env, args[0], args[0])
	if err != nil {
		return err
	}
	return s.exactSum.Add(groups, []*vector.Vector{squares})
}
