package join

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/exec/exectest"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

// Each side has two columns that may be keys, a third that the condition may read as well, and one for a mark's test.
func TestEveryKindAgreesWithNestedLoops(t *testing.T) {
	for kind := plan.InnerJoin; kind <= plan.RightAntiJoin; kind++ {
		t.Run(kind.String(), rapid.MakeCheck(func(t *rapid.T) {
			var ids plan.IDs
			columns := []types.Type{vectortest.Type().Draw(t, "key"), vectortest.Type().Draw(t, "key"), types.Int4, vectortest.Type().Draw(t, "test")}
			left, right := exectest.DrawRelation(t, &ids, 90, columns...), exectest.DrawRelation(t, &ids, 60, columns...)
			node := &plan.Join{Kind: kind, Left: left.Values, Right: right.Values, Mark: ids.Column("mark", types.Bool)}
			for k := range rapid.IntRange(0, 2).Draw(t, "keys") {
				node.Keys = append(node.Keys, plan.JoinKey{Left: left.Output[k].Ref(), Right: right.Output[k].Ref(), NullsEqual: rapid.Bool().Draw(t, "nulls equal")})
			}
			for range rapid.IntRange(0, 3).Draw(t, "terms") {
				column, relation := rapid.IntRange(0, 2).Draw(t, "column"), vector.Relation(rapid.IntRange(1, 6).Draw(t, "relation"))
				node.Condition = expr.And(append(node.Condition.Conjuncts(), expr.Compare(relation, left.Output[column].Ref(), right.Output[column].Ref()))...)
			}
			if relation := rapid.SampledFrom([]vector.Relation{vector.Equal, vector.Greater, 0}).Draw(t, "test"); kind == plan.MarkJoin && relation != 0 {
				node.Test = expr.Compare(relation, left.Output[3].Ref(), right.Output[3].Ref())
			}
			task := exectest.DrawTask(t)
			if kind != plan.MarkJoin && len(node.Keys) > 0 && rapid.Bool().Draw(t, "reversible") {
				node.Reversible = true
				task.Env.Settings.AdaptiveExecutionMode = rapid.SampledFrom([]settings.AdaptiveMode{settings.AdaptAuto, settings.ForceSwitch}).Draw(t, "mode")
			}
			got := exectest.Collect(t, task, func(out pipeline.Sink) error {
				return Run(task, node, nil, Inputs{Left: left.Input(task, 2), Right: right.Input(task, 2)}, out)
			})
			exectest.SameRows(t, node.Columns(), got, nestedLoops(node, columns, left.Tuples, right.Tuples))
		}))
	}
}

func nestedLoops(node *plan.Join, columns []types.Type, left, right []exectest.Row) (rows []exectest.Row) {
	nulls, rightMatched := slices.Repeat(exectest.Row{types.Null}, len(columns)), make([]bool, len(right))
	for _, l := range left {
		matched, unknown := false, false
		for i, r := range right {
			switch {
			case !pairs(node, columns, l, r):
			case node.Test == nil:
				matched, rightMatched[i] = true, true
				if node.Kind <= plan.FullJoin {
					rows = append(rows, slices.Concat(l, r))
				}
			case l[3].Null || r[3].Null:
				unknown = true
			default:
				matched = matched || node.Test.Relation.Holds(types.Compare(columns[3], l[3], r[3]))
			}
		}
		switch {
		case node.Kind == plan.MarkJoin:
			rows = append(rows, append(slices.Clone(l), types.Value{Int: int64(vector.Bit(matched)), Null: unknown && !matched}))
		case node.Kind == plan.SemiJoin && matched, node.Kind == plan.AntiJoin && !matched:
			rows = append(rows, l)
		case (node.Kind == plan.LeftJoin || node.Kind == plan.FullJoin) && !matched:
			rows = append(rows, slices.Concat(l, nulls))
		}
	}
	for i, r := range right {
		switch {
		case node.Kind == plan.RightSemiJoin && rightMatched[i], node.Kind == plan.RightAntiJoin && !rightMatched[i]:
			rows = append(rows, r)
		case (node.Kind == plan.RightJoin || node.Kind == plan.FullJoin) && !rightMatched[i]:
			rows = append(rows, slices.Concat(nulls, r))
		}
	}
	return rows
}

func pairs(node *plan.Join, columns []types.Type, l, r exectest.Row) bool {
	for k, key := range node.Keys {
		if l[k].Null && !key.NullsEqual || vectortest.Key(columns[k], l[k]) != vectortest.Key(columns[k], r[k]) {
			return false
		}
	}
	return !slices.ContainsFunc(node.Condition.Conjuncts(), func(term *expr.Expr) bool {
		c := plan.Position(node.Left.Columns(), term.Args[0].Column)
		return l[c].Null || r[c].Null || !term.Relation.Holds(types.Compare(columns[c], l[c], r[c]))
	})
}

