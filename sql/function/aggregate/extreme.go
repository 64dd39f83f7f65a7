package aggregate

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for name, wins := range map[string]vector.Relation{"min": vector.Less, "max": vector.Greater} {
		declareExtreme(name, wins, types.AnyElement).Admits = func(t types.Type) bool {
			return t.Ordered() && t != types.Byte && t != types.CIDR
		}
		// These give varchar, "char", cidr and untyped literals the result type that PostgreSQL does.
		for _, t := range []types.Type{types.Text, types.Char, types.Inet} {
			declareExtreme(name, wins, t)
		}
	}
}

func declareExtreme(name string, wins vector.Relation, t types.Type) *function.Aggregate {
	f := mergesItself(declare(name, t, extremeOf(wins), t))
	f.IgnoresDuplicates, f.Yield, f.Extreme = true, function.YieldsArgument, wins
	return f
}

// extremeOf keeps the value that stands in a relation, Less or Greater, to all the others.
func extremeOf(wins vector.Relation) constructor {
	return func(_ *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
		switch t := args[0]; {
		case t.Layout() == types.LayoutInt32:
			return newIntegerExtreme[int32](wins, math.MaxInt32, account)
		case t.Layout() == types.LayoutInt64:
			return newIntegerExtreme[int64](wins, math.MaxInt64, account)
		case t.Category() == types.CategoryString:
			return &extreme{choice: newChoice(t, account), wins: wins}
		default:
			// Of equal values that print differently, PostgreSQL keeps the later.
			return &extreme{choice: newChoice(t, account), wins: wins | vector.Equal}
		}
	}
}

// integerExtreme keeps minimums. For maximums it complements the values, which reverses their order.
type integerExtreme[T int32 | int64] struct {
	cells[T]
	flip T
}

func newIntegerExtreme[T int32 | int64](wins vector.Relation, greatest T, account *memory.Account) function.Accumulator {
	flip := -T(vector.Bit(wins == vector.Greater))
	return &integerExtreme[T]{cells[T]{account: account, initial: greatest ^ flip}, flip}
}

func (e *integerExtreme[T]) Add(groups []int32, args []*vector.Vector) error {
	best, values, flip := e.values, vector.Values[T](args[0])[:len(groups)], e.flip
	switch {
	case len(best) == 1 && len(values) > 0:
		least, greatest := kernel.Extremes(values)
		best[0] = min(best[0]^flip, least^flip, greatest^flip) ^ flip
	case len(best) <= maxLaneGroups:
		// A new extreme soon becomes rare, and not storing leaves the rows independent.
		for i, g := range groups {
			if values[i]^flip < best[g]^flip {
				best[g] = values[i]
			}
		}
	default:
		for i, g := range groups {
			best[g] = min(best[g]^flip, values[i]^flip) ^ flip
		}
	}
	e.see(groups)
	return nil
}

// extreme is min or max of any type.
type extreme struct {
	choice
	wins vector.Relation
}

func (e *extreme) Add(groups []int32, args []*vector.Vector) error {
	v, kept := args[0], e.kept.Vector()
	if v.Layout == types.LayoutInt64 && v.Shown == nil && kept.Layout == v.Layout && kept.Scale == v.Scale && kept.Shown == nil {
		e.addNarrow(groups, vector.Values[int64](v), vector.Values[int64](kept))
	} else if v.Layout == types.LayoutFloat64 {
		e.addFloats(groups, vector.Values[float64](v), vector.Values[float64](kept))
	} else if v.Layout == types.LayoutBytes && v.Type.Bytewise() {
		e.addStrings(groups, v, kept)
	} else {
		for row, g := range groups {
			rival, at := kept, e.places[g]
			if at < 0 {
				rival, at = v, ^at
			}
			if e.places[g] == 0 || e.wins.Holds(vector.CompareRows(v, row, rival, int(at))) {
				e.choose(g, row)
			}
		}
	}
	e.keep(v)
	return nil
}

// addNarrow compares numerics of one scale, among which a tie makes no difference.
func (e *extreme) addNarrow(groups []int32, values, kept []int64) {
	flip := -int64(vector.Bit(e.wins&vector.Greater != 0))
	for row, g := range groups {
		rivals, at := kept, e.places[g]
		if at < 0 {
			rivals, at = values, ^at
		}
		if values[row]^flip < rivals[at]^flip || e.places[g] == 0 {
			e.choose(g, row)
		}
	}
}

func (e *extreme) addFloats(groups []int32, values, kept []float64) {
	flip := -int64(vector.Bit(e.wins&vector.Greater != 0))
	for row, g := range groups {
		rivals, at := kept, e.places[g]
		if at < 0 {
			rivals, at = values, ^at
		}
		if types.FloatKey(values[row])^flip <= types.FloatKey(rivals[at])^flip || e.places[g] == 0 {
			e.choose(g, row)
		}
	}
}

// addStrings compares by bytes, of which the first settles most rows.
func (e *extreme) addStrings(groups []int32, values, kept *vector.Vector) {
	wantsGreater := e.wins&vector.Greater != 0
	for row, g := range groups {
		rivals, at := kept, e.places[g]
		if at < 0 {
			rivals, at = values, ^at
		}
		low, high := values.String(row), rivals.String(int(at))
		if wantsGreater {
			low, high = high, low
		}
		if e.places[g] == 0 || high != "" && (low == "" || low[0] <= high[0] && low < high) {
			e.choose(g, row)
		}
	}
}
