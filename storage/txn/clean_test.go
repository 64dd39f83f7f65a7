package txn

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

// cleanUp runs rounds, with no history, until they have nothing left to do. The other nodes renew their leases in between.
func cleanUp(m *Manager, others ...*Manager) {
	cleaner := m.NewCleaner(newReader(m.store))
	for range 4 {
		for _, other := range others {
			must(other.latest(ctx))
			check(other.renewLease(ctx))
		}
		must(cleaner.Clean(ctx, 0))
	}
}

func expectObjects(t *testing.T, store object.Store, folder string, want int) {
	t.Helper()
	if found := must(store.List(ctx, folder, "")); len(found) != want {
		t.Fatalf("%s has %d objects, want %d: %v", folder, len(found), want, found)
	}
}

func at(m *Manager, number uint64) (tx, past *Txn, err error) {
	tx = begin(m)
	past, err = tx.At(function.NewEnv(ctx), fmt.Sprint(number))
	return tx, past, err
}

func TestCleanUpLeavesOnlyWhatIsLive(t *testing.T) {
	store := objecttest.NewStore(t)
	m, idle := open(t, store), open(t, store)
	check(commit(m, create("t"), create("u"), insert("t", 1, 2, 3, 4), insert("t", 5), insert("u", 1, 2, 3, 4)))
	early := m.head.Load().number
	check(cmp.Or(commit(m, drop("u", false)), compact(m, "t", everyBlock), store.Put(ctx, "data/1/mine.parquet", []byte("not Shoal's"))))

	must(m.NewCleaner(newReader(store)).Clean(ctx, time.Hour))
	expectObjects(t, store, "data/", 7)

	cleanUp(m)
	expectObjects(t, store, "data/", 3)
	expectObjects(t, store, "moves/", 0)
	expectObjects(t, store, "checkpoints/", 1)
	if r := must(m.log.Read(ctx, early)); !r.IsTombstone() || r.ID == "" || r.Transactions != nil {
		t.Errorf("an old record is %+v", r)
	}
	tx, _, err := at(m, early)
	tx.Rollback()
	expectCode(t, err, sqlerr.SnapshotTooOld)

	last := m.head.Load().number
	if cleanUp(m); m.head.Load().number != last {
		t.Error("cleaning an idle store goes on committing")
	}
	// A node that has slept through it all finds tombstones where it would write, and where it would read.
	must(idle.newID(ctx))
	for _, node := range []*Manager{idle, open(t, store)} {
		expect(t, begin(node), "t 2:[5 4 3 2] 3:[1]")
	}
	check(store.Delete(ctx, must(store.List(ctx, "checkpoints/", ""))[0].Name))
	_, err = Open(ctx, store)
	if expectCode(t, err, sqlerr.DataCorrupted); !strings.Contains(err.Error(), "checkpoints/") {
		t.Errorf("%q does not name the checkpoint", err)
	}
}

func TestLeasesHoldCleanUpBack(t *testing.T) {
	store := objecttest.NewStore(t)
	m, other := open(t, store), open(t, store)
	check(commit(m, create("t"), create("loaded"), insert("t", 1, 2, 3, 4)))
	before := m.head.Load().number
	reader, loader := begin(other), begin(other)
	check(cmp.Or(insert("loaded", 5, 6, 7, 8)(loader), commit(m, truncate("t"))))
	cleanUp(m, other)
	expect(t, reader, "loaded t 0:[1 2 3 4]")
	tx, past, err := at(other, before)
	check(cmp.Or(err, loader.Commit(ctx)))
	reader.Rollback()
	cleanUp(m, other)
	expect(t, past, "loaded t 0:[1 2 3 4]")
	tx.Rollback()
	cleanUp(m, other)
	expectObjects(t, store, "data/", 2)
	expect(t, begin(m), "loaded 0:[5 6 7 8] t")
}

