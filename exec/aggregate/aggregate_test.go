package aggregate

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/exec/exectest"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

func TestGroupsAgreeWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ids plan.IDs
		input := exectest.DrawRelation(t, &ids, 150, vectortest.Type().Draw(t, "first"), vectortest.Type().Draw(t, "second"), types.Int4)
		keys, value := input.Output[:rapid.IntRange(0, 2).Draw(t, "keys")], input.Output[2]
		counted := plan.AggregateCall{
			Output: ids.Column("n", types.Int8), Func: function.Aggregates.Must("count", types.Any), Args: []*expr.Expr{value.Ref()},
			Filter: expr.Compare(vector.Greater, value.Ref(), expr.Int(types.Int4, 0)),
		}
		counted.Distinct = rapid.Bool().Draw(t, "distinct")
		if counted.Distinct {
			counted.Order = []plan.SortKey{{Column: value}}
		}
		node := &plan.Aggregate{Unary: plan.Over(input.Values), Keys: keys, Calls: []plan.AggregateCall{
			{Output: ids.Column("rows", types.Int8), Func: function.Aggregates.Must("count")}, counted,
		}}
		groups, seen := map[string]exectest.Row{}, map[string]bool{}
		if len(keys) == 0 {
			groups[""] = exectest.Row{{}, {}}
		}
		for _, row := range input.Tuples {
			key := exectest.Key(keys, row)
			if groups[key] == nil {
				groups[key] = append(row[:len(keys):len(keys)], types.Value{}, types.Value{})
			}
			groups[key][len(keys)].Int++
			if pair := key + vectortest.Key(types.Int4, row[2]); row[2].Int > 0 && !seen[pair] {
				groups[key][len(keys)+1].Int++
				seen[pair] = counted.Distinct
			}
		}
		var want []exectest.Row
		for _, row := range groups {
			want = append(want, row)
		}
		task := exectest.DrawTask(t)
		got := exectest.Collect(t, task, func(out pipeline.Sink) error { return Run(task, node, input.Input(task, 3), out) })
		exectest.SameRows(t, node.Columns(), got, want)
	})
}

func TestMoreGroupsThanMemory(t *testing.T) {
	const groups, limit = 400 * vector.BatchSize, 16 << 20
	for name, stride := range map[string]int64{"dense keys": 1, "sparse keys": 1_000_003} {
		t.Run(name, func(t *testing.T) {
			var ids plan.IDs
			key := ids.Column("k", types.Int8)
			node := &plan.Aggregate{
				Unary: plan.Over(&plan.Values{Output: []expr.Column{key}}), Keys: []expr.Column{key},
				Calls: []plan.AggregateCall{{Output: ids.Column("n", types.Int8), Func: function.Aggregates.Must("count")}},
			}
			task := exectest.NewTask(t, limit)
			input := exectest.Generated(task, 2, 2*groups/vector.BatchSize, func(batch int) *vector.Batch {
				keys := make([]int64, vector.BatchSize)
				for i := range keys {
					keys[i] = int64((batch*vector.BatchSize+i)%groups) * stride
				}
				return &vector.Batch{Len: len(keys), Columns: []*vector.Vector{vector.Of(types.Int8, keys)}}
			})
			pairs := 0
			exectest.Each(t, task, func(out pipeline.Sink) error { return Run(task, node, input, out) }, func(b *vector.Batch) {
				for _, n := range vector.Values[int64](b.Columns[1]) {
					pairs += vector.Bit(n == 2)
				}
			})
			if spilled := task.Stats.Metrics()["spill_write_bytes"]; pairs != groups || spilled == 0 || task.Account.Peak() > 2*limit {
				t.Errorf("%d of %d groups have both rows; %d bytes spilled, %d held", pairs, groups, spilled, task.Account.Peak())
			}
		})
	}
}

func TestKeysThatRiseAndThatWorkersShare(t *testing.T) {
	const rows = 40 * vector.BatchSize
	for name, keyOf := range map[string]func(row int64) int64{
		"runs across batches":  func(row int64) int64 { return row / 3 },
		"a fall at the end":    func(row int64) int64 { return row / 3 % (rows/3 - 100) },
		"a few that all share": func(row int64) int64 { return row * min(row%50, 1) * 1_000_003 },
	} {
		t.Run(name, func(t *testing.T) {
			var ids plan.IDs
			key := ids.Column("k", types.Int8)
			node := &plan.Aggregate{
				Unary: plan.Over(&plan.Values{Output: []expr.Column{key}}), Keys: []expr.Column{key},
				Calls: []plan.AggregateCall{{Output: ids.Column("n", types.Int8), Func: function.Aggregates.Must("count")}},
			}
			keys, want := make([]int64, rows), map[int64]int64{}
			for row := range keys {
				keys[row] = keyOf(int64(row))
				want[keys[row]]++
			}
			task := exectest.NewTask(t, 256<<20)
			input := exectest.Generated(task, 2, rows/vector.BatchSize, func(batch int) *vector.Batch {
				return &vector.Batch{Len: vector.BatchSize, Columns: []*vector.Vector{vector.Of(types.Int8, keys[batch*vector.BatchSize:][:vector.BatchSize])}}
			})
			exectest.Each(t, task, func(out pipeline.Sink) error { return Run(task, node, input, out) }, func(b *vector.Batch) {
				for i, k := range vector.Values[int64](b.Columns[0]) {
					if n := vector.Values[int64](b.Columns[1])[i]; n != want[k] {
						t.Errorf("%d has %d rows, want %d", k, n, want[k])
					}
					delete(want, k)
				}
			})
			if len(want) > 0 {
				t.Errorf("%d groups are missing", len(want))
			}
		})
	}
}
