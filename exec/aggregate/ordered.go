package aggregate

import (
	"slices"

	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// addWhole feeds t rows that include every row of their groups, so that calls
// with ORDER BY or DISTINCT can be given theirs too.
func (t *table) addWhole(s shape, rows *spill.Buffer) error {
	if !slices.ContainsFunc(t.calls, (*call).needsWholeGroups) {
		return rows.Drain(t.add)
	}
	_, size := rows.Extent()
	if err := t.account.Require(size); err != nil {
		return err
	}
	all := vector.NewTable(plan.Types(s.input), t.account)
	defer all.Free()
	err := rows.Drain(func(b *vector.Batch) error {
		all.Append(b)
		return t.add(b)
	})
	for _, c := range t.calls {
		if err == nil && c.needsWholeGroups() {
			err = t.addInOrder(c, sort.Keys(c.Order, s.input), all.Batch())
		}
	}
	return err
}

func (t *table) addInOrder(c *call, keys []sort.Key, all *vector.Batch) error {
	order := sort.Order(keys, all, t.account)
	defer memory.Free(t.account, order)
	seen := NewGroups(append([]types.Type{types.Int4}, argTypes(c.Args)...), t.account)
	defer seen.Free()
	var sorted, unseen vector.BatchPicker
	var fresh []int32
	for rows := range slices.Chunk(order, vector.BatchSize) {
		b := sorted.Pick(all.Columns, rows)
		ids, args, err := t.filtered(c, b, t.groups.Find(t.keysOf(b), b.Len))
		if c.Distinct && len(ids) > 0 && err == nil {
			columns := append([]*vector.Vector{vector.Of(types.Int4, ids)}, args...)
			fresh = seen.Fresh(columns, len(ids), fresh)
			columns = unseen.Pick(columns, fresh).Columns
			ids, args = vector.Values[int32](columns[0]), columns[1:]
		}
		if len(ids) > 0 && err == nil {
			err = c.state.Add(ids, args)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
