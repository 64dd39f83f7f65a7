package gc_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/gc"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func at(m *txn.Manager, number uint64) (tx, past *txn.Txn, err error) {
	tx = Begin(m)
	past, err = tx.At(function.NewEnv(Ctx), fmt.Sprint(number))
	return tx, past, err
}

func TestCleanUpLeavesOnlyWhatIsLive(t *testing.T) {
	store := objecttest.NewStore(t)
	m, idle := Open(t, store), Open(t, store)
	Check(Commit(m, Create("t"), Create("u"), Insert("t", 1, 2, 3, 4), Insert("t", 5), Insert("u", 1, 2, 3, 4)))
	early := m.Head().Number
	Check(cmp.Or(Commit(m, Drop("u", false)), Compact(m, "t", EveryBlock), store.Put(Ctx, "data/1/mine.parquet", []byte("not Shoal's"))))

	Must(gc.New(m, NewReader(store)).Collect(Ctx, time.Hour))
	ExpectObjects(t, store, "data/", 7)

	CleanUp(m)
	ExpectObjects(t, store, "data/", 3)
	ExpectObjects(t, store, "moves/", 0)
	ExpectObjects(t, store, "checkpoints/", 1)
	if r := Logged(m.Store(), early); !r.IsTombstone() || r.ID == "" || r.Transactions != nil {
		t.Errorf("an old record is %+v", r)
	}
	tx, _, err := at(m, early)
	tx.Rollback()
	ExpectCode(t, err, sqlerr.SnapshotTooOld)

	last := m.Head().Number
	CleanUp(m)
	if m.Head().Number != last {
		t.Error("cleaning an idle store goes on committing")
	}
	// A node that has slept through it all finds tombstones where it would write, and where it would read.
	Must(idle.Propose(Ctx, "nothing", state.Proposal{}))
	for _, node := range []*txn.Manager{idle, Open(t, store)} {
		Expect(t, Begin(node), "t 2:[5 4 3 2] 3:[1]")
	}
	Check(store.Delete(Ctx, Must(store.List(Ctx, "checkpoints/", ""))[0].Name))
	_, err = txn.Open(Ctx, store)
	ExpectCode(t, err, sqlerr.DataCorrupted)
	if !strings.Contains(err.Error(), "checkpoints/") {
		t.Errorf("%q does not name the checkpoint", err)
	}
}

func TestLeasesHoldCleanUpBack(t *testing.T) {
	store := objecttest.NewStore(t)
	m, other := Open(t, store), Open(t, store)
	Check(Commit(m, Create("t"), Create("loaded"), Insert("t", 1, 2, 3, 4)))
	before := m.Head().Number
	reader, loader := Begin(other), Begin(other)
	Check(cmp.Or(Insert("loaded", 5, 6, 7, 8)(loader), Commit(m, Truncate("t"))))
	CleanUp(m, other)
	Expect(t, reader, "loaded t 0:[1 2 3 4]")
	tx, past, err := at(other, before)
	Check(cmp.Or(err, loader.Commit(Ctx)))
	reader.Rollback()
	CleanUp(m, other)
	Expect(t, past, "loaded t 0:[1 2 3 4]")
	tx.Rollback()
	CleanUp(m, other)
	ExpectObjects(t, store, "data/", 2)
	Expect(t, Begin(m), "loaded 0:[5 6 7 8] t")
}

func TestWhatOutlivesItsLeaseFailsCleanly(t *testing.T) {
	root := t.TempDir()
	store := Must(object.Open(Ctx, root, object.Options{Sync: func(*os.File) error { return nil }}))
	m, stalled := Open(t, store), Open(t, store)
	Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 4)))
	tx := Begin(stalled)
	Check(cmp.Or(Insert("t", 5, 6, 7, 8)(tx), stalled.RenewLease(Ctx), Compact(m, "t", EveryBlock)))
	stalledLease := Must(store.List(Ctx, "leases/", ""))[0].Name
	CleanUp(m)
	ExpectObjects(t, store, "data/", 6)

	Check(os.Chtimes(filepath.Join(root, stalledLease), time.Time{}, time.Now().Add(-time.Hour)))
	CleanUp(m)
	ExpectObjects(t, store, "data/", 2)
	ExpectObjects(t, store, "leases/", 1)
	ExpectCode(t, stalled.Explain(Ctx, tx.Generation(), Remove("t", Among(1))(tx)), sqlerr.SnapshotTooOld)
	ExpectCode(t, tx.Commit(Ctx), sqlerr.SerializationFailure)
	Expect(t, Begin(stalled), "t 1:[4 3 2 1]")
}

