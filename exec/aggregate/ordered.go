package aggregate

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// addWhole feeds t rows that include every row of their groups, so that calls
// with ORDER BY or DISTINCT can be given theirs too. It empties rows.
func (t *table) addWhole(task *pipeline.Task, s shape, rows *spill.Buffer) error {
	if !slices.ContainsFunc(t.calls, (*call).needsWholeGroups) {
		return rows.Drain(t.add)
	}
	defer rows.Free()
	// The rows are about to be copied by a sort, beside states that may grow.
	_, size := rows.Extent()
	err := cmp.Or(rows.Scan(t.add), rows.RelieveWith(size))
	for _, c := range t.calls {
		if err == nil && c.needsWholeGroups() {
			err = t.addInOrder(*task, s, c, rows)
		}
	}
	return err
}

// addInOrder sorts as the Sort operator does, so one group may be larger than memory.
func (t *table) addInOrder(task pipeline.Task, s shape, c *call, rows *spill.Buffer) error {
	task.Account = t.account.Child("an ordered aggregate", 0)
	defer task.Account.Close()
	seen := NewGroups(append([]types.Type{types.Int4}, argTypes(c.Args)...), task.Account)
	var unseen vector.BatchPicker
	var fresh []int32
	keys := sort.Keys(c.Order, s.input)
	feed := pipeline.Push(func(b *vector.Batch) error {
		ids, args, err := t.filtered(c, b, t.groups.Find(t.keysOf(b), b.Len))
		if c.Distinct && len(ids) > 0 {
			columns := append([]*vector.Vector{vector.Of(types.Int4, ids)}, args...)
			fresh = seen.Fresh(columns, len(ids), fresh)
			// Duplicates sort together, so those of earlier keys will not come again.
			if seen.Len() > 4*vector.BatchSize && spansKeys(keys, b) {
				seen.Reset()
				seen.Find(columns, len(ids))
			}
			columns = unseen.Pick(columns, fresh).Columns
			ids, args = vector.Values[int32](columns[0]), columns[1:]
		}
		if len(ids) == 0 || err != nil {
			return err
		}
		return c.state.Add(ids, args)
	})
	input := func(out pipeline.Sink) error {
		return task.Single(out, func(next pipeline.Lane) error { return rows.Scan(next.Push) })
	}
	node := &plan.Sort{Unary: plan.Over(&plan.Values{Output: s.input}), Keys: c.Order}
	return sort.Run(&task, node, nil, input, func(*pipeline.Worker) pipeline.Lane { return feed })
}

// spansKeys reports whether the first and last rows of a sorted batch differ in their keys.
func spansKeys(keys []sort.Key, b *vector.Batch) bool {
	return slices.ContainsFunc(keys, func(key sort.Key) bool {
		column, same := b.Columns[key.Position], []bool{true}
		vector.Match(column, []int32{0}, column, []int32{int32(b.Len - 1)}, same)
		return !same[0]
	})
}
