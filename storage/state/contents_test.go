package state_test

import (
	"testing"

	"github.com/shoaldb/shoal/storage/object/objecttest"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func TestStatisticsFollowWritesOfOneRow(t *testing.T) {
	m := Open(t, objecttest.NewStore(t))
	Check(Commit(m, Create("t")))
	tx := Begin(m)
	for n := int64(1); n <= 500; n++ {
		Check(Perform(tx, Insert("t", -n), Insert("t", n), Remove("t", Among(n-1))))
		contents := tx.Contents(IDOf(tx, "t"))
		stats := contents.Stats[1]
		if contents.Rows != n+1 || stats.Min.Int != -n || stats.Max.Int != n || stats.Distinct < 0.8*float64(n) {
			t.Fatalf("after %d rounds there are %d rows, with %+v", n, contents.Rows, stats)
		}
	}
}
