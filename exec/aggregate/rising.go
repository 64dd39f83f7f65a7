package aggregate

import (
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// findRising finds the groups of one integer key for as long as that never falls, as when a table is grouped by
// the column that it was loaded in the order of. Each run of a value is then a group, and nothing is looked up.
func (g *Groups) findRising(keys []*vector.Vector) (found bool) {
	if key := keys[0]; !g.fallen && len(keys) == 1 && key.Nulls == nil && !key.IsScaled() {
		switch key.Layout {
		case types.LayoutInt32:
			found = markRuns[int32](g, key)
		case types.LayoutInt64:
			found = markRuns[int64](g, key)
		}
	}
	if !found {
		g.fallen = true
		return false
	}
	id := int32(g.Len() - 1)
	for row, starts := range g.same {
		id += int32(vector.Bit(starts))
		g.ids[row] = id
	}
	g.fresh = vector.TrueRows(g.same, g.fresh)
	if len(g.fresh) > 0 {
		fresh, known := g.missed.Pick(keys, g.fresh), len(g.hashes)
		g.hashes = memory.Resize(g.account, g.hashes, known+fresh.Len)
		copy(g.hashes[known:], g.hasher.Hash(fresh.Columns, fresh.Len))
		g.keys.Append(fresh)
		g.unindexed = true
	}
	return true
}

// markRuns sets g.same at the rows that start a group, or reports that the key falls.
func markRuns[T kernel.Integer](g *Groups, key *vector.Vector) bool {
	values := vector.Values[T](key)[:key.Len]
	g.same = vector.Sized(g.same, len(values))
	g.same[0] = true
	if g.Len() > 0 {
		last := vector.Values[T](g.keys.Columns[0].Vector())[g.Len()-1]
		if values[0] < last {
			return false
		}
		g.same[0] = values[0] > last
	}
	kernel.Greater(values, values[1:], true, g.same[1:])
	if vector.CountMarks(g.same[1:]) > 0 {
		return false
	}
	kernel.Greater(values[1:], values, true, g.same[1:])
	return true
}
