package txn

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func everyBlock(Block) bool { return true }

// rewrite stores the rows of the chosen blocks in descending order, so that none keeps its place, and returns what commits that.
func rewrite(m *Manager, name string, chosen func(Block) bool) (finish func() error, err error) {
	defer sqlerr.Recover(&err)
	c := must(m.BeginCompaction(ctx, m.head.Load().named(defaultDatabaseID, public(name)).ID))
	defer func() {
		if finish == nil {
			c.Close()
		}
	}()
	var from []Block
	ids := map[int64][]int64{}
	var values []int64
	check(readBlocks(m.store, c.Contents, []catalog.Column{c.Table.Columns[0], catalog.RowID}, func(b Block, columns []*vector.Vector) {
		if chosen(b) {
			from = append(from, b)
			for row, value := range vector.Values[int64](columns[0]) {
				values, ids[value] = append(values, value), append(ids[value], vector.Values[int64](columns[1])[row])
			}
		}
	}))
	slices.SortFunc(values, func(a, b int64) int { return cmp.Compare(b, a) })
	w, encoder, position := block.NewWriter(ctx, m.store, c.Table, c.Generation), block.NewEncoder(c.Table, nil), 0
	moves := w.RecordMoves(nil)
	for rows := range slices.Chunk(values, c.Table.RowsPerBlock) {
		origins := make([]int64, len(rows))
		for i, value := range rows {
			origins[i], ids[value] = ids[value][0], ids[value][1:]
		}
		check(w.Add(position, block.Tablet{}, must(encoder.Encode(&vector.Batch{Len: len(rows), Columns: []*vector.Vector{vector.Of(types.Int8, rows)}}))))
		check(moves.Add(position, block.Tablet{}, vector.Of(types.Int8, origins)))
		position++
	}
	receipt := must(w.Finish(encoder.Summary()))
	return func() error {
		defer c.Close()
		return c.Commit(ctx, from, receipt, "", nil)
	}, nil
}

func compact(m *Manager, name string, chosen func(Block) bool) error {
	finish, err := rewrite(m, name, chosen)
	if err != nil {
		return err
	}
	return finish()
}

func TestCompactionAndWritesInEitherOrder(t *testing.T) {
	for _, c := range []struct {
		name  string
		write action
		want  []int64
	}{
		{"a delete", remove("t", among(2, 6, 9)), []int64{1, 3, 4, 7, 8}},
		{"a delete of everything", remove("t", func(int64) bool { return true }), nil},
		{"a row added to the inline block", insert("t", 10), []int64{1, 2, 3, 4, 6, 7, 8, 9, 10}},
		{"a row added and removed", func(tx *Txn) error { return perform(tx, insert("t", 10, 11), remove("t", among(9, 10))) }, []int64{1, 2, 3, 4, 6, 7, 8, 11}},
		{"truncation", truncate("t"), nil},
	} {
		for _, writeFirst := range []bool{true, false} {
			store := objecttest.NewStore(t)
			a, b := open(t, store), open(t, store)
			check(commit(a, create("t"), insert("t", 1, 2, 3, 4), insert("t", 5, 6, 7, 8), insert("t", 9), remove("t", among(5))))
			tx := begin(b)
			check(c.write(tx))
			steps := []func() error{must(rewrite(a, "t", everyBlock)), func() error { return tx.Commit(ctx) }}
			if writeFirst {
				slices.Reverse(steps)
			}
			check(cmp.Or(steps[0](), steps[1]()))
			if got := sortedValues(begin(open(t, store)), "t"); !slices.Equal(got, c.want) {
				t.Errorf("%s, first: %t, leaves %v, want %v", c.name, writeFirst, got, c.want)
			}
		}
	}
}

func sortedValues(tx *Txn, name string) []int64 {
	return slices.Sorted(slices.Values(valuesIn(tx, name)))
}

func TestCompactionGivesWay(t *testing.T) {
	for name, first := range map[string]func(m *Manager) error{
		"another": func(m *Manager) error { return compact(m, "t", everyBlock) },
		"a change": func(m *Manager) error {
			return commit(m, func(tx *Txn) error { return tx.Comment(idOf(tx, "t"), 0, "new") })
		},
		"a drop": func(m *Manager) error { return commit(m, drop("t", false)) },
	} {
		m := open(t, objecttest.NewStore(t))
		check(commit(m, create("t"), insert("t", 1, 2, 3, 4)))
		finish := must(rewrite(m, "t", everyBlock))
		if check(first(m)); !sqlerr.Is(finish(), sqlerr.SerializationFailure) {
			t.Errorf("a compaction did not give way to %s", name)
		}
	}
}

func TestStatisticsAfterCompaction(t *testing.T) {
	m := open(t, objecttest.NewStore(t))
	check(commit(m, create("t"), insert("t", 1, 2, 3, 4), insert("t", 5, 6, 7, 99), remove("t", among(99))))
	for _, c := range []struct {
		chosen   func(Block) bool
		greatest int64
	}{{func(b Block) bool { return b.Number == 0 }, 99}, {everyBlock, 7}} {
		check(compact(m, "t", c.chosen))
		tx := begin(m)
		if contents := tx.Contents(idOf(tx, "t")); contents.Rows != 7 || contents.Stats[1].Distinct != 7 || contents.Stats[1].Max.Int != c.greatest {
			t.Errorf("the contents are %+v", contents)
		}
	}
}

