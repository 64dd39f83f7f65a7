package aggregate

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	sumCounts   = addsExactly(internal(declare("sum_counts", types.Int8, newCountSum, types.Int8)))
	countValues = declareCount(types.Any)
	_           = declareCount()
)

func declareCount(args ...types.Type) *function.Aggregate {
	return function.Aggregates.Register(&function.Aggregate{
		Signature:  function.Signature{Name: "count", Args: args, Result: types.Int8},
		SkipsNulls: true, Yield: function.YieldsCount, Merge: sumCounts,
		New: func(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
			return &counter{account: account}
		},
	})
}

// counter counts rows, or with an argument those in which it is not null.
type counter struct {
	account *memory.Account
	counts  []int64
}

func (c *counter) Resize(groups int) { c.counts = memory.ResizeZeroed(c.account, c.counts, groups) }

func (c *counter) Add(groups []int32, args []*vector.Vector) error {
	counts := c.counts
	var nulls []bool
	if len(args) > 0 && args[0].Nulls != nil {
		nulls = args[0].Nulls[:len(groups)]
	}
	switch {
	case len(counts) == 1:
		counts[0] += int64(len(groups) - vector.CountMarks(nulls))
	case nulls != nil:
		for i, g := range groups {
			counts[g] += int64(1 - vector.Bit(nulls[i]))
		}
	case suitsLanes(len(counts), len(groups)):
		totals := countInLanes(groups, len(counts))
		for g := range counts {
			counts[g] += totals[g]
		}
	default:
		for _, g := range groups {
			counts[g]++
		}
	}
	return nil
}

func (c *counter) Emit(from, to int, out *vector.Builder) error {
	copy(vector.Extend[int64](out, to-from), c.counts[from:to])
	return nil
}

// countSum adds up counts. Unlike a sum, it gives zero for no rows.
type countSum struct{ counter }

func newCountSum(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
	return &countSum{counter{account: account}}
}

func (c *countSum) Add(groups []int32, args []*vector.Vector) error {
	counts, parts := c.counts, vector.Values[int64](args[0])[:len(groups)]
	var signs int64
	for i, g := range groups {
		counts[g] += parts[i]
		signs |= counts[g]
	}
	if signs < 0 { // pairs that are counted without being made can be that many
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")
	}
	return nil
}
