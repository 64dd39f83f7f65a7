package txn_test

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func onEachKindOfStore(t *testing.T, test func(t *testing.T, store object.Store)) {
	t.Run("directory", func(t *testing.T) { test(t, objecttest.NewStore(t)) })
	t.Run("bucket", func(t *testing.T) { test(t, objecttest.NewBucket(t, nil).Open()) })
}

// deleteRecords returns what puts them back.
func deleteRecords(store object.Store, first, last uint64) (undo func()) {
	time.Sleep(20 * time.Millisecond) // so that a coarse clock tells this from the commits
	kept := map[string][]byte{}
	for number := first; number <= last; number++ {
		name := commitlog.Name(number)
		kept[name] = Must(store.Get(Ctx, name))
		Check(store.Delete(Ctx, name))
	}
	return func() {
		for name, content := range kept {
			Check(store.Put(Ctx, name, content))
		}
	}
}

func TestLostRecordsStopWrites(t *testing.T) {
	// The lagging node has read 3 records, and there are 15 before the evidence is made.
	for name, loss := range map[string]struct {
		evidence    func(m *txn.Manager) error
		first, last uint64
		// startUpOnly is for a bucket, whose files a running node does not list.
		startUpOnly bool
	}{
		"the next record":      {first: 4, last: 4},
		"all but the last":     {first: 4, last: 14},
		"a checkpoint":         {evidence: func(m *txn.Manager) error { return m.Checkpoint(Ctx) }, first: 4, last: 16},
		"only a checkpoint":    {evidence: func(m *txn.Manager) error { return m.Checkpoint(Ctx) }, first: 1, last: 16},
		"a lease":              {evidence: func(m *txn.Manager) error { return m.RenewLease(Ctx) }, first: 4, last: 15},
		"a file":               {evidence: func(m *txn.Manager) error { return Commit(m, Insert("t", 1, 2, 3, 4)) }, first: 4, last: 16, startUpOnly: true},
		"a file and no record": {evidence: func(m *txn.Manager) error { return Commit(m, Insert("t", 1, 2, 3, 4)) }, first: 1, last: 16},
	} {
		t.Run(name, func(t *testing.T) {
			onEachKindOfStore(t, func(t *testing.T, store object.Store) {
				m := Open(t, store)
				Check(Commit(m, Create("t")))
				lagging := Open(t, store)
				for range 12 {
					Check(Commit(m, Insert("t", 1)))
				}
				if loss.evidence != nil {
					Check(loss.evidence(m))
				}
				want := ValuesIn(Begin(m), "t")
				undo := deleteRecords(store, loss.first, loss.last)
				before := len(Must(store.List(Ctx, "log/", "")))
				_, err := txn.Open(Ctx, store)
				ExpectCode(t, err, sqlerr.DataCorrupted)
				if !loss.startUpOnly || strings.HasSuffix(t.Name(), "directory") {
					ExpectCode(t, Commit(lagging, Insert("t", 9)), sqlerr.DataCorrupted)
					_, err = lagging.Begin(Ctx, txn.Options{})
					ExpectCode(t, err, sqlerr.DataCorrupted)
				}
				if after := len(Must(store.List(Ctx, "log/", ""))); after != before {
					t.Fatalf("the log had %d records, and has %d", before, after)
				}
				undo()
				if got := ValuesIn(Begin(lagging), "t"); !slices.Equal(got, want) {
					t.Errorf("with the records put back it has %v, want %v", got, want)
				}
			})
		})
	}
}

func TestANodeDoesNotGoOnFromARecordThatIsGone(t *testing.T) {
	onEachKindOfStore(t, func(t *testing.T, store object.Store) {
		m := Open(t, store)
		Check(Commit(m, Create("t")))
		lagging := Open(t, store)
		Check(Commit(m, Insert("t", 1)))
		deleteRecords(store, 4, 4)
		ExpectCode(t, Commit(m, Insert("t", 2)), sqlerr.DataCorrupted)
		// Nothing in the store tells this one of the loss.
		Check(Commit(lagging, Insert("t", 3)))
		ExpectCode(t, Commit(m, Insert("t", 2)), sqlerr.DataCorrupted)
	})
}

func TestHistoryAndBackupsNoticeLostRecords(t *testing.T) {
	store, other := objecttest.NewStore(t), objecttest.NewStore(t)
	m := Open(t, store)
	Check(cmp.Or(Commit(m, Create("t")), m.Checkpoint(Ctx)))
	deleteRecords(store, 1, 2)
	ExpectCode(t, Begin(Open(t, store)).Commits(Ctx, func(txn.Commit) {}), sqlerr.DataCorrupted)
	Open(t, other)
	if _, err := backup.Copy(Ctx, other, store, func(_, _ int64) {}); err == nil {
		t.Error("a backup was written into the gap")
	}
}

func TestACommitToADirectoryListsNothing(t *testing.T) {
	var mu sync.Mutex
	var listed []string
	store := objecttest.Faulty{Store: objecttest.NewStore(t), Decide: func(verb objecttest.Verb, name string) objecttest.Fault {
		mu.Lock()
		defer mu.Unlock()
		if verb == objecttest.List {
			listed = append(listed, name)
		}
		return objecttest.None
	}}
	a, b := Open(t, store), Open(t, store)
	listed = nil
	Check(Commit(a, Create("t")))
	for i := range 20 {
		Check(Commit([]*txn.Manager{a, b}[i/2%2], Insert("t", 1, 2, 3, 4)))
	}
	if len(listed) > 0 {
		t.Errorf("it listed %q", listed)
	}
}
