package txn_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// BenchmarkStartUp opens a directory that has had 100,000 commits of one row, none of them compacted or cleaned.
func BenchmarkStartUp(b *testing.B) {
	store := objecttest.NewStore(b)
	m := Must(txn.Open(Ctx, store))
	Check(Commit(m, func(tx *txn.Txn) error {
		_, err := CreateTable(tx, &catalog.Table{Header: OneColumn("t")})
		return err
	}))
	for i := range int64(100_000) {
		Check(Commit(m, Insert("t", i<<32)))
	}
	m.Close()
	for b.Loop() {
		Must(txn.Open(Ctx, store)).Close()
	}
}

func TestChangesArePrivateUntilCommitAndThenEverywhere(t *testing.T) {
	store := objecttest.NewStore(t)
	a, b := Open(t, store), Open(t, store)
	tx := Begin(a)
	Check(Perform(tx, Create("t"), Insert("t", 1), Insert("t", 2, 3), Insert("t", 4, 5), Insert("t", 6, 7, 8, 9), Insert("t", 10), View("v", "t")))
	const want = "t 0:[1 2 3] 1:[4 5] 2:[6 7 8 9] 3:[10] v"
	Expect(t, tx, want)
	Expect(t, Begin(a), "")
	Check(tx.Commit(Ctx))
	Expect(t, Begin(b), want)
	Expect(t, Begin(Open(t, store)), want)

	contents := Begin(b).Contents(IDOf(tx, "t"))
	if stats := contents.Stats[1]; contents.Rows != 10 || contents.Blocks != 4 || stats.Distinct != 10 || stats.Min.Int != 1 || stats.Max.Int != 10 {
		t.Errorf("the contents are %+v", contents)
	}
	Check(Commit(b, Truncate("t"), Insert("t", 11)))
	Expect(t, Begin(a), "t 4:[11] v")
}

func TestConflicts(t *testing.T) {
	const start = "t 0:[1] u v"
	for _, c := range []struct {
		name          string
		first, second Action
		conflict      bool
		want          string
	}{
		{"two small appends", Insert("t", 2), Insert("t", 3), false, "t 0:[1 2 3] u v"},
		{"two large appends", Insert("t", 2, 2, 2, 2), Insert("t", 3, 3, 3, 3), false, "t 0:[1] 1:[2 2 2 2] 2:[3 3 3 3] u v"},
		{"append after truncate", Truncate("t"), Insert("t", 3), false, "t 1:[3] u v"},
		{"different tables", Create("a"), Create("b"), false, "a b " + start},
		{"view of a table that grew", Insert("t", 2), View("w", "t"), false, "t 0:[1 2] u v w"},
		{"truncate after append", Insert("t", 2), Truncate("t"), true, "t 0:[1 2] u v"},
		{"drop after append", Insert("t", 2), Drop("t", false), true, "t 0:[1 2] u v"},
		{"append after drop", Drop("t", false), Insert("t", 3, 3, 3, 3), true, "u v"},
		{"two drops", Drop("t", false), Drop("t", false), true, "u v"},
		{"one name twice", Create("a"), Create("a"), true, "a " + start},
		{"drop after a new view", View("w", "t"), Drop("t", true), true, start + " w"},
		{"view after drop", Drop("t", false), View("w", "t"), true, "u v"},
		{"replace after drop", Drop("v", false), View("v", "t"), true, "t 0:[1] u"},
		{"two replacements", View("v", "t"), View("v", "u"), true, start},
	} {
		for _, refresh := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, "/refresh=", refresh), func(t *testing.T) {
				store := objecttest.NewStore(t)
				a, b := Open(t, store), Open(t, store)
				Check(Commit(a, Create("t"), Create("u"), View("v", "u"), Insert("t", 1)))
				second := Begin(b)
				Check(cmp.Or(c.second(second), Commit(a, c.first)))
				var err error
				if refresh {
					err = second.Refresh(Ctx)
				}
				if err == nil {
					err = second.Commit(Ctx)
				}
				second.Rollback()
				if c.conflict {
					ExpectCode(t, err, sqlerr.SerializationFailure)
					ExpectObjects(t, store, "data/", 0)
				} else {
					Check(err)
				}
				Expect(t, Begin(a), c.want)
			})
		}
	}
}

