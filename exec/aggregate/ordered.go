package aggregate

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/memory"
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
// What it sorts is the group of each row that the call sees, its arguments, and its keys.
func (t *table) addInOrder(task pipeline.Task, s shape, c *call, rows *spill.Buffer) error {
	task.Account = t.account.Child("an ordered aggregate", 0)
	defer task.Account.Close()
	values, order := slices.Clone(c.Args), slices.Clone(c.Order)
	columnOf := func(i int) expr.Column { return expr.Column{ID: expr.ColumnID(i + 1), Type: values[i].Type} }
	for k, key := range order {
		at := slices.IndexFunc(values, key.Column.Ref().Equal)
		if at < 0 {
			at, values = len(values), append(values, key.Column.Ref())
		}
		order[k].Column = columnOf(at)
	}
	columns := []expr.Column{{Type: types.Int4}}
	for i := range values {
		columns = append(columns, columnOf(i))
	}
	program := expr.Compile(task.Env, values, s.input)
	input := func(out pipeline.Sink) error {
		return task.Single(out, func(next pipeline.Lane) error {
			return rows.Scan(func(b *vector.Batch) error {
				ids, results, err := t.filtered(c.filter, program, b, t.groups.Find(t.keysOf(b), b.Len))
				if len(ids) == 0 {
					return err
				}
				return next.Push(&vector.Batch{Len: len(ids), Columns: append([]*vector.Vector{vector.Of(types.Int4, ids)}, results...)})
			})
		})
	}
	feed := c.feeder(sort.Keys(order, columns), task.Account)
	node := &plan.Sort{Unary: plan.Over(&plan.Values{Output: columns}), Keys: order}
	return sort.Run(&task, node, nil, input, func(*pipeline.Worker) pipeline.Lane { return feed })
}

// feeder returns the lane that gives the call its sorted rows.
func (c *call) feeder(keys []sort.Key, account *memory.Account) pipeline.Push {
	seen := NewGroups(append([]types.Type{types.Int4}, argTypes(c.Args)...), account)
	var unseen vector.BatchPicker
	var fresh []int32
	return func(b *vector.Batch) error {
		columns := b.Columns[:1+len(c.Args)]
		if c.Distinct {
			if fresh = seen.Fresh(columns, b.Len, fresh); len(fresh) == 0 {
				return nil
			}
			// Duplicates sort together, so those of earlier keys will not come again.
			if seen.Len() > 4*vector.BatchSize && spansKeys(keys, b) {
				seen.Reset()
				seen.Find(columns, b.Len)
			}
			columns = unseen.Pick(columns, fresh).Columns
		}
		return c.state.Add(vector.Values[int32](columns[0]), columns[1:])
	}
}

// spansKeys reports whether the first and last rows of a sorted batch differ in their keys.
func spansKeys(keys []sort.Key, b *vector.Batch) bool {
	return slices.ContainsFunc(keys, func(key sort.Key) bool {
		column, same := b.Columns[key.Position], []bool{true}
		vector.Match(column, []int32{0}, column, []int32{int32(b.Len - 1)}, same)
		return !same[0]
	})
}