func TestWhatOutlivesItsLeaseFailsCleanly(t *testing.T) {
	root := t.TempDir()
	store := must(object.Open(ctx, root, object.Options{Sync: func(*os.File) error { return nil }}))
	m, stalled := open(t, store), open(t, store)
	check(commit(m, create("t"), insert("t", 1, 2, 3, 4)))
	tx := begin(stalled)
	check(cmp.Or(insert("t", 5, 6, 7, 8)(tx), stalled.renewLease(ctx), compact(m, "t", everyBlock)))
	cleanUp(m)
	expectObjects(t, store, "data/", 6)

	check(os.Chtimes(filepath.Join(root, stalled.lease.name), time.Time{}, time.Now().Add(-time.Hour)))
	cleanUp(m)
	expectObjects(t, store, "data/", 2)
	expectObjects(t, store, leaseFolder, 1)
	expectCode(t, stalled.Explain(ctx, tx.Generation(), remove("t", among(1))(tx)), sqlerr.SnapshotTooOld)
	expectCode(t, tx.Commit(ctx), sqlerr.SerializationFailure)
	expect(t, begin(stalled), "t 1:[4 3 2 1]")
}

func TestTemporaryFilesLastAsLongAsTheirNode(t *testing.T) {
	store := objecttest.NewStore(t)
	m, other := open(t, store), open(t, store)
	tx := must(other.Begin(ctx, Options{Temp: other.NewTemp()}))
	header := oneColumn("scratch")
	header.Name.Schema = catalog.TempSchema
	table := must(tx.CreateTable(ctx, &catalog.Table{Header: header, RowsPerBlock: 4}))
	check(insertRows(tx, table, &vector.Batch{Len: 4, Columns: []*vector.Vector{vector.Of(types.Int8, []int64{1, 2, 3, 4})}}))
	check(cmp.Or(tx.Commit(ctx), commit(m, create("t"), insert("t", 1, 2, 3, 4)), commit(m, drop("t", false))))
	cleanUp(m, other)
	expectObjects(t, store, "data/", 0)
	expectObjects(t, store, "temp/", 2)
	other.Close()
	cleanUp(m)
	expectObjects(t, store, "temp/", 0)
}

func TestABackupIsLeasedAndCleansItsInheritedFiles(t *testing.T) {
	from, to := objecttest.NewStore(t), objecttest.NewStore(t)
	m := open(t, from)
	check(commit(m, create("t")))
	for i := range int64(20) {
		check(commit(m, insert("t", i, i, i, i)))
	}
	check(compact(m, "t", everyBlock))
	check(compact(m, "t", func(b Block) bool { return b.Number%2 == 0 }))
	cleanUp(m)
	tx := begin(m)
	want := dump(tx)
	tx.Rollback()
	must(Backup(ctx, from, to, func(int64, int64) {
		check(commit(m, truncate("t")))
		cleanUp(m)
	}))
	cleanUp(m)
	expectObjects(t, from, "data/", 0)

	copied := open(t, to)
	cleanUp(copied)
	tx = begin(copied)
	expect(t, tx, want)
	check(cmp.Or(drop("t", false)(tx), tx.Commit(ctx)))
	cleanUp(copied)
	expectObjects(t, to, "data/", 0)
}

func TestAStalledWriterKnowsItsOwnTombstone(t *testing.T) {
	store := objecttest.NewStore(t)
	m, puts := open(t, store), 0
	stalled := open(t, objecttest.Faulty{Store: store, Decide: func(verb objecttest.Verb, name string) objecttest.Fault {
		if verb != objecttest.PutIfAbsent || name != commitlog.Name(4) {
			return objecttest.None
		} else if puts++; puts == 1 {
			return objecttest.LoseReply
		}
		check(commit(m, insert("t", 2)))
		cleanUp(m)
		return objecttest.None
	}})
	check(cmp.Or(commit(m, create("t")), commit(stalled, insert("t", 1))))
	if got := valuesIn(begin(m), "t"); !slices.Equal(got, []int64{1, 2}) || !must(m.log.Read(ctx, 4)).IsTombstone() {
		t.Errorf("the table has %v", got)
	}
}

// BenchmarkStartUp opens a directory that has had 100,000 commits of one row, none of them compacted or cleaned.
func BenchmarkStartUp(b *testing.B) {
	store := objecttest.NewStore(b)
	m := must(Open(ctx, store))
	check(commit(m, func(tx *Txn) error {
		_, err := tx.CreateTable(ctx, &catalog.Table{Header: oneColumn("t")})
		return err
	}))
	for i := range int64(100_000) {
		check(commit(m, insert("t", i<<32)))
	}
	m.Close()
	for b.Loop() {
		must(Open(ctx, store)).Close()
	}
}
