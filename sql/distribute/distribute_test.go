package distribute

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// builder makes plans over tables of two integer columns.
type builder struct{ ids plan.IDs }

func (b *builder) pair() []expr.Column {
	return []expr.Column{b.ids.Column("x", types.Int4), b.ids.Column("y", types.Int4)}
}

func (b *builder) scan(name string, rows float64) *plan.Scan {
	table := &catalog.Table{Header: catalog.Header{Name: catalog.Name{Name: name}}}
	return &plan.Scan{Annotations: plan.Annotations{Rows: rows}, Source: &plan.Stored{Table: table}, Output: b.pair()}
}

func (b *builder) big(name string) *plan.Scan { return b.scan(name, 1e8) }

func (b *builder) values() plan.Node { return &plan.Values{Output: b.pair()} }

// join equates pairs of positions, one in each side.
func join(kind plan.JoinKind, left, right plan.Node, positions ...int) *plan.Join {
	j := &plan.Join{Annotations: plan.Annotations{Rows: 1e8}, Kind: kind, Left: left, Right: right}
	for ; len(positions) > 0; positions = positions[2:] {
		j.Keys = append(j.Keys, plan.JoinKey{Left: left.Columns()[positions[0]].Ref(), Right: right.Columns()[positions[1]].Ref()})
	}
	return j
}

func group(input plan.Node, positions ...int) *plan.Aggregate {
	a := &plan.Aggregate{Unary: plan.Over(input)}
	for _, position := range positions {
		a.Keys = append(a.Keys, input.Columns()[position])
	}
	a.Rows = 1e8
	return a
}

// outline writes the fragments as one term, with each exchange in the place of its Receive.
func outline(fragments []plan.Fragment, node plan.Node) string {
	if receive, ok := node.(*plan.Receive); ok {
		return outline(fragments, fragments[receive.From].Root)
	}
	name, detail := node.Heading(false)
	switch name {
	case "Scan", "Exchange":
		name = detail
	case "HashJoin", "NestedLoopJoin":
		name = "Join"
	}
	if detail == "partial" {
		name = "Partial"
	}
	var inputs []string
	for _, input := range node.Inputs() {
		inputs = append(inputs, outline(fragments, *input))
	}
	if inputs == nil {
		return name
	}
	return fmt.Sprintf("%s(%s)", name, strings.Join(inputs, " "))
}

func distributed(b *builder, root plan.Node, size int) []plan.Fragment {
	env := function.NewEnv(context.Background())
	return Query(env, &plan.Query{Root: root, IDs: &b.ids}, Cluster{Size: size, Coordinator: plan.Peer(size - 1)}).Fragments
}

