package txn_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/gc"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func TestCompactionAndWritesInEitherOrder(t *testing.T) {
	for _, c := range []struct {
		name  string
		write Action
		want  []int64
	}{
		{"a delete", Remove("t", Among(2, 6, 9)), []int64{1, 3, 4, 7, 8}},
		{"a delete of everything", Remove("t", func(int64) bool { return true }), nil},
		{"a row added to the inline block", Insert("t", 10), []int64{1, 2, 3, 4, 6, 7, 8, 9, 10}},
		{"a row added and removed", func(tx *txn.Txn) error { return Perform(tx, Insert("t", 10, 11), Remove("t", Among(9, 10))) }, []int64{1, 2, 3, 4, 6, 7, 8, 11}},
		{"truncation", Truncate("t"), nil},
	} {
		for _, writeFirst := range []bool{true, false} {
			store := objecttest.NewStore(t)
			a, b := Open(t, store), Open(t, store)
			Check(Commit(a, Create("t"), Insert("t", 1, 2, 3, 4), Insert("t", 5, 6, 7, 8), Insert("t", 9), Remove("t", Among(5))))
			tx := Begin(b)
			Check(c.write(tx))
			steps := []func() error{Must(Rewrite(a, "t", EveryBlock)), func() error { return tx.Commit(Ctx) }}
			if writeFirst {
				slices.Reverse(steps)
			}
			Check(cmp.Or(steps[0](), steps[1]()))
			if got := sortedValues(Begin(Open(t, store)), "t"); !slices.Equal(got, c.want) {
				t.Errorf("%s, first: %t, leaves %v, want %v", c.name, writeFirst, got, c.want)
			}
		}
	}
}

func sortedValues(tx *txn.Txn, name string) []int64 {
	return slices.Sorted(slices.Values(ValuesIn(tx, name)))
}

func TestCompactionGivesWay(t *testing.T) {
	for name, first := range map[string]func(m *txn.Manager) error{
		"another": func(m *txn.Manager) error { return Compact(m, "t", EveryBlock) },
		"a change": func(m *txn.Manager) error {
			return Commit(m, func(tx *txn.Txn) error { return tx.Alter(tx.Relation(Public("t"))) })
		},
		"a drop": func(m *txn.Manager) error { return Commit(m, Drop("t", false)) },
	} {
		m := Open(t, objecttest.NewStore(t))
		Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 4)))
		finish := Must(Rewrite(m, "t", EveryBlock))
		Check(first(m))
		if !sqlerr.Is(finish(), sqlerr.SerializationFailure) {
			t.Errorf("a compaction did not give way to %s", name)
		}
	}
}

func TestStatisticsAfterCompaction(t *testing.T) {
	m := Open(t, objecttest.NewStore(t))
	Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 4), Insert("t", 5, 6, 7, 99), Remove("t", Among(99))))
	for _, c := range []struct {
		chosen   func(txn.Block) bool
		greatest int64
	}{{func(b txn.Block) bool { return b.Number == 0 }, 99}, {EveryBlock, 7}} {
		Check(Compact(m, "t", c.chosen))
		tx := Begin(m)
		if contents := tx.Contents(IDOf(tx, "t")); contents.Rows != 7 || contents.Stats[1].Distinct != 7 || contents.Stats[1].Max.Int != c.greatest {
			t.Errorf("the contents are %+v", contents)
		}
	}
}

// client is an open transaction, and what it should see and do.
type client struct {
	*txn.Txn
	repeatable           bool
	seen, added, removed map[int64]bool
}

