package aggregate

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

func init() {
	fractions := types.ArrayOf(types.Float8)
	for _, t := range []types.Type{types.Float8, types.Interval} {
		declareOrdered("percentile_cont", t, percentile(interpolate), types.Float8, t)
		declareOrdered("percentile_cont", types.ArrayOf(t), percentile(interpolate), fractions, t)
	}
	declareOrdered("percentile_disc", types.AnyElement, percentile(nearestAbove), types.Float8, types.AnyElement)
	declareOrdered("percentile_disc", types.ArrayOf(types.AnyElement), percentile(nearestAbove), fractions, types.AnyElement)
	declareOrdered("mode", types.AnyElement, mode, types.AnyElement)
}

// series is the values of one group, which are not null, in the order of WITHIN GROUP.
type series struct {
	env    *function.Env
	values *vector.Vector
	rows   []int32
}

func (s series) at(i int) types.Value { return s.values.Peek(int(s.rows[i])) }

// summary computes a result from a series that is not empty, and from the direct argument if there is one.
type summary func(s series, direct types.Value, directType types.Type) (types.Value, error)

func declareOrdered(name string, result types.Type, summarize summary, args ...types.Type) {
	f := declare(name, result, func(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
		return &collector{
			first: first{newChoice(args[0], account)}, env: env, summarize: summarize,
			values: vector.NewBuilder(args[len(args)-1], account),
		}
	}, args...)
	f.OrderedSet, f.OrderSensitive, f.DirectArgs = true, true, len(args)-1
}

// collector keeps every value, linked to the one before it in its group, and each group's first argument.
type collector struct {
	first
	env       *function.Env
	summarize summary
	values    *vector.Builder
	// These hold one more than a row of values, and 0 for none.
	latest, previous []int32
}

func (c *collector) Resize(groups int) {
	if groups == 0 {
		c.values.Reset()
	}
	c.first.Resize(groups)
	c.latest = memory.ResizeZeroed(c.account, c.latest, groups)
}

func (c *collector) Add(groups []int32, args []*vector.Vector) error {
	start := c.values.Len()
	c.values.AppendVector(args[len(args)-1])
	c.previous = memory.Resize(c.account, c.previous, c.values.Len())
	for i, g := range groups {
		c.previous[start+i], c.latest[g] = c.latest[g], int32(start+i+1)
	}
	if err := c.account.Require(0); err != nil {
		return err
	}
	return c.first.Add(groups, args)
}

func (c *collector) Emit(from, to int, out *vector.Builder) error {
	s, direct := series{env: c.env, values: c.values.Vector()}, c.kept.Vector()
	for g := from; g < to; g++ {
		s.rows = s.rows[:0]
		for link := c.latest[g]; link != 0; link = c.previous[link-1] {
			s.rows = append(s.rows, link-1)
		}
		if len(s.rows) == 0 {
			out.AppendNull()
			continue
		}
		slices.Reverse(s.rows)
		result, err := c.summarize(s, direct.Peek(int(c.places[g])), direct.Type)
		if err != nil {
			return err
		}
		out.AppendValue(result)
	}
	return nil
}

// mode gives the first of the most frequent values.
func mode(s series, _ types.Value, _ types.Type) (types.Value, error) {
	best, longest, start := 0, 0, 0
	for i, row := range s.rows {
		if vector.CompareRows(s.values, int(row), s.values, int(s.rows[start])) != 0 {
			start = i
		}
		if i-start+1 > longest {
			best, longest = start, i-start+1
		}
	}
	return s.at(best), nil
}

// percentile lifts a function of one fraction to a summary that takes one, or an array of them.
func percentile(pick func(s series, fraction float64) (types.Value, error)) summary {
	one := func(s series, fraction types.Value) (types.Value, error) {
		if fraction.Null {
			return types.Null, nil
		}
		if f := fraction.Float; f < 0 || f > 1 || math.IsNaN(f) {
			return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", f)
		}
		return pick(s, fraction.Float)
	}
	return func(s series, direct types.Value, directType types.Type) (_ types.Value, err error) {
		if !directType.Array {
			return one(s, direct)
		}
		array := types.DecodeArray(direct.Bytes, types.Float8)
		for i, fraction := range array.Elements {
			if array.Elements[i], err = one(s, fraction); err != nil {
				return types.Null, err
			}
		}
		return array.Value(s.values.Type), nil
	}
}

func nearestAbove(s series, fraction float64) (types.Value, error) {
	return s.at(max(int(math.Ceil(fraction*float64(len(s.rows)))), 1) - 1), nil
}

func interpolate(s series, fraction float64) (_ types.Value, err error) {
	whole, share := math.Modf(fraction * float64(len(s.rows)-1))
	low := s.at(int(whole))
	if share == 0 {
		return low, nil
	}
	high := s.at(int(whole) + 1)
	if s.values.Layout == types.LayoutFloat64 {
		return types.Value{Float: low.Float + float64(share*(high.Float-low.Float))}, nil
	}
	operate := func(name string, a, b types.Value, bType types.Type) types.Value {
		if err != nil {
			return types.Null
		}
		var result *vector.Vector
		operator := newSite(function.Scalars.Must(name, types.Interval, bType).New, types.Interval)
		if result, err = operator.run(s.env, vector.FromValues(types.Interval, a), vector.FromValues(bType, b)); err != nil {
			return types.Null
		}
		return result.Value(0)
	}
	part := operate("*", operate("-", high, low, types.Interval), types.Value{Float: share}, types.Float8)
	result := operate("+", part, low, types.Interval)
	return result, err
}
