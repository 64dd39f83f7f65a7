package sort

import (
	"math"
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

func TestSortAgreesWithTheOrderOfKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := exectest.DrawRelation(t, &plan.IDs{}, 200, vectortest.Type().Draw(t, "first"), vectortest.Type().Draw(t, "second"))
		node := &plan.Sort{Unary: plan.Over(input.Values)}
		for _, column := range input.Output {
			node.Keys = append(node.Keys, plan.SortKey{Column: column, Descending: rapid.Bool().Draw(t, "desc"), NullsFirst: rapid.Bool().Draw(t, "nulls first")})
		}
		task := exectest.DrawTask(t)
		got := exectest.Collect(t, task, func(out pipeline.Sink) error { return Run(task, node, nil, input.Input(task, 3), out) })
		exectest.SameRows(t, input.Output, got, input.Tuples)
		if !slices.IsSortedFunc(got, func(a, b exectest.Row) int { return compareRows(node.Keys, a, b) }) {
			t.Fatalf("out of order: %v", got)
		}
	})
}

func compareRows(keys []plan.SortKey, a, b exectest.Row) int {
	for i, key := range keys {
		order := strings.Compare(vectortest.Key(key.Column.Type, a[i]), vectortest.Key(key.Column.Type, b[i]))
		if null := a[i].Null || b[i].Null; null && key.NullsFirst || !null && key.Descending {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

func TestTopKeepsTiesInItsFirstKey(t *testing.T) {
	var ids plan.IDs
	columns := []expr.Column{ids.Column("group", types.Int4), ids.Column("serial", types.Int8)}
	node := &plan.Sort{Unary: plan.Over(&plan.Values{Output: columns}), Top: 3, Keys: []plan.SortKey{{Column: columns[0]}, {Column: columns[1], Descending: true}}}
	task := exectest.NewTask(t, 1<<30)
	input := exectest.Generated(task, 2, 10, func(batch int) *vector.Batch {
		groups, serials := make([]int32, 2000), make([]int64, 2000)
		for i := range groups {
			groups[i], serials[i] = int32(i%10), int64(batch*2000+i)
		}
		return &vector.Batch{Len: 2000, Columns: []*vector.Vector{vector.Of(types.Int4, groups), vector.Of(types.Int8, serials)}}
	})
	got := exectest.Collect(t, task, func(out pipeline.Sink) error { return Run(task, node, nil, input, out) })
	want := []exectest.Row{{{Int: 0}, {Int: 19990}}, {{Int: 0}, {Int: 19980}}, {{Int: 0}, {Int: 19970}}}
	if len(got) > 6 || !slices.EqualFunc(got[:3], want, slices.Equal) {
		t.Errorf("got %v", got)
	}
}

func TestManyRunsAreMergedWithinTheBudget(t *testing.T) {
	const batches, budget = 300, 8 << 20
	var ids plan.IDs
	columns := []expr.Column{ids.Column("n", types.Int8), ids.Column("padding", types.Text)}
	node := &plan.Sort{Unary: plan.Over(&plan.Values{Output: columns}), Keys: []plan.SortKey{{Column: columns[0]}}}
	task := exectest.NewTask(t, budget)
	task.Env.Settings.SpillMode = settings.SpillForce
	padding := new(vector.Picker).Repeat(vector.FromValues(types.Text, types.Value{Bytes: strings.Repeat("x", 100)}), 0, 1000)
	input := exectest.Generated(task, 2, batches, func(batch int) *vector.Batch {
		numbers := make([]int64, padding.Len)
		for i := range numbers {
			numbers[i] = int64(i*batches + batch)
		}
		return &vector.Batch{Len: len(numbers), Columns: []*vector.Vector{vector.Of(types.Int8, numbers), padding}}
	})
	var next int64
	check := pipeline.Push(func(b *vector.Batch) error {
		for _, n := range vector.Values[int64](b.Columns[0]) {
			next += int64(vector.Bit(n == next))
		}
		return nil
	})
	err := task.Pool.Do(func() error {
		return Run(task, node, nil, input, func(*pipeline.Worker) pipeline.LocalSink { return check })
	})
	if peak := task.Account.Peak(); err != nil || next != int64(batches*padding.Len) || peak > budget {
		t.Errorf("%d rows came in order, with a peak of %d bytes: %v", next, peak, err)
	}
}

func TestIntegerKeysThatShareAWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const rows = 3 * fewEntries
		b, keys := &vector.Batch{Len: rows}, make([]Key, 3)
		for k := range keys {
			far := rapid.SampledFrom([]int64{2, 1 << 30, 1 << 61, math.MaxInt64}).Draw(t, "far")
			values := rapid.SliceOfN(rapid.SampledFrom([]int64{-far - 1, -1, 0, 1, far}), rows, rows).Draw(t, "values")
			b.Columns, keys[k] = append(b.Columns, vector.Of(types.Int8, values)), Key{Position: k, Descending: rapid.Bool().Draw(t, "descending")}
		}
		want := slices.Clone(vector.AllRows(rows))
		slices.SortStableFunc(want, func(i, j int32) int { return Compare(keys, b, int(i), b, int(j)) })
		if got, err := Order(t.Context(), keys, b, nil); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v, want %v", got, err, want)
		}
	})
}
