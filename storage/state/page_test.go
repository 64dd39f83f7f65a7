package state_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// manyTables commits the tables t0, t1 and so on, of which t0 and every tenth has a file, and the view v of t1.
func manyTables(m *txn.Manager, count int64) {
	var actions []Action
	for i := range count {
		name, values := fmt.Sprint("t", i), []int64{i}
		if i%10 == 0 {
			values = []int64{i, i, i, i}
		}
		actions = append(actions, Create(name), Insert(name, values...))
		if i == 1 {
			actions = append(actions, View("v", "t1"))
		}
	}
	Check(Commit(m, actions...))
	Check(m.Checkpoint(Ctx))
}

func TestOnlyFormat2HasPages(t *testing.T) {
	old, m := Open(t, InFormat1(objecttest.NewStore(t))), Open(t, objecttest.NewStore(t))
	manyTables(old, 130)
	manyTables(m, 130)
	plain, paged := old.Head().Checkpoint(), m.Head().Checkpoint()
	const inPages, newRoles = 128, 3
	if len(plain.Pages) != 0 || len(paged.Pages) != 2 || len(plain.Entries)+newRoles != len(paged.Entries)+inPages {
		t.Errorf("format 1 has %d pages and %d entries, and format 2 has %d and %d", len(plain.Pages), len(plain.Entries), len(paged.Pages), len(paged.Entries))
	}
	Expect(t, Begin(Open(t, m.Store())), Dump(Begin(old)))
}

func TestPagedEntriesConflictAndDependAsOthersDo(t *testing.T) {
	store := objecttest.NewStore(t)
	manyTables(Open(t, store), 130)
	m := Open(t, store)
	ExpectCode(t, Commit(m, Drop("t1", false)), sqlerr.DependentObjectsStillExist)
	ExpectCode(t, Commit(m, Create("t2")), sqlerr.DuplicateTable)
	first, second := Begin(m), Begin(m)
	Check(Perform(first, Remove("t3", Among(3))))
	Check(Perform(second, Remove("t3", Among(3))))
	Check(first.Commit(Ctx))
	ExpectCode(t, second.Commit(Ctx), sqlerr.SerializationFailure)
	Check(Commit(m, Drop("t1", true), Create("v"), Insert("v", 7), Insert("t4", 5)))
	tx := Begin(Open(t, store))
	if got := fmt.Sprint(tx.Relation(Public("t1")), ValuesIn(tx, "v"), ValuesIn(tx, "t3"), ValuesIn(tx, "t4")); got != "<nil> [7] [] [4 5]" {
		t.Errorf("t1, v, t3 and t4 are %s", got)
	}
}

