package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// addWhole feeds t rows that include every row of their groups, so that calls
// with ORDER BY or DISTINCT can be given theirs too. It empties rows.
func (t *table) addWhole(task *pipeline.Task, s shape, rows *spill.Buffer) error {
	if !slices.ContainsFunc(t.calls, (*call).needsWholeGroups) {
		return rows.Drain(t.add)
	}
	defer rows.Free()
	found := finder{table: t}
	defer func() { memory.Free(t.account, found.known) }()
	// The rows are about to be copied by a sort, beside states that may grow.
	n, size := rows.Extent()
	found.remembers = n <= math.MaxInt32 && hasRoom(task, size+int64(n)*(sort.OrderBytesPerRow+2*groupBytes))
	add := func(b *vector.Batch, ids []int32) error { return t.accumulate(b, ids, t.groups.Len()) }
	err := cmp.Or(found.scan(rows, add), rows.RelieveWith(size))
	for _, c := range t.calls {
		if err == nil && c.needsWholeGroups() {
			err = found.addInOrder(*task, s, c, rows)
		}
	}
	return err
}

const groupBytes = 4

// hasRoom reports whether a sort could hold so many more bytes without spilling.
func hasRoom(task *pipeline.Task, bytes int64) bool {
	spiller := spill.NewSpiller(task, spill.Sort)
	defer spiller.Close()
	wanted, err := spiller.WantedWith(bytes)
	return err == nil && !wanted
}

// finder finds the groups of the same rows again and again, and remembers them if there is room.
type finder struct {
	*table
	remembers bool
	known     []int32
}

func (f *finder) scan(rows *spill.Buffer, use func(b *vector.Batch, ids []int32) error) error {
	at := 0
	return rows.Scan(func(b *vector.Batch) error {
		at += b.Len
		if at <= len(f.known) {
			return use(b, f.known[at-b.Len:at])
		}
		ids := f.groups.Find(f.keysOf(b), b.Len)
		if f.remembers {
			f.known = memory.Resize(f.account, f.known, at)
			copy(f.known[at-b.Len:], ids)
		}
		return use(b, ids)
	})
}

// addInOrder sorts as the Sort operator does, so one group may be larger than memory.
// What it sorts is the group of each row that the call sees, its arguments, and its keys.
func (f *finder) addInOrder(task pipeline.Task, s shape, c *call, rows *spill.Buffer) error {
	task.Account = f.account.Child("an ordered aggregate", 0)
	defer task.Account.Close()
	values, order := slices.Clone(c.Args), slices.Clone(c.Order)
	columnOf := func(i int) expr.Column { return expr.Column{ID: expr.ColumnID(i + 1), Type: values[i].Type} }
	direct := max(c.Func.DirectArgs, 0) // which are no keys, since a selection drops them
	for k, key := range order {
		at := direct + slices.IndexFunc(values[direct:], key.Column.Ref().Equal)
		if at < direct {
			at, values = len(values), append(values, key.Column.Ref())
		}
		order[k].Column = columnOf(at)
	}
	columns := []expr.Column{{Type: types.Int4}}
	for i := range values {
		columns = append(columns, columnOf(i))
	}
	program := expr.Compile(task.Env, values, s.input)
	read := func(next pipeline.LocalSink) error {
		return f.scan(rows, func(b *vector.Batch, ids []int32) error {
			ids, results, err := f.filtered(c.filter, program, b, ids)
			if len(ids) == 0 {
				return err
			}
			return next.Push(&vector.Batch{Len: len(ids), Columns: append([]*vector.Vector{vector.Of(types.Int4, ids)}, results...)})
		})
	}
	if selector, is := c.state.(function.Selector); is && f.remembers {
		return f.selectInMemory(&task, c, selector, columns, order, read)
	}
	input := func(out pipeline.Sink) error { return task.Single(out, read) }
	feed := c.feeder(&task, sort.Keys(order, columns))
	node := &plan.Sort{Unary: plan.Over(&plan.Values{Output: columns}), Keys: order}
	return sort.Run(&task, node, nil, input, func(*pipeline.Worker) pipeline.LocalSink { return feed })
}

// selectInMemory gives a selector the few rows that it asks for, out of those that read pushes.
func (f *finder) selectInMemory(
	task *pipeline.Task, c *call, selector function.Selector, columns []expr.Column, order []plan.SortKey, read func(pipeline.LocalSink) error,
) error {
	// Direct arguments matter only for their nulls.
	kept := slices.Concat(columns[:1], columns[1+c.Func.DirectArgs:])
	rows := vector.NewTable(plan.Types(kept), task.Account)
	for _, column := range rows.Columns {
		column.Reserve(len(f.known), 0)
	}
	pickers := make([]vector.BatchPicker, len(c.Args))
	var present []int32
	err := read(pipeline.Push(func(b *vector.Batch) error {
		for i := range c.Args {
			if nulls := b.Columns[1+i].Nulls; nulls != nil {
				present = vector.FalseRows(nulls[:b.Len], present)
				b = pickers[i].Pick(b.Columns, present)
			}
		}
		rows.Append(&vector.Batch{Len: b.Len, Columns: slices.Concat(b.Columns[:1], b.Columns[1+c.Func.DirectArgs:])})
		return nil
	}))
	if err != nil {
		return err
	}
	return selector.Select(func(places []int32) (*vector.Vector, error) {
		all, keys := rows.Batch(), sort.Keys(order, kept)
		if f.groups.Len() > 1 {
			keys = slices.Insert(keys, 0, sort.Key{Position: 0})
		}
		chosen, err := sort.Select(task.Env.Context, keys, all, places, task.Account)
		if err != nil {
			return nil, err
		}
		values := vector.NewBuilder(kept[1].Type, task.Account)
		values.AppendRows(all.Columns[1], chosen)
		return values.Vector(), nil
	})
}

// feeder returns the local sink that gives the call its sorted rows.
func (c *call) feeder(task *pipeline.Task, keys []sort.Key) pipeline.Push {
	seen := NewGroups(append([]types.Type{types.Int4}, argTypes(c.Args)...), task.Account)
	var unseen vector.BatchPicker
	var fresh []int32
	return func(b *vector.Batch) error {
		if err := task.Yield(); err != nil {
			return err
		}
		columns := b.Columns[:1+len(c.Args)]
		if c.Distinct {
			fresh = seen.Fresh(columns, b.Len, fresh)
			if len(fresh) == 0 {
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
