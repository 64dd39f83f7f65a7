package window_test

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/exec/window"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

type row struct{ id, partition, key int64 }

var (
	id        = expr.Column{ID: 1, Type: types.Int4}
	partition = expr.Column{ID: 2, Type: types.Int4}
	key       = expr.Column{ID: 3, Type: types.Int4}
)

const memoryLimit = 6 << 20

// run returns the result of a call for each row, by id.
func run(t rapid.TB, dir string, rows []row, call plan.WindowCall, descending bool, mode settings.SpillMode) []types.Value {
	source := &plan.Values{Output: []expr.Column{id, partition, key}}
	node := &plan.Window{
		Unary: plan.Unary{Input: source}, Partition: []expr.Column{partition},
		Order: []plan.SortKey{{Column: key, Descending: descending}}, Calls: []plan.WindowCall{call},
	}
	table := vector.NewTable(plan.Types(source.Output), nil)
	for _, r := range rows {
		table.AppendValues(types.Value{Int: r.id}, types.Value{Int: r.partition}, types.Value{Int: r.key})
	}
	task := &pipeline.Task{
		Env: function.NewEnv(context.Background()), Pool: pipeline.NewPool(2), Disk: temp.NewDisk(dir, 1<<30),
		Account: memory.NewBudget(memoryLimit).Child("test", 0), Stats: &pipeline.Stats{},
	}
	task.Env.Settings.SpillMode = mode
	defer task.Account.Close()
	input := func(out pipeline.Sink) error {
		return task.Single(out, func(next pipeline.LocalSink) error { return new(pipeline.Slicer).Push(next, table.Batch()) })
	}
	var mu sync.Mutex
	results := make([]types.Value, len(rows))
	collect := pipeline.Push(func(b *vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range b.Len {
			results[b.Columns[0].Value(i).Int] = b.Columns[3].Value(i)
		}
		return nil
	})
	err := task.Pool.Do(func() error {
		return window.Run(task, node, input, func(*pipeline.Worker) pipeline.LocalSink { return collect })
	})
	if err != nil {
		t.Fatal(err)
	}
	if held := task.Account.Used(); held != 0 {
		t.Fatalf("%d bytes are still held", held)
	}
	return results
}

// framed lists the ids in the frame of sorted[at], straight from the definition.
func framed(sorted []row, at int, frame plan.Frame, sign int64) (ids []int64) {
	group := int64(0)
	positions := make([]int64, len(sorted))
	for i, r := range sorted {
		group += int64(vector.Bit(i > 0 && r.key != sorted[i-1].key))
		positions[i] = [...]int64{plan.FrameRange: sign * r.key, plan.FrameRows: int64(i), plan.FrameGroups: group}[frame.Unit]
	}
	limit := func(b plan.FrameBound) int64 {
		distance := int64(1 << 30)
		if b.Offset != nil {
			distance = b.Offset.Value.Int
		}
		return positions[at] + distance*int64(cmp.Compare(b.Kind, plan.CurrentRow))
	}
	for i, r := range sorted {
		peer := r.key == sorted[at].key
		excluded := [...]bool{false, i == at, peer, peer && i != at}[frame.Exclude]
		if r.partition == sorted[at].partition && !excluded && positions[i] >= limit(frame.Start) && positions[i] <= limit(frame.End) {
			ids = append(ids, r.id)
		}
	}
	return ids
}

func drawFrame(t *rapid.T, pick func(int) int) plan.Frame {
	bound := func(kind plan.BoundKind) plan.FrameBound {
		if kind != plan.Preceding && kind != plan.Following {
			return plan.FrameBound{Kind: kind}
		}
		return plan.FrameBound{Kind: kind, Offset: expr.Int(types.Int8, rapid.Int64Range(0, 2500).Draw(t, "offset"))}
	}
	return plan.Frame{
		Unit: plan.FrameUnit(pick(3)), Exclude: plan.FrameExclusion(pick(4)),
		Start: bound(plan.BoundKind(pick(4))), End: bound(plan.BoundKind(1 + pick(4))),
	}
}

