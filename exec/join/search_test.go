package join

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/exec/exectest"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// drawIntegers returns rows whose column i has so many values, or null. The last column numbers them.
func drawIntegers(t *rapid.T, ids *plan.IDs, values ...int) exectest.Relation {
	r := exectest.NewRelation(290)
	for range len(values) + 1 {
		r.Output = append(r.Output, ids.Column("c", types.Int4))
	}
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for number := range rapid.SampledFrom([]int{0, 3, 40, 300}).Draw(t, "rows") {
		var row exectest.Row
		for _, n := range values {
			row = append(row, types.Value{Int: int64(random.IntN(n)), Null: random.IntN(8) == 0})
		}
		r.Tuples = append(r.Tuples, append(row, types.Value{Int: int64(number)}))
	}
	return r
}

func collect(t *rapid.T, node *plan.Join, left, right exectest.Relation) []exectest.Row {
	task := exectest.DrawTask(t)
	return exectest.Collect(t, task, func(out pipeline.Sink) error {
		return Run(task, node, nil, Inputs{Left: left.Input(task, 2), Right: right.Input(task, 2)}, out)
	})
}

func keysOf(t *rapid.T, left, right exectest.Relation) []plan.JoinKey {
	return []plan.JoinKey{{Left: left.Output[0].Ref(), Right: right.Output[0].Ref()}}[:rapid.IntRange(0, 1).Draw(t, "keys")]
}

func TestSearchingChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ids plan.IDs
		left, right := drawIntegers(t, &ids, 3, 60, 60), drawIntegers(t, &ids, 3, 60, 60)
		kind := plan.JoinKind(rapid.IntRange(int(plan.InnerJoin), int(plan.RightAntiJoin)).Draw(t, "kind"))
		node := &plan.Join{Kind: kind, Left: left.Values, Right: right.Values, Keys: keysOf(t, left, right), Mark: ids.Column("mark", types.Bool)}
		var search plan.Search
		if rapid.Bool().Draw(t, "alternatives") {
			search.Alternatives = [][]*expr.Expr{
				{expr.Compare(vector.Equal, left.Output[1].Ref(), right.Output[1].Ref())},
				{expr.NotDistinct(right.Output[2].Ref(), left.Output[1].Ref())},
				{expr.Compare(vector.Equal, expr.IsNull(right.Output[1].Ref()), expr.True), expr.Compare(vector.Equal, left.Output[2].Ref(), right.Output[2].Ref())},
			}
			for _, equalities := range search.Alternatives {
				node.Condition = expr.Or(node.Condition, expr.And(equalities...))
			}
		} else {
			for column := range rapid.IntRange(1, 2).Draw(t, "bounds") {
				relation := rapid.SampledFrom([]vector.Relation{1, 3, 4, 5, 6}).Draw(t, "relation")
				b := plan.Bound{Comparison: expr.Compare(relation, left.Output[1].Ref(), right.Output[1+column].Ref())}
				term := b.Comparison
				if rapid.Bool().Draw(t, "open") {
					b.Open, term = [2]bool{true, true}, expr.Coalesce(types.Bool, term, expr.True)
				}
				search.Bounds, node.Condition = append(search.Bounds, b), expr.And(node.Condition, term)
			}
		}
		// Few enough pairs are left to compare them quickly.
		node.Condition = expr.And(node.Condition, expr.Compare(vector.Greater, left.Output[2].Ref(), expr.Int(types.Int4, 50)))
		want := collect(t, node, left, right)
		node.Search = search
		exectest.SameRows(t, node.Columns(), collect(t, node, left, right), want)
	})
}

// In memory, a join gives just the last two matches of each left row, with their ties.
func TestTopMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ids plan.IDs
		left, right := drawIntegers(t, &ids, 2, 90), drawIntegers(t, &ids, 2, 90)
		before := expr.Compare(vector.LessOrEqual, right.Output[1].Ref(), left.Output[1].Ref())
		node := &plan.Join{Left: left.Values, Right: right.Values, Keys: keysOf(t, left, right), Condition: before}
		node.Search = plan.Search{Bounds: []plan.Bound{{Comparison: before}}, Top: 2, Ties: true, Order: []plan.OrderTerm{{Value: before.Args[0], Descending: true}}}
		var want []exectest.Row
		for _, l := range left.Tuples {
			matches := slices.DeleteFunc(slices.Clone(right.Tuples), func(r exectest.Row) bool {
				return l[1].Null || r[1].Null || r[1].Int > l[1].Int || len(node.Keys) > 0 && (l[0].Null || r[0].Null || l[0].Int != r[0].Int)
			})
			slices.SortFunc(matches, func(a, b exectest.Row) int { return int(b[1].Int - a[1].Int) })
			for i, r := range matches {
				if i < 2 || r[1] == matches[1][1] || len(right.Tuples) < fewestToSort {
					want = append(want, slices.Concat(l, r))
				}
			}
		}
		if len(node.Keys) > 0 && len(right.Tuples) == 40 {
			t.Skip("only some of the chains are sorted")
		}
		task := exectest.NewTask(t, 1<<30)
		exectest.SameRows(t, node.Columns(), exectest.Collect(t, task, func(out pipeline.Sink) error {
			return Run(task, node, nil, Inputs{Left: left.Input(task, 2), Right: right.Input(task, 2)}, out)
		}), want)
	})
}

func TestRowTestsAgreeWithComparingEachPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ids plan.IDs
		left, right := drawIntegers(t, &ids, 2, 9, 9, 3, 3, 9, 9), drawIntegers(t, &ids, 2, 9, 9, 3, 3, 9, 9)
		node := &plan.Join{Kind: plan.MarkJoin, Left: left.Values, Right: right.Values, Keys: keysOf(t, left, right), Mark: ids.Column("mark", types.Bool)}
		for column := range rapid.IntRange(1, 6).Draw(t, "width") {
			node.Test = expr.And(node.Test, expr.Compare(vector.Equal, left.Output[1+column].Ref(), right.Output[1+column].Ref()))
		}
		got := collect(t, node, left, right)
		node.Pairwise = true
		exectest.SameRows(t, node.Columns(), got, collect(t, node, left, right))
	})
}