// Half of the build has one key, whose rows alone are more than the memory.
func TestOneKeyLargerThanMemory(t *testing.T) {
	const limit, batches = 12 << 20, 100
	var ids plan.IDs
	left := &plan.Values{Output: []expr.Column{ids.Column("k", types.Int8)}}
	right := &plan.Values{Output: []expr.Column{ids.Column("k", types.Int8), ids.Column("s", types.Text)}}
	node := &plan.Join{Kind: plan.FullJoin, Left: left, Right: right, Keys: []plan.JoinKey{{Left: left.Output[0].Ref(), Right: right.Output[0].Ref()}}}
	task := exectest.NewTask(t, limit)
	payload := new(vector.Picker).Repeat(vector.FromValues(types.Text, types.Value{Bytes: strings.Repeat("x", 200)}), 0, vector.BatchSize)
	build := exectest.Generated(task, 2, batches, func(batch int) *vector.Batch {
		keys := make([]int64, vector.BatchSize)
		for i := 1; i < len(keys); i += 2 {
			keys[i] = int64(batch*vector.BatchSize + i)
		}
		return &vector.Batch{Len: len(keys), Columns: []*vector.Vector{vector.Of(types.Int8, keys), payload}}
	})
	probe := exectest.Generated(task, 1, 1, func(int) *vector.Batch {
		return &vector.Batch{Len: 4, Columns: []*vector.Vector{vector.Of(types.Int8, []int64{0, 0, 1, 2})}}
	})
	var rows, loneLeft, loneRight int
	exectest.Each(t, task, func(out pipeline.Sink) error { return Run(task, node, nil, Inputs{Left: probe, Right: build}, out) }, func(b *vector.Batch) {
		rows, loneRight, loneLeft = rows+b.Len, loneRight+vector.CountMarks(b.Columns[0].Nulls), loneLeft+vector.CountMarks(b.Columns[1].Nulls)
	})
	const half = batches * vector.BatchSize / 2
	if rows != 3*half+1 || loneLeft != 1 || loneRight != half-1 {
		t.Errorf("%d rows, of which %d are only left and %d only right", rows, loneLeft, loneRight)
	}
	if peak := task.Account.Peak(); peak > 2*limit {
		t.Errorf("the join held %d bytes of a limit of %d", peak, limit)
	}
}

func TestALargeBuildStreamsPastASmallProbe(t *testing.T) {
	const limit, batches = 16 << 20, 2000
	var ids plan.IDs
	left, right := &plan.Values{Output: []expr.Column{ids.Column("k", types.Int8)}}, &plan.Values{Output: []expr.Column{ids.Column("k", types.Int8)}}
	node := &plan.Join{Kind: plan.LeftJoin, Left: left, Right: right, Keys: []plan.JoinKey{{Left: left.Output[0].Ref(), Right: right.Output[0].Ref()}}, Reversible: true}
	// Each side has the multiples of step, in so many batches.
	multiples := func(task *pipeline.Task, step int64, batches int) pipeline.Input {
		return exectest.Generated(task, 2, batches, func(batch int) *vector.Batch {
			keys := make([]int64, vector.BatchSize)
			for i := range keys {
				keys[i] = step * int64(batch*vector.BatchSize+i)
			}
			return &vector.Batch{Len: len(keys), Columns: []*vector.Vector{vector.Of(types.Int8, keys)}}
		})
	}
	for _, c := range []struct {
		leftBatches int
		metric      string
		spills      bool
	}{{2, "reversed_after_rows", false}, {100, "reversed_on_disk", true}} {
		task := exectest.NewTask(t, limit)
		inputs := Inputs{Left: multiples(task, 2*batches/int64(c.leftBatches), c.leftBatches), Right: multiples(task, 1, batches)}
		var rows, lone int
		exectest.Each(t, task, func(out pipeline.Sink) error { return Run(task, node, nil, inputs, out) }, func(b *vector.Batch) {
			rows, lone = rows+b.Len, lone+vector.CountMarks(b.Columns[1].Nulls)
		})
		metrics := task.Stats.Metrics()
		if rows != c.leftBatches*vector.BatchSize || lone != rows/2 || metrics[c.metric] == 0 || metrics["spill_write_bytes"] > 0 != c.spills {
			t.Errorf("with %d batches on the left: %d rows, %d of them without a match, and %v", c.leftBatches, rows, lone, metrics)
		}
	}
}
