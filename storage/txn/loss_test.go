package txn

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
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
		kept[name] = must(store.Get(ctx, name))
		check(store.Delete(ctx, name))
	}
	return func() {
		for name, content := range kept {
			check(store.Put(ctx, name, content))
		}
	}
}

func TestLostRecordsStopWrites(t *testing.T) {
	// The lagging node has read 3 records, and there are 15 before the evidence is made.
	for name, loss := range map[string]struct {
		evidence    func(m *Manager) error
		first, last uint64
		// startUpOnly is for a bucket, whose files a running node does not list.
		startUpOnly bool
	}{
		"the next record":      {first: 4, last: 4},
		"all but the last":     {first: 4, last: 14},
		"a checkpoint":         {evidence: func(m *Manager) error { return m.Checkpoint(ctx) }, first: 4, last: 16},
		"only a checkpoint":    {evidence: func(m *Manager) error { return m.Checkpoint(ctx) }, first: 1, last: 16},
		"a lease":              {evidence: func(m *Manager) error { return m.renewLease(ctx) }, first: 4, last: 15},
		"a file":               {evidence: func(m *Manager) error { return commit(m, insert("t", 1, 2, 3, 4)) }, first: 4, last: 16, startUpOnly: true},
		"a file and no record": {evidence: func(m *Manager) error { return commit(m, insert("t", 1, 2, 3, 4)) }, first: 1, last: 16},
	} {
		t.Run(name, func(t *testing.T) {
			onEachKindOfStore(t, func(t *testing.T, store object.Store) {
				m := open(t, store)
				check(commit(m, create("t")))
				lagging := open(t, store)
				for range 12 {
					check(commit(m, insert("t", 1)))
				}
				if loss.evidence != nil {
					check(loss.evidence(m))
				}
				want := valuesIn(begin(m), "t")
				undo := deleteRecords(store, loss.first, loss.last)
				before := len(must(store.List(ctx, "log/", "")))
				_, err := Open(ctx, store)
				expectCode(t, err, sqlerr.DataCorrupted)
				if !loss.startUpOnly || strings.HasSuffix(t.Name(), "directory") {
					expectCode(t, commit(lagging, insert("t", 9)), sqlerr.DataCorrupted)
					_, err = lagging.Begin(ctx, Options{})
					expectCode(t, err, sqlerr.DataCorrupted)
				}
				if after := len(must(store.List(ctx, "log/", ""))); after != before {
					t.Fatalf("the log had %d records, and has %d", before, after)
				}
				undo()
				if got := valuesIn(begin(lagging), "t"); !slices.Equal(got, want) {
					t.Errorf("with the records put back it has %v, want %v", got, want)
				}
			})
		})
	}
}

func TestANodeDoesNotGoOnFromARecordThatIsGone(t *testing.T) {
	onEachKindOfStore(t, func(t *testing.T, store object.Store) {
		m := open(t, store)
		check(commit(m, create("t")))
		lagging := open(t, store)
		check(commit(m, insert("t", 1)))
		deleteRecords(store, 4, 4)
		expectCode(t, commit(m, insert("t", 2)), sqlerr.DataCorrupted)
		// Nothing in the store tells this one of the loss.
		check(commit(lagging, insert("t", 3)))
		expectCode(t, commit(m, insert("t", 2)), sqlerr.DataCorrupted)
	})
}

func TestHistoryAndBackupsNoticeLostRecords(t *testing.T) {
	store, other := objecttest.NewStore(t), objecttest.NewStore(t)
	m := open(t, store)
	check(cmp.Or(commit(m, create("t")), m.Checkpoint(ctx)))
	deleteRecords(store, 1, 2)
	expectCode(t, begin(open(t, store)).Commits(ctx, func(Commit) {}), sqlerr.DataCorrupted)
	open(t, other)
	if _, err := Backup(ctx, other, store, func(_, _ int64) {}); err == nil {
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
	a, b := open(t, store), open(t, store)
	listed = nil
	check(commit(a, create("t")))
	for i := range 20 {
		check(commit([]*Manager{a, b}[i/2%2], insert("t", 1, 2, 3, 4)))
	}
	if len(listed) > 0 {
		t.Errorf("it listed %q", listed)
	}
}