// client is an open transaction, and what it should see and do.
type client struct {
	*Txn
	repeatable           bool
	seen, added, removed map[int64]bool
}

// Transactions, compactions and clean-up take turns at random, on two nodes. Every row has a value of its own, so
// a transaction must fail if and only if another has removed one of the values that it removes.
func TestRandomHistoriesMatchAModel(t *testing.T) {
	for seed := range uint64(4) {
		luck, store := rand.New(rand.NewPCG(*faultSeed, seed)), objecttest.NewStore(t)
		nodes := []*Manager{open(t, store), open(t, store)}
		check(commit(nodes[0], create("t")))
		begin(nodes[1]).Rollback()
		cleaner, committed, next := nodes[0].NewCleaner(newReader(store)), map[int64]bool{}, int64(0)
		clients, finishers := make([]*client, 4), make([]func() error, 2)
		for range 400 {
			i, m := luck.IntN(len(clients)), nodes[luck.IntN(2)]
			c := clients[i]
			switch choice := luck.IntN(20); {
			case choice < 3 && finishers[i%2] == nil:
				finishers[i%2] = must(rewrite(m, "t", func(Block) bool { return luck.IntN(3) > 0 }))
			case choice < 3:
				if err := finishers[i%2](); !sqlerr.Is(err, sqlerr.SerializationFailure) {
					check(err)
				}
				finishers[i%2] = nil
			case choice < 4:
				check(nodes[1].renewLease(ctx))
				must(cleaner.Clean(ctx, 0))
			case c == nil:
				clients[i] = &client{begin(m), luck.IntN(2) == 0, maps.Clone(committed), map[int64]bool{}, map[int64]bool{}}
			case choice < 9:
				var values []int64
				for range 1 + luck.IntN(4) {
					next++
					values, c.added[next] = append(values, next), true
				}
				check(insert("t", values...)(c.Txn))
			case choice < 13:
				check(remove("t", func(value int64) bool {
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
				check(remove("t", func(value int64) bool { return value%2 == 0 })(c.Txn))
				c.RollbackTo(moment)
			case choice < 16 && !c.repeatable:
				if c.seen = maps.Clone(committed); !c.settle(t, c.Refresh(ctx), committed) {
					c.Rollback()
					clients[i] = nil
				}
			default:
				if got, want := sortedValues(c.Txn, "t"), slices.Sorted(maps.Keys(c.over(c.seen))); !slices.Equal(got, want) {
					t.Fatalf("seed %d: a transaction sees %v, want %v", seed, got, want)
				}
				if clients[i] = nil; c.settle(t, c.Commit(ctx), committed) {
					committed = c.over(committed)
				}
			}
		}
		if got, want := sortedValues(begin(open(t, store)), "t"), slices.Sorted(maps.Keys(committed)); !slices.Equal(got, want) {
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
		expectCode(t, err, sqlerr.SerializationFailure)
	} else if err != nil {
		t.Fatalf("a transaction without a conflict failed: %+v", err)
	}
	return err == nil
}

func TestASavepointOutlivesTheSplittingOfEarlierDeletes(t *testing.T) {
	m := open(t, objecttest.NewStore(t))
	check(commit(m, create("t"), insert("t", 1, 2, 3, 20), insert("t", 5, 6, 7, 8), insert("t", 9, 10, 11, 12)))
	tx := begin(m)
	check(remove("t", among(1, 20))(tx))
	moment := tx.Savepoint()
	check(cmp.Or(remove("t", among(6))(tx), compact(m, "t", everyBlock), tx.Refresh(ctx)))
	tx.RollbackTo(moment)
	check(tx.Commit(ctx))
	expect(t, begin(m), "t 3:[12 11 10] 4:[9 8 7 6] 5:[5 3 2]")
}

func TestInlineRowsAndBitmapsAreCharged(t *testing.T) {
	m, budget := open(t, objecttest.NewStore(t)), memory.NewBudget(6<<20)
	m.ChargeTo(budget.Child("resident", 0))
	check(commit(m, create("t"), insert("t", 1, 2, 3, 4)))
	for i, a := range []action{insert("t", 5), remove("t", among(1))} {
		before := budget.Used()
		if check(commit(m, a)); budget.Used() <= before || m.Resident() != budget.Used() {
			t.Errorf("change %d took the charge from %d to %d", i, before, budget.Used())
		}
	}
	tx := begin(m)
	must(tx.CreateTable(ctx, &catalog.Table{Header: oneColumn("wide")}))
	var err error
	for i := 0; i < 1000 && err == nil; i++ {
		err = insert("wide", slices.Repeat([]int64{1 << 60}, 4000)...)(tx)
	}
	expectCode(t, err, sqlerr.OutOfMemory)
	tx.Rollback()
	if check(compact(m, "t", everyBlock)); budget.Used() != 0 {
		t.Errorf("%d bytes are still charged", budget.Used())
	}
}