// Transactions, compactions and clean-up take turns at random, on two nodes. Every row has a value of its own, so
// a transaction must fail if and only if another has removed one of the values that it removes.
func TestRandomHistoriesMatchAModel(t *testing.T) {
	for seed := range uint64(4) {
		luck, store := rand.New(rand.NewPCG(*faultSeed, seed)), objecttest.NewStore(t)
		nodes := []*txn.Manager{Open(t, store), Open(t, store)}
		Check(Commit(nodes[0], Create("t")))
		Begin(nodes[1]).Rollback()
		cleaner, committed, next := gc.New(nodes[0], NewReader(store)), map[int64]bool{}, int64(0)
		clients, finishers := make([]*client, 4), make([]func() error, 2)
		for range 400 {
			i, m := luck.IntN(len(clients)), nodes[luck.IntN(2)]
			c := clients[i]
			switch choice := luck.IntN(20); {
			case choice < 3 && finishers[i%2] == nil:
				finishers[i%2] = Must(Rewrite(m, "t", func(txn.Block) bool { return luck.IntN(3) > 0 }))
			case choice < 3:
				if err := finishers[i%2](); !sqlerr.Is(err, sqlerr.SerializationFailure) {
					Check(err)
				}
				finishers[i%2] = nil
			case choice < 4:
				Check(nodes[1].RenewLease(Ctx))
				Must(cleaner.Collect(Ctx, 0))
			case c == nil:
				clients[i] = &client{Begin(m), luck.IntN(2) == 0, maps.Clone(committed), map[int64]bool{}, map[int64]bool{}}
			case choice < 9:
				var values []int64
				for range 1 + luck.IntN(4) {
					next++
					values, c.added[next] = append(values, next), true
				}
				Check(Insert("t", values...)(c.Txn))
			case choice < 13:
				Check(Remove("t", func(value int64) bool {
					chosen := luck.IntN(25) == 0
					if chosen && c.added[value] {
						delete(c.added, value)
					} else if chosen {
						c.removed[value] = true
					}
					return chosen
				})(c.Txn))
			case choice < 14:
				moment := c.Savepoint()
				Check(Remove("t", func(value int64) bool { return value%2 == 0 })(c.Txn))
				c.RollbackTo(moment)
			case choice < 16 && !c.repeatable:
				c.seen = maps.Clone(committed)
				if !c.settle(t, c.Refresh(Ctx), committed) {
					c.Rollback()
					clients[i] = nil
				}
			default:
				if got, want := sortedValues(c.Txn, "t"), slices.Sorted(maps.Keys(c.over(c.seen))); !slices.Equal(got, want) {
					t.Fatalf("seed %d: a transaction sees %v, want %v", seed, got, want)
				}
				clients[i] = nil
				if c.settle(t, c.Commit(Ctx), committed) {
					committed = c.over(committed)
				}
			}
		}
		if got, want := sortedValues(Begin(Open(t, store)), "t"), slices.Sorted(maps.Keys(committed)); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the table has %v, want %v", seed, got, want)
		}
	}
}

func (c *client) over(rows map[int64]bool) map[int64]bool {
	rows = maps.Clone(rows)
	maps.DeleteFunc(rows, func(value int64, _ bool) bool { return c.removed[value] })
	maps.Copy(rows, c.added)
	return rows
}

// settle checks the outcome of meeting what is committed, and reports whether that was success.
func (c *client) settle(t *testing.T, err error, committed map[int64]bool) bool {
	t.Helper()
	if slices.ContainsFunc(slices.Collect(maps.Keys(c.removed)), func(value int64) bool { return !committed[value] }) {
		ExpectCode(t, err, sqlerr.SerializationFailure)
	} else if err != nil {
		t.Fatalf("a transaction without a conflict failed: %+v", err)
	}
	return err == nil
}

func TestASavepointOutlivesTheSplittingOfEarlierDeletes(t *testing.T) {
	m := Open(t, objecttest.NewStore(t))
	Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 20), Insert("t", 5, 6, 7, 8), Insert("t", 9, 10, 11, 12)))
	tx := Begin(m)
	Check(Remove("t", Among(1, 20))(tx))
	moment := tx.Savepoint()
	Check(cmp.Or(Remove("t", Among(6))(tx), Compact(m, "t", EveryBlock), tx.Refresh(Ctx)))
	tx.RollbackTo(moment)
	Check(tx.Commit(Ctx))
	Expect(t, Begin(m), "t 3:[12 11 10] 4:[9 8 7 6] 5:[5 3 2]")
}

func TestInlineRowsAndBitmapsAreCharged(t *testing.T) {
	m, budget := Open(t, objecttest.NewStore(t)), memory.NewBudget(6<<20)
	m.ChargeTo(budget.Child("resident", 0))
	Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 4)))
	for i, a := range []Action{Insert("t", 5), Remove("t", Among(1))} {
		before := budget.Used()
		Check(Commit(m, a))
		if budget.Used() <= before || m.Resident() != budget.Used() {
			t.Errorf("change %d took the charge from %d to %d", i, before, budget.Used())
		}
	}
	tx := Begin(m)
	Must(CreateTable(tx, &catalog.Table{Header: OneColumn("wide")}))
	var err error
	for i := 0; i < 1000 && err == nil; i++ {
		err = Insert("wide", slices.Repeat([]int64{1 << 60}, 4000)...)(tx)
	}
	ExpectCode(t, err, sqlerr.OutOfMemory)
	tx.Rollback()
	Check(Compact(m, "t", EveryBlock))
	rows := m.Head().Get(IDOf(Begin(m), "t")).Rows
	if budget.Used() != rows.WholeSummary().Size()+int64(len(rows.All()[0].Bounds)) {
		t.Errorf("%d bytes are charged, which is not just the statistics", budget.Used())
	}
	Check(Commit(m, Drop("t", false)))
	if budget.Used() != 0 {
		t.Errorf("%d bytes are still charged", budget.Used())
	}
}