func TestFramesFollowTheirDefinition(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		rows := make([]row, 1+random.IntN([]int{20, 300, 7000}[random.IntN(3)]))
		partitions, keys := []int64{1, 2, 200}[random.IntN(3)], []int64{3, 90, 9000}[random.IntN(3)]
		mode := []settings.SpillMode{settings.SpillAuto, settings.SpillForce}[random.IntN(2)]
		for i := range rows {
			rows[i] = row{int64(i), random.Int64N(partitions), random.Int64N(keys)}
		}
		frame, sign := drawFrame(t, random.IntN), 1-2*random.Int64N(2)
		results := func(call plan.WindowCall, result types.Type) []types.Value {
			call.Output, call.Args, call.Frame = expr.Column{ID: 4, Type: result}, []*expr.Expr{id.Ref()}, frame
			return run(t, dir, rows, call, sign < 0, mode)
		}
		sum, filter := function.Aggregates.Must("sum", types.Int4), expr.Compare(vector.Greater, id.Ref(), expr.Int(types.Int4, 20))
		sums := results(plan.WindowCall{Aggregate: sum, Filter: filter}, types.Int8)
		firsts, lasts := results(plan.WindowCall{Func: plan.FirstValue}, types.Int4), results(plan.WindowCall{Func: plan.LastValue}, types.Int4)
		slices.SortStableFunc(rows, func(a, b row) int { return int(cmp.Or(a.partition-b.partition, sign*(a.key-b.key))) })
		for range 40 {
			at := random.IntN(len(rows))
			r := rows[at]
			want := [3]types.Value{types.Null, types.Null, types.Null}
			for i, member := range framed(rows, at, frame, sign) {
				if member > 20 {
					want[0] = types.Value{Int: want[0].Int + member}
				}
				want[2] = (types.Value{Int: member})
				if i == 0 {
					want[1] = want[2]
				}
			}
			if got := [3]types.Value{sums[r.id], firsts[r.id], lasts[r.id]}; got != want {
				t.Fatalf("%+v of %+v: sum, first and last are %v, want %v", frame, r, got, want)
			}
		}
	})
}

func TestRunningCountOfManySpilledPartitions(t *testing.T) {
	const partitions = 5000
	rows := make([]row, 40_000)
	for i := range rows {
		rows[i] = row{int64(i), int64(i % partitions), int64(i)}
	}
	call := plan.WindowCall{
		Output: expr.Column{ID: 4, Type: types.Int8}, Aggregate: function.Aggregates.Must("count"),
		Frame: plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}},
	}
	for i, got := range run(t, t.TempDir(), rows, call, false, settings.SpillForce) {
		if want := int64(i/partitions + 1); got.Int != want {
			t.Fatalf("row %d counts %d, want %d", i, got.Int, want)
		}
	}
}

func TestOnePartitionLargerThanMemory(t *testing.T) {
	const n, reach = 600_000, 200_000
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{id: int64(i), key: int64(i)}
	}
	call := plan.WindowCall{
		Output: expr.Column{ID: 4, Type: types.Int8}, Aggregate: function.Aggregates.Must("sum", types.Int4), Args: []*expr.Expr{id.Ref()},
		Frame: plan.Frame{
			Unit: plan.FrameRows, Start: plan.FrameBound{Kind: plan.CurrentRow},
			End: plan.FrameBound{Kind: plan.Following, Offset: expr.Int(types.Int8, reach)},
		},
	}
	for i, got := range run(t, t.TempDir(), rows, call, true, settings.SpillAuto) {
		least := int64(max(i-reach, 0))
		if want := (least + int64(i)) * (int64(i) - least + 1) / 2; got.Int != want {
			t.Fatalf("row %d sums to %d, want %d", i, got.Int, want)
		}
	}
}