func TestOneStatementTruncatesDespiteAppends(t *testing.T) {
	m := Open(t, objecttest.NewStore(t))
	Check(Commit(m, Create("t")))
	tx := Begin(m)
	Check(cmp.Or(Truncate("t")(tx), Commit(m, Insert("t", 1)), tx.Autocommit(Ctx)))
	Expect(t, Begin(m), "t")
}

func TestIsolation(t *testing.T) {
	for level, want := range map[txn.Isolation]string{txn.ReadCommitted: "t 0:[1 3 2]", txn.RepeatableRead: "t 0:[1 2]"} {
		m := Open(t, objecttest.NewStore(t))
		Check(Commit(m, Create("t")))
		tx := Begin(m)
		tx.SetIsolation(level)
		Check(cmp.Or(Commit(m, Insert("t", 1)), tx.Refresh(Ctx), Insert("t", 2)(tx), Commit(m, Insert("t", 3)), tx.Refresh(Ctx)))
		Expect(t, tx, want)
		Check(tx.Commit(Ctx))
		Expect(t, Begin(m), "t 0:[1 3 2]")
	}
}

func TestSavepointsUndoChangesAndConflicts(t *testing.T) {
	store := objecttest.NewStore(t)
	m := Open(t, store)
	Check(Commit(m, Create("t"), Create("u")))
	tx := Begin(m)
	Check(Insert("t", 1)(tx))
	moment := tx.Savepoint()
	Check(cmp.Or(Perform(tx, Truncate("t"), Insert("u", 1, 2, 3, 4), Create("w")), Commit(m, Drop("u", false))))
	ExpectCode(t, tx.Refresh(Ctx), sqlerr.SerializationFailure)
	tx.RollbackTo(moment)
	Check(cmp.Or(tx.Refresh(Ctx), Insert("t", 2)(tx), tx.Commit(Ctx)))
	Expect(t, Begin(m), "t 0:[1 2]")
	if left := Must(store.List(Ctx, "data/", "")); len(left) > 0 {
		t.Errorf("rolling back left %v", left)
	}
}

func TestDependencies(t *testing.T) {
	tx := Begin(Open(t, objecttest.NewStore(t)))
	Check(Perform(tx, Create("t"), Create("u"), View("v", "t"), View("w", "v")))
	err := sqlerr.From(Drop("t", false)(tx))
	if err.Message != "cannot drop table t because other objects depend on it" || err.Detail != "view v depends on table t\nview w depends on view v" {
		t.Errorf("the error is %+v", err)
	}
	ExpectCode(t, Create("v")(tx), sqlerr.DuplicateTable)
	ExpectCode(t, View("u", "t")(tx), sqlerr.DuplicateTable)
	ExpectCode(t, tx.CreateSchema(Ctx, "public"), sqlerr.DuplicateSchema)
	Check(Perform(tx, View("v", "w"), Drop("t", false), Drop("w", true)))
	Expect(t, tx, "u")

	public := []catalog.ID{tx.Schemas()[0].ID}
	_, refused := tx.Drop(public, false)
	ExpectCode(t, refused, sqlerr.DependentObjectsStillExist)
	if cascaded := Must(tx.Drop(public, true)); len(cascaded) != 1 || tx.HasSchema("public") {
		t.Errorf("dropping the schema took %v", cascaded)
	}
	ExpectCode(t, Create("t")(tx), sqlerr.InvalidSchemaName)
}

func TestConcurrentAppendsAllCommitOnce(t *testing.T) {
	store := objecttest.NewStore(t)
	nodes := []*txn.Manager{Open(t, store), Open(t, store), Open(t, store)}
	Check(Commit(nodes[0], Create("t")))
	var clients sync.WaitGroup
	for client := range int64(12) {
		clients.Go(func() {
			for i := range int64(25) {
				Check(Commit(nodes[client%3], Insert("t", client*25+i)))
			}
		})
	}
	clients.Wait()
	values := ValuesIn(Begin(nodes[1]), "t")
	slices.Sort(values)
	if len(values) != 300 || len(slices.Compact(values)) != 300 {
		t.Errorf("the table has %v", values)
	}
}

func TestWaitingCommitsShareARecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stall atomic.Bool
		resume := make(chan struct{})
		m := Open(t, objecttest.Faulty{Store: objecttest.NewStore(t), Decide: func(verb objecttest.Verb, _ string) objecttest.Fault {
			if verb == objecttest.PutIfAbsent && stall.Swap(false) {
				<-resume
			}
			return objecttest.None
		}})
		Check(Commit(m, Create("t")))
		before, errs := m.Head().Number, make(chan error)
		stall.Store(true)
		for _, a := range []Action{Insert("t", 0), Insert("t", 1), Create("u"), Create("u"), Insert("t", 2)} {
			go func() { errs <- Commit(m, a) }()
			synctest.Wait()
		}
		close(resume)
		failures := slices.DeleteFunc([]error{<-errs, <-errs, <-errs, <-errs, <-errs}, func(err error) bool { return err == nil })
		if records := m.Head().Number - before; records != 2 || len(failures) != 1 {
			t.Fatalf("wrote %d records, with the failures %v", records, failures)
		}
		Expect(t, Begin(Open(t, m.Store())), "t 0:[0 1 2] u")
	})
}

func counted(store object.Store, requests *atomic.Int64) object.Store {
	return objecttest.Faulty{Store: store, Decide: func(objecttest.Verb, string) objecttest.Fault {
		requests.Add(1)
		return objecttest.None
	}}
}

func TestRequestsAreFew(t *testing.T) {
	var requests atomic.Int64
	store := counted(objecttest.NewStore(t), &requests)
	m, idle := Open(t, store), Open(t, store)
	Check(Commit(m, Create("t"), View("v", "t"), Insert("t", 1, 2, 3, 4)))
	atMost := func(limit int64, what string, work func()) {
		t.Helper()
		requests.Store(0)
		work()
		if requests.Load() > limit {
			t.Errorf("%s took %d requests", what, requests.Load())
		}
	}
	atMost(1, "a query", func() { Check(Commit(m)) })
	atMost(2, "a small insert", func() { Check(Commit(m, Insert("t", 5))) })
	for i := range int64(3 * 256) {
		Check(Commit(m, Insert("t", i)))
	}
	m.Close()
	var restarted *txn.Manager
	atMost(20, "starting", func() { restarted = Open(t, store) })
	atMost(256+20, "catching up", func() { Begin(idle) })
	Check(Commit(restarted, Insert("t", -1)))
	ExpectCode(t, Commit(restarted, Drop("t", false)), sqlerr.DependentObjectsStillExist)
	want := Dump(Begin(m))
	Expect(t, Begin(idle), want)
	Expect(t, Begin(restarted), want)

	Check(store.Put(Ctx, Must(store.List(Ctx, "checkpoints/", ""))[2].Name, []byte("damaged")))
	Expect(t, Begin(Open(t, store)), want)
}

func TestADamagedLogIsRefused(t *testing.T) {
	store := objecttest.NewStore(t)
	m := Open(t, store)
	Check(cmp.Or(Commit(m, Create("t")), Commit(m, Insert("t", 1)), Commit(m, Insert("t", 2))))
	name := commitlog.Name(4)
	good := string(Must(store.Get(Ctx, name)))
	for _, damage := range []func() error{
		func() error { return store.Put(Ctx, name, []byte(strings.Replace(good, `"rows":1`, `"rows":2`, 1))) },
		func() error { return store.Put(Ctx, name, Must(store.Get(Ctx, commitlog.Name(5)))) },
		func() error { return store.Delete(Ctx, name) },
	} {
		Check(damage())
		_, err := txn.Open(Ctx, store)
		ExpectCode(t, err, sqlerr.DataCorrupted)
		if !strings.Contains(err.Error(), name) {
			t.Errorf("%q does not name the record", err)
		}
	}
}
