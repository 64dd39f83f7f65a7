package coordinator

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

func sampleFragments() (*plan.Scan, []plan.Fragment) {
	x, y := expr.Column{ID: 1, Type: types.Float8, Name: "x"}, expr.Column{ID: 2, Type: types.Float8, Name: "y"}
	zero := func(sign float64) *expr.Expr {
		return expr.Const(types.Float8, types.Value{Float: math.Copysign(0, sign)})
	}
	scan := &plan.Scan{Source: &plan.Stored{Table: &catalog.Table{}, Contents: &catalog.Contents{Rows: 1}}, Output: []expr.Column{x}}
	project := plan.Keep(scan, scan.Output)
	times := function.Scalars.Must("*", types.Float8, types.Float8)
	project.Add(y, expr.Coalesce(types.Float8, expr.Call(times, types.Float8, x.Ref(), zero(-1)), zero(1)))
	return scan, []plan.Fragment{
		{Root: &plan.Aggregate{Unary: plan.Over(&plan.Receive{From: 1, Output: project.Output}), Keys: project.Output}},
		{Root: &plan.Exchange{Unary: plan.Over(project)}},
	}
}

func TestShippedPlanIsTheSame(t *testing.T) {
	scan, fragments := sampleFragments()
	env := function.NewEnv(t.Context())
	encoded, err := encodePlan(fragments, env.Facts)
	if err != nil {
		t.Fatal(err)
	}
	shipped, err := decodePlan(encoded)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := explain.Tree(shipped.Fragments[1].Root), explain.Tree(fragments[1].Root); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if shipped.Facts.Settings != env.Settings || !shipped.Facts.TransactionStart.Equal(env.TransactionStart) {
		t.Errorf("the facts became %+v", shipped.Facts)
	}
	if scansOf(shipped.Fragments[1].Root)[0].Contents() != nil || scan.Contents() == nil {
		t.Error("a table's contents must stay with the coordinator, and only there")
	}
}

func BenchmarkShipPlan(b *testing.B) {
	_, fragments := sampleFragments()
	facts := function.NewEnv(b.Context()).Facts
	for b.Loop() {
		encoded, err := encodePlan(fragments, facts)
		if err == nil {
			_, err = decodePlan(encoded)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestAScanShipsOnlyThePartitionsThatPeersMustKnow(t *testing.T) {
	scan, fragments := sampleFragments()
	table := &catalog.Table{Distribution: catalog.Distribution{Buckets: 4}, Partitioning: catalog.Partitioning{Strategy: catalog.ByList}}
	for id := range catalog.ID(1000) {
		table.Partitioning.Partitions = append(table.Partitioning.Partitions, &catalog.Partition{ID: id, Buckets: 4 + 4*int(id%2)})
	}
	read := &catalog.Segment{Tablets: []catalog.Tablet{{Partition: 6}, {Partition: 7}, {Partition: 7, Bucket: 1}}}
	for source, want := range map[*plan.Stored][]*catalog.Partition{
		{Table: table, Contents: &catalog.Contents{Segments: []*catalog.Segment{read}}}: {{ID: 7, Buckets: 8}},
		{Table: table.Member(table.Partitioning.Partitions[7])}:                         nil,
	} {
		scan.Source = source
		encoded, err := encodePlan(fragments, function.Facts{})
		if err != nil {
			t.Fatal(err)
		}
		shipped, err := decodePlan(encoded)
		if err != nil {
			t.Fatal(err)
		}
		got := scansOf(shipped.Fragments[1].Root)[0].Table()
		if !reflect.DeepEqual(got.Partitioning.Partitions, want) || got.Parent != nil || got.Distribution.Buckets != source.Table.Distribution.Buckets {
			t.Errorf("a peer is told of %+v", got)
		}
	}
}

func TestPlansShareStreamsInAnyOrder(t *testing.T) {
	nodes, _ := plan.Specimens()
	var sent []encodedPlan
	for _, node := range slices.Concat(nodes, nodes) {
		encoded, err := (&shippedPlan{Fragments: []plan.Fragment{{Root: node}}}).encode()
		if err != nil {
			t.Fatal(err)
		}
		sent = append(sent, encoded)
	}
	for i, encoded := range slices.Backward(sent) {
		shipped, err := encoded.decode()
		if want := nodes[i%len(nodes)]; err != nil || reflect.TypeOf(shipped.Fragments[0].Root) != reflect.TypeOf(want) {
			t.Fatalf("a %T came as %+v, %v", want, shipped, err)
		}
	}
}