func TestTemporaryFilesLastAsLongAsTheirNode(t *testing.T) {
	store := objecttest.NewStore(t)
	m, other := Open(t, store), Open(t, store)
	tx := Must(other.Begin(Ctx, txn.Options{Temp: other.NewTemp()}))
	header := OneColumn("scratch")
	header.Name.Schema = catalog.TempSchema
	table := Must(CreateTable(tx, &catalog.Table{Header: header, RowsPerBlock: 4}))
	Check(InsertRows(tx, table, &vector.Batch{Len: 4, Columns: []*vector.Vector{vector.Of(types.Int8, []int64{1, 2, 3, 4})}}))
	Check(cmp.Or(tx.Commit(Ctx), Commit(m, Create("t"), Insert("t", 1, 2, 3, 4)), Commit(m, Drop("t", false))))
	CleanUp(m, other)
	ExpectObjects(t, store, "data/", 0)
	ExpectObjects(t, store, "temp/", 2)
	other.Close()
	CleanUp(m)
	ExpectObjects(t, store, "temp/", 0)
}

func TestAStalledWriterKnowsItsOwnTombstone(t *testing.T) {
	store := objecttest.NewStore(t)
	m, puts := Open(t, store), 0
	stalled := Open(t, objecttest.Faulty{Store: store, Decide: func(verb objecttest.Verb, name string) objecttest.Fault {
		if verb != objecttest.PutIfAbsent || name != commitlog.Name(4) {
			return objecttest.None
		}
		puts++
		if puts == 1 {
			return objecttest.LoseReply
		}
		Check(Commit(m, Insert("t", 2)))
		CleanUp(m)
		return objecttest.None
	}})
	Check(cmp.Or(Commit(m, Create("t")), Commit(stalled, Insert("t", 1))))
	if got := ValuesIn(Begin(m), "t"); !slices.Equal(got, []int64{1, 2}) || !Logged(m.Store(), 4).IsTombstone() {
		t.Errorf("the table has %v", got)
	}
}

// watchedStore notes the segment indexes that are read, and the folders of tables that are listed.
func watchedStore(store object.Store) (_ object.Store, take func() []string) {
	var mu sync.Mutex
	var requests []string
	watched := objecttest.Faulty{Store: store, Decide: func(verb objecttest.Verb, name string) objecttest.Fault {
		mu.Lock()
		defer mu.Unlock()
		// The search for lost records lists all of data/ too, at times of its own.
		if verb != objecttest.Delete && strings.HasPrefix(name, "data/") && name != "data/" {
			requests = append(requests, string(verb)+" "+name)
		}
		return objecttest.None
	}}
	return watched, func() (taken []string) {
		mu.Lock()
		defer mu.Unlock()
		taken, requests = requests, nil
		return taken
	}
}

// lag has a lease keep the horizon behind the newest record, as history_retention does.
func lag(t *testing.T, m *txn.Manager, name string) (release func()) {
	tx := Begin(m)
	Check(Commit(m, Create(name)))
	t.Cleanup(tx.Rollback)
	return tx.Rollback
}

func TestARoundReadsAndListsOnlyWhatHasChanged(t *testing.T) {
	store := objecttest.NewStore(t)
	watched, take := watchedStore(store)
	m := Open(t, watched)
	Check(Commit(m, Create("t"), Create("u"), Insert("t", 1, 2, 3, 4), Insert("u", 5, 6, 7, 8)))
	dropped := m.Head().Named(state.DefaultDatabaseID, Public("u")).ID
	release := lag(t, m, "a")
	Check(Commit(m, Drop("u", false)))
	later := lag(t, m, "b")
	// Without room in the cache, every index that is needed is read.
	collector := gc.New(m, block.NewReader(watched, cache.New(memory.NewBudget(1))))
	Must(collector.Collect(Ctx, 0))
	ExpectObjects(t, store, "data/", 4)

	take()
	release()
	done := Must(collector.Collect(Ctx, 0))
	if got, want := take(), []string{fmt.Sprintf("list data/%d/", dropped)}; !slices.Equal(got, want) || done.Files != 2 {
		t.Errorf("deleting %d files took the requests %q, want 2 and %q", done.Files, got, want)
	}

	Check(store.Put(Ctx, "data/1/1-"+strings.Repeat("a", 26)+".parquet", []byte("of a writer that died")))
	for range 14 {
		Must(collector.Collect(Ctx, 0))
	}
	if got := take(); got != nil {
		t.Errorf("rounds with nothing to do made the requests %q", got)
	}
	ExpectObjects(t, store, "data/", 3)
	Must(collector.Collect(Ctx, 0))
	ExpectObjects(t, store, "data/", 2)
	later()
	Expect(t, Begin(m), "a b t 0:[1 2 3 4]")
}

func TestFilesThatComeAndGoBetweenRoundsAreDeleted(t *testing.T) {
	store := objecttest.NewStore(t)
	m := Open(t, store)
	collector := gc.New(m, NewReader(store))
	Check(Commit(m, Create("t")))
	Must(collector.Collect(Ctx, 0))
	Check(Commit(m, Insert("t", 1, 2, 3, 4)))
	Check(Commit(m, Truncate("t")))
	Must(collector.Collect(Ctx, 0))
	ExpectObjects(t, store, "data/", 0)
}
