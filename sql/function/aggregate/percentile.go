package aggregate

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	fractions := types.ArrayOf(types.Float8)
	for _, t := range []types.Type{types.Float8, types.Interval} {
		declarePercentile("percentile_cont", t, continuous, types.Float8, t)
		declarePercentile("percentile_cont", types.ArrayOf(t), continuous, fractions, t)
	}
	declarePercentile("percentile_disc", types.AnyElement, discrete, types.Float8, types.AnyElement)
	declarePercentile("percentile_disc", types.ArrayOf(types.AnyElement), discrete, fractions, types.AnyElement)
}

func declareOrdered(name string, result types.Type, build constructor, args ...types.Type) *function.Aggregate {
	f := declare(name, result, build, args...)
	f.OrderedSet, f.OrderSensitive, f.DirectArgs = true, true, len(args)-1
	return f
}

func declarePercentile(name string, result types.Type, locate locator, args ...types.Type) {
	declareOrdered(name, result, nil, args...).New = func(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
		p := &percentiles{fractions: first{newChoice(args[0], account)}, env: env, locate: locate, kept: vector.NewBuilder(args[1], account)}
		return selector{&withoutNulls{Accumulator: p, checked: len(args)}, p}
	}
}

// selector is percentiles as its callers see it.
type selector struct {
	*withoutNulls
	percentiles *percentiles
}

func (s selector) FirstPass(groups []int32, args []*vector.Vector) error {
	return s.pass(groups, args, s.percentiles.firstPass)
}

func (s selector) Select(fetch func(places []int32) (*vector.Vector, error)) error {
	p, before := s.percentiles, int64(0)
	for g := range p.groups {
		r := &p.groups[g]
		if r.values == 0 {
			continue
		}
		if err := p.chooseRanks(g); err != nil {
			return err
		}
		for i := r.start; i < r.end; i++ {
			p.rows[i] = int32(before + p.ranks[i])
		}
		before += r.values
	}
	if len(p.ranks) > 0 {
		values, err := fetch(p.rows)
		if err != nil {
			return err
		}
		p.kept.AppendVector(values)
	}
	for i := range p.rows {
		p.rows[i] = int32(i)
	}
	return nil
}

// locator finds a fraction among so many values: at a rank, and a share of the way to the next.
type locator func(fraction float64, values int64) (rank int64, share float64)

func discrete(fraction float64, values int64) (int64, float64) {
	return max(int64(math.Ceil(fraction*float64(values))), 1) - 1, 0
}

func continuous(fraction float64, values int64) (int64, float64) {
	whole, share := math.Modf(fraction * float64(values-1))
	return int64(whole), share
}

// percentiles counts each group's values in the first pass, and then keeps only those whose ranks it needs.
type percentiles struct {
	fractions first
	env       *function.Env
	locate    locator
	groups    []ranking
	// ranks lists those that each group needs, in order, and rows says where in kept their values are.
	ranks []int64
	rows  []int32
	kept  *vector.Builder

	chosen []int32
}

// ranking is the progress of one group. It needs ranks[start:end], and has met those before next.
type ranking struct {
	values, added    int64
	start, next, end int
}

func (p *percentiles) Resize(groups int) {
	if groups == 0 {
		p.kept.Reset()
		p.ranks = p.ranks[:0]
	}
	p.fractions.Resize(groups)
	p.groups = memory.ResizeZeroed(p.fractions.account, p.groups, groups)
}

func (p *percentiles) firstPass(groups []int32, args []*vector.Vector) error {
	for _, g := range groups {
		p.groups[g].values++
	}
	return p.fractions.Add(groups, args)
}