// Each node starts from the checkpoint of the one before, after clean-up has left nothing else.
func TestPagesSurviveChangesRestartsCleanUpAndBackup(t *testing.T) {
	store, random := objecttest.NewStore(t), rand.New(rand.NewPCG(1, 2))
	m, model := Open(t, store), map[string][]int64{}
	manyTables(m, 260)
	Check(Commit(m, Drop("v", false)))
	for i := range int64(260) {
		model[fmt.Sprint("t", i)] = ValuesIn(Begin(m), fmt.Sprint("t", i))
	}
	expect := func(m *txn.Manager) {
		t.Helper()
		tx := Begin(m)
		defer tx.Rollback()
		var names []string
		for _, relation := range tx.Relations() {
			name := relation.Describe().Name.Name
			names = append(names, name)
			if got := slices.Sorted(slices.Values(ValuesIn(tx, name))); !slices.Equal(got, model[name]) {
				t.Fatalf("%s has %v, want %v", name, got, model[name])
			}
		}
		if want := slices.Sorted(maps.Keys(model)); !slices.Equal(names, want) {
			t.Fatalf("the tables are %s, want %s", strings.Join(names, " "), strings.Join(want, " "))
		}
	}
	for round := range int64(8) {
		m.Close()
		m = Open(t, store)
		for range 1 << (round % 6) {
			name, value := fmt.Sprint("t", random.IntN(280)), 1000+round
			values, exists := model[name]
			switch choice := random.IntN(5); {
			case !exists:
				Check(Commit(m, Create(name)))
				model[name] = nil
			case choice == 0:
				Check(Commit(m, Drop(name, false)))
				delete(model, name)
			case choice == 1:
				Check(Commit(m, Drop(name, false), Create(name), Insert(name, value)))
				model[name] = []int64{value}
			case choice == 2:
				Check(Commit(m, Insert(name, value, value, value, value)))
				model[name] = append(values, value, value, value, value)
			case choice == 3:
				Check(Commit(m, Insert(name, value, -1)))
				Check(Commit(m, Remove(name, Among(-1))))
				model[name] = append(values, value)
			default:
				Check(Commit(m, Truncate(name)))
				model[name] = nil
			}
		}
		CleanUp(m)
		expect(m)
	}
	if pages := len(m.Head().Checkpoint().Pages); pages < 3 {
		t.Errorf("there are only %d pages", pages)
	}
	copied := objecttest.NewStore(t)
	Must(backup.Copy(Ctx, store, copied, func(int64, int64) {}))
	restored := Open(t, copied)
	expect(restored)
	for name := range model {
		if e := restored.Head().Named(state.DefaultDatabaseID, Public(name)); e.Defined != 1 || e.Written != 0 {
			t.Fatalf("in the backup, %s has the stamps of the original", name)
		}
	}
}

func TestACheckpointEncodesOnlyThePagesThatHaveChanged(t *testing.T) {
	writer := Open(t, objecttest.NewStore(t))
	manyTables(writer, 191)
	for i, m := range []*txn.Manager{Open(t, writer.Store()), writer} {
		old := Must(m.Latest(Ctx))
		before := old.Checkpoint().Pages
		Check(Commit(m, Insert("t101", int64(i))))
		after := m.Head().Checkpoint()
		kept := 0
		for _, page := range after.Pages {
			kept += vector.Bit(slices.Contains(before, page))
		}
		if len(after.Pages) != 3 || kept != 2 {
			t.Errorf("%d of %d pages are kept, want 2 of 3", kept, len(after.Pages))
		}
		// Clean-up makes a checkpoint of the past, for which the newer pages are wrong.
		for want, c := range map[int]*state.Checkpoint{i + 2: after, i + 1: old.Checkpoint()} {
			if got := Must(c.Load()).Named(state.DefaultDatabaseID, Public("t101")).Rows.Contents().Rows; got != int64(want) {
				t.Errorf("a checkpoint has %d rows, want %d", got, want)
			}
		}
	}
}

func TestManyDefinitionsInOneRecordMakeACheckpoint(t *testing.T) {
	store := objecttest.NewStore(t)
	m := Open(t, store)
	var creations []Action
	for i := range 1024 {
		creations = append(creations, Create(fmt.Sprint("t", i)))
	}
	Check(Commit(m, creations...))
	Check(Commit(m, Create("more")))
	m.Close()
	ExpectObjects(t, store, "checkpoints/", 1)
}

func TestOnlyTablesThatAreNotSmallAreCompactable(t *testing.T) {
	m := Open(t, objecttest.NewStore(t))
	expect := func(want string, actions ...Action) {
		t.Helper()
		Check(Commit(m, actions...))
		for _, s := range []*state.Snapshot{m.Head(), Must(m.Head().Checkpoint().Load())} {
			var names []string
			for e := range s.CompactableTables() {
				names = append(names, e.Name)
			}
			if got := strings.Join(names, " "); got != want {
				t.Errorf("the compactable tables are %q, want %q", got, want)
			}
		}
	}
	expect("", Create("t"), Create("u"), Insert("t", 1, 2, 3, 4), Insert("t", 5), Insert("u", 1, 2))
	expect("t", Insert("t", 6, 7, 8, 9))
	expect("t u", Remove("u", Among(1)))
	expect("u", Truncate("t"))
	expect("", Drop("u", false))
}
