package txn_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// wideTable creates a table of 20 columns, with one row.
func wideTable(number int64) Action {
	return func(tx *txn.Txn) error {
		header, row := catalog.Header{Name: Public(fmt.Sprint("table_", number))}, &vector.Batch{Len: 1}
		for i := range int64(20) {
			header.Columns = append(header.Columns, catalog.Column{Name: fmt.Sprint("column_", i), Type: types.Int8})
			row.Columns = append(row.Columns, vector.Of(types.Int8, []int64{20*number + i}))
		}
		return InsertRows(tx, Must(CreateTable(tx, &catalog.Table{Header: header})), row)
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	// A sync.Pool lets go only at the second collection.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkOpenManyTables opens a store from a checkpoint, and reports the heap that this keeps alive.
func BenchmarkOpenManyTables(b *testing.B) {
	for _, count := range []int64{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			store := objecttest.NewStore(b)
			m := Must(txn.Open(Ctx, store))
			for from := int64(0); from < count; from += 1000 {
				var actions []Action
				for i := range int64(1000) {
					actions = append(actions, wideTable(from+i))
				}
				Check(Commit(m, actions...))
			}
			Check(m.Checkpoint(Ctx))
			m.Close()
			m = nil
			before := liveHeap()
			for b.Loop() {
				m = Must(txn.Open(Ctx, store))
				m.Close()
			}
			b.ReportMetric((liveHeap()-before)/(1<<20), "heap-MB")
			checkpoints := Must(m.Store().List(Ctx, "checkpoints/", ""))
			b.ReportMetric(float64(checkpoints[len(checkpoints)-1].Size)/(1<<20), "checkpoint-MB")
		})
	}
}
