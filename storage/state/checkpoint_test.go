package state_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/state"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// withPartitions returns a snapshot whose table has a default partition and so many ranges, made in random order.
func withPartitions(count int) (*state.Snapshot, catalog.ID) {
	const table, schema = 20_000, 2200
	s := Must(state.Empty().After(&state.Record{Number: 1, Transactions: []state.Transaction{state.Genesis(1)}})).Draft()
	d := &state.Definition{ID: table, Kind: state.KindTable, Parent: schema, Name: "t", Strategy: "range", PartitionBy: []catalog.ColumnID{1}, Buckets: 1}
	d.SetColumns(state.NumberColumns(OneColumn("t").Columns))
	Must(s.Apply(state.Change{Create: d}, nil))
	for i, from := range rand.Perm(count + 1) {
		bound := catalog.Bound{Default: from == count, From: catalog.RangeEnd{Values: []types.Value{{Int: int64(from)}}}, To: catalog.RangeEnd{Values: []types.Value{{Int: int64(from + 1)}}}}
		Must(s.Apply(state.Change{Create: &state.Definition{
			ID: catalog.ID(table + 1 + i), Kind: state.KindPartition, Parent: schema, Name: fmt.Sprint("p", i),
			PartitionOf: table, Bound: block.EncodeBound(s.Get(table).Table(), bound), Buckets: 1,
		}}, nil))
	}
	return s, table
}

func TestACheckpointKeepsTheOrderOfPartitions(t *testing.T) {
	s, table := withPartitions(50)
	want, got := s.Get(table).Table().Partitioning, Must(s.Checkpoint().Load()).Get(table).Table().Partitioning
	if len(want.Partitions) != 51 || !reflect.DeepEqual(got, want) {
		t.Errorf("the partitions are %+v, want %+v", got, want)
	}
}

func TestACheckpointKeepsPartitionsWhoseIdsAreBelowTheirTables(t *testing.T) {
	s, table := withPartitions(0)
	root := s.Get(table)
	for id := table - 1; id > table-4; id-- {
		parent, bound := id+1, []byte(nil)
		if parent == table {
			bound = block.EncodeBound(root.Table(), catalog.Bound{To: catalog.RangeEnd{Max: true}})
		}
		Must(s.Apply(state.Change{Create: &state.Definition{
			ID: id, Kind: state.KindPartition, Parent: root.Parent, Name: fmt.Sprint("below", id), PartitionOf: parent, Bound: bound, Buckets: 1,
			Strategy: "list", PartitionBy: root.PartitionBy,
		}}, nil))
	}
	want, got := s.Get(table).Table().Partitioning, Must(s.Checkpoint().Load()).Get(table).Table().Partitioning
	if !reflect.DeepEqual(got, want) || got.Partition(table-3) == nil {
		t.Errorf("the partitions are %+v, want %+v", got, want)
	}
}

func TestACheckpointKeepsWorkloadGroups(t *testing.T) {
	s, _ := withPartitions(0)
	Must(s.Apply(state.Change{Workload: &state.WorkloadChange{Name: "etl", Create: true, Options: map[string]string{"max_temp": "2kB"}}}, nil))
	Must(s.Apply(state.Change{Workload: &state.WorkloadChange{Name: "etl", Options: map[string]string{"cpu_weight": "5"}}}, nil))
	got, _ := Must(s.Checkpoint().Load()).WorkloadGroup("etl")
	if want := (settings.WorkloadGroup{Name: "etl", CPUWeight: 5, MaxTemp: 2048, MaxQueued: -1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func BenchmarkLoadCheckpoint(b *testing.B) {
	for _, count := range []int{2000, 20_000} {
		s, _ := withPartitions(count)
		c := s.Checkpoint()
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				Must(c.Load())
			}
		})
	}
}

func TestSparseSketchesAndBoundsAreOnlyInFormat2(t *testing.T) {
	for want, store := range map[int]object.Store{2048: InFormat1(objecttest.NewStore(t)), 4 * 3: objecttest.NewStore(t)} {
		m := Open(t, store)
		Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 4)))
		written := Logged(store, m.Head().Number).Transactions[0].Changes[1].Append
		Check(Compact(m, "t", EveryBlock))
		compacted := Logged(store, m.Head().Number).Transactions[0].Changes[0].Compact.Into[0]
		entries := m.Head().Checkpoint().Entries
		last := entries[len(entries)-1]
		for _, bounds := range [][]byte{written.Bounds, compacted.Bounds, last.Segments[0].Bounds} {
			if (len(bounds) > 0) != (m.Format() == 2) {
				t.Errorf("format %d: a segment has the bounds %v", m.Format(), bounds)
			}
		}
		for _, summary := range []block.Summary{written.Summary, compacted.Summary, last.Summary} {
			if got := len(summary[0].Sketch); got != want || summary.Stats(4)[1].Distinct != 4 {
				t.Errorf("format %d: a sketch of four values has %d bytes, want %d", m.Format(), got, want)
			}
		}
	}
}