func TestExchanges(t *testing.T) {
	b := &builder{}
	call := func(f *function.Scalar) *expr.Expr { return expr.Call(f, types.Int4) }
	both := func(kind plan.JoinKind) plan.Node { return join(kind, b.big("a"), b.big("b"), 0, 0) }
	for _, c := range []struct {
		name, want string
		root       func() plan.Node
	}{
		{"small build side", "Gather(Join(a Broadcast(b)))", func() plan.Node { return join(plan.LeftJoin, b.big("a"), b.scan("b", 10), 0, 0) }},
		{"preserved build side", "Gather(Join(Hash(a) Hash(b)))", func() plan.Node { return join(plan.RightJoin, b.big("a"), b.scan("b", 10), 0, 0) }},
		{"mark without keys", "Gather(Join(a Broadcast(b)))", func() plan.Node { return join(plan.MarkJoin, b.big("a"), b.big("b")) }},
		{"right join without keys", "Gather(Join(Broadcast(a) b))", func() plan.Node { return join(plan.RightJoin, b.big("a"), b.big("b")) }},
		{"full join without keys", "Join(Gather(a) Gather(b))", func() plan.Node { return join(plan.FullJoin, b.big("a"), b.big("b")) }},
		{"values are sent, not recomputed", "Gather(Join(a Broadcast(Values)))", func() plan.Node { return join(plan.InnerJoin, b.big("a"), b.values(), 0, 0) }},
		{"volatile key", "Gather(Join(a Broadcast(b)))", func() plan.Node {
			j := join(plan.LeftJoin, b.big("a"), b.big("b"), 0, 0)
			j.Keys[0].Left = call(&function.Scalar{Volatility: function.Volatile})
			return j
		}},
		{"group by an inner join's other key", "Gather(Aggregate(Join(Hash(a) Hash(b))))", func() plan.Node { return group(both(plan.InnerJoin), 2, 1) }},
		{"group by the preserved key", "Gather(Aggregate(Join(Hash(a) Hash(b))))", func() plan.Node { return group(both(plan.LeftJoin), 0) }},
		{"group by the null-extended key", "Gather(Aggregate(Hash(Partial(Join(Hash(a) Hash(b))))))", func() plan.Node { return group(both(plan.LeftJoin), 2) }},
		{"join on the null-extended key", "Gather(Join(Join(Hash(a) Hash(b)) Hash(c)))", func() plan.Node { return join(plan.InnerJoin, both(plan.FullJoin), b.big("c"), 2, 0) }},
		{"the same where nulls match", "Gather(Join(Hash(Join(Hash(a) Hash(b))) Hash(c)))", func() plan.Node {
			j := join(plan.InnerJoin, both(plan.FullJoin), b.big("c"), 2, 0)
			j.Keys[0].NullsEqual = true
			return j
		}},
		{"crossed keys", "Gather(Join(Aggregate(Hash(Partial(a))) Hash(Aggregate(Hash(Partial(b))))))", func() plan.Node {
			return join(plan.InnerJoin, group(b.big("a"), 0, 1), group(b.big("b"), 0, 1), 0, 1, 1, 0)
		}},
		{"paired keys", "Gather(Join(Aggregate(Hash(Partial(a))) Aggregate(Hash(Partial(b)))))", func() plan.Node {
			return join(plan.InnerJoin, group(b.big("a"), 0, 1), group(b.big("b"), 0, 1), 1, 1, 0, 0)
		}},
		{"part of the keys", "Gather(Aggregate(Hash(Partial(Aggregate(Hash(Partial(a)))))))", func() plan.Node { return group(group(b.big("a"), 0, 1), 0) }},
		{"no keys", "Aggregate(Gather(Partial(a)))", func() plan.Node { return group(b.big("a")) }},
		{"no merge", "Gather(Aggregate(Hash(a)))", func() plan.Node {
			a := group(b.big("a"), 0)
			a.Calls = []plan.AggregateCall{{Func: &function.Aggregate{}}}
			return a
		}},
		{"rollup", "Gather(Aggregate(Hash(Partial(Expand(Aggregate(Hash(Partial(a))))))))", func() plan.Node {
			input := group(b.big("a"), 0)
			return group(&plan.Expand{
				Unary: plan.Over(input), Output: b.pair()[:1],
				Projections: [][]*expr.Expr{{input.Keys[0].Ref()}, {expr.Null(types.Int4)}},
			}, 0)
		}},
		{"limit", "Limit(Gather(Limit(a)))", func() plan.Node { return &plan.Limit{Unary: plan.Over(b.big("a")), Count: expr.Int(types.Int8, 5)} }},
		{"union with values", "Gather(Union(a Hash(Values)))", func() plan.Node {
			return &plan.Union{Output: b.pair(), Branches: []plan.Node{b.big("a"), b.values()}}
		}},
		{"session function", "Filter(Gather(a))", func() plan.Node {
			return &plan.Filter{Unary: plan.Over(b.big("a")), Condition: call(&function.Scalar{OnCoordinator: true})}
		}},
		{"recursion", "Recursive(Gather(a) Join(b SharedScan))", func() plan.Node {
			step := join(plan.InnerJoin, b.big("b"), &plan.SharedScan{Shared: 1, Output: b.pair()}, 0, 0)
			return &plan.Recursive{Shared: 1, Start: b.big("a"), Step: step}
		}},
	} {
		fragments := distributed(b, c.root(), 3)
		if got := outline(fragments, fragments[0].Root); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
		if alone := distributed(b, c.root(), 1); len(alone) != 1 {
			t.Errorf("%s: %d fragments on one node", c.name, len(alone))
		}
	}
}

func TestSharedRowsKeepTheirDistribution(t *testing.T) {
	b := &builder{}
	producer := group(b.big("a"), 0)
	reader := func() plan.Node {
		return &plan.SharedScan{Shared: 1, Output: b.pair()[:1], From: []expr.ColumnID{producer.Keys[0].ID}}
	}
	fragments := distributed(b, &plan.With{Shared: 1, Producer: producer, Body: join(plan.FullJoin, reader(), reader(), 0, 0)}, 3)
	got := outline(fragments, fragments[0].Root) + " " + outline(fragments, fragments[2].Root)
	if want := "Gather(Join(SharedScan SharedScan)) Multicast(Aggregate(Hash(Partial(a))))"; got != want || len(fragments[2].Peers) != 3 {
		t.Errorf("got %s on %v, want %s everywhere", got, fragments[2].Peers, want)
	}
}

func TestFiltersAreGlobalAcrossAnExchange(t *testing.T) {
	for buildRows, want := range map[float64]bool{10: false, 1e8: true} {
		b := &builder{}
		probe := b.big("a")
		probe.Dynamic = []plan.FilterTarget{{ID: 1, Key: probe.Output[0].Ref()}}
		j := join(plan.InnerJoin, probe, b.scan("b", buildRows), 0, 0)
		j.Filters = []plan.FilterSource{{ID: 1}}
		distributed(b, j, 3)
		if j.Filters[0].Global != want {
			t.Errorf("with %g build rows Global is %t", buildRows, !want)
		}
	}
}