func (p *percentiles) Add(groups []int32, args []*vector.Vector) error {
	p.chosen = p.chosen[:0]
	for row, g := range groups {
		r := &p.groups[g]
		if r.added == 0 {
			if err := p.chooseRanks(int(g)); err != nil {
				return err
			}
		}
		if r.next < r.end && p.ranks[r.next] == r.added {
			p.rows[r.next], p.chosen = int32(p.kept.Len()+len(p.chosen)), append(p.chosen, int32(row))
			r.next++
		}
		r.added++
	}
	p.kept.AppendRows(args[1], p.chosen)
	return nil
}

// fractionsOf returns a group's direct argument. One that is not an array comes as the only element of one.
func (p *percentiles) fractionsOf(g int) (fractions types.Array, isArray bool) {
	kept := p.fractions.kept.Vector()
	direct := kept.Peek(int(p.fractions.places[g]))
	if kept.Type.Array {
		return types.DecodeArray(direct.Bytes, types.Float8), true
	}
	return types.Array{Elements: []types.Value{direct}}, false
}

// CheckFraction refuses what is no percentile.
func CheckFraction(f float64) error {
	if f < 0 || f > 1 || math.IsNaN(f) {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", f)
	}
	return nil
}

func (p *percentiles) chooseRanks(g int) error {
	r, account := &p.groups[g], p.fractions.account
	fractions, _ := p.fractionsOf(g)
	r.start = len(p.ranks)
	p.ranks = memory.Resize(account, p.ranks, r.start+2*len(fractions.Elements))
	ranks := p.ranks[r.start:r.start]
	for _, fraction := range fractions.Elements {
		if fraction.Null {
			continue
		}
		if err := CheckFraction(fraction.Float); err != nil {
			return err
		}
		rank, share := p.locate(fraction.Float, r.values)
		ranks = append(ranks, rank, rank+int64(vector.Bit(share > 0)))
	}
	slices.Sort(ranks)
	r.next, r.end = r.start, r.start+len(slices.Compact(ranks))
	p.ranks, p.rows = p.ranks[:r.end], memory.Resize(account, p.rows, r.end)
	return nil
}

func (p *percentiles) Emit(from, to int, out *vector.Builder) (err error) {
	for g := from; g < to; g++ {
		if p.groups[g].values == 0 {
			out.AppendNull()
			continue
		}
		results, isArray := p.fractionsOf(g)
		for i, fraction := range results.Elements {
			if fraction.Null {
				continue
			}
			if results.Elements[i], err = p.valueAt(&p.groups[g], fraction.Float); err != nil {
				return err
			}
		}
		if isArray {
			out.AppendValue(results.Value(p.kept.Type()))
		} else {
			out.AppendValue(results.Elements[0])
		}
	}
	return nil
}

func (p *percentiles) valueAt(r *ranking, fraction float64) (types.Value, error) {
	rank, share := p.locate(fraction, r.values)
	place, _ := slices.BinarySearch(p.ranks[r.start:r.end], rank)
	kept, rows := p.kept.Vector(), p.rows[r.start+place:]
	low := kept.Peek(int(rows[0]))
	if share == 0 {
		return low, nil
	}
	high := kept.Peek(int(rows[1]))
	if kept.Layout == types.LayoutFloat64 {
		return types.Value{Float: low.Float + float64(share*(high.Float-low.Float))}, nil
	}
	return betweenIntervals(p.env, low, high, share)
}

func betweenIntervals(env *function.Env, low, high types.Value, share float64) (_ types.Value, err error) {
	operate := func(name string, a, b types.Value, bType types.Type) types.Value {
		if err != nil {
			return types.Null
		}
		var result *vector.Vector
		operator := newSite(function.Scalars.Must(name, types.Interval, bType).New, types.Interval)
		if result, err = operator.run(env, vector.FromValues(types.Interval, a), vector.FromValues(bType, b)); err != nil {
			return types.Null
		}
		return result.Value(0)
	}
	part := operate("*", operate("-", high, low, types.Interval), types.Value{Float: share}, types.Float8)
	result := operate("+", part, low, types.Interval)
	return result, err
}
