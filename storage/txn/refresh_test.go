package txn_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// Rolling back to a savepoint applies all the steps again, which is what a refresh must be equal to.
func TestARefreshGivesWhatReplayingTheStepsWould(t *testing.T) {
	for seed := range uint64(20) {
		luck, m := rand.New(rand.NewPCG(*faultSeed, seed)), Open(t, &objecttest.Memory{})
		Check(Commit(m, Create("a"), Create("b"), Create("c")))
		tx, next := Begin(m), int64(0)
		want := map[string][]int64{}
		// The transaction has the even values, and the other writer the odd ones.
		write := func(parity int64) Action {
			table := string(rune('a' + luck.IntN(3)))
			next += 2
			if luck.IntN(8) == 0 {
				doomed := func(value int64) bool { return value%2 == parity && value%3 == next%3 }
				want[table] = slices.DeleteFunc(want[table], doomed)
				return Remove(table, doomed)
			}
			values := slices.Repeat([]int64{next + parity}, 1+luck.IntN(4))
			want[table] = append(want[table], values...)
			return Insert(table, values...)
		}
		for step := range 150 {
			Check(tx.Refresh(Ctx))
			switch choice := luck.IntN(40); {
			case choice < 18:
				Check(write(0)(tx))
			case choice < 34:
				Check(Commit(m, write(1)))
			case choice < 35:
				Check(Compact(m, "a", EveryBlock))
			case choice < 36:
				Check(Commit(m, Create(fmt.Sprint("theirs", step))))
			case choice < 37:
				Check(Create(fmt.Sprint("ours", step))(tx))
			default:
				before, moment := Dump(tx), tx.Savepoint()
				Check(Insert("c", 0)(tx))
				tx.RollbackTo(moment)
				Expect(t, tx, before)
			}
		}
		Check(tx.Commit(Ctx))
		for table, values := range want {
			if got := sortedValues(Begin(m), table); !slices.Equal(got, slices.Sorted(slices.Values(values))) {
				t.Fatalf("seed %d: %s has %v, want %v", seed, table, got, values)
			}
		}
	}
}

// BenchmarkLongTransaction has another commit to the same table before each of a transaction's inserts.
func BenchmarkLongTransaction(b *testing.B) {
	for _, inserts := range []int64{1000, 10_000} {
		b.Run(fmt.Sprint(inserts), func(b *testing.B) {
			for b.Loop() {
				m := Must(txn.Open(Ctx, &objecttest.Memory{}))
				Check(Commit(m, func(tx *txn.Txn) error {
					_, err := CreateTable(tx, &catalog.Table{Header: OneColumn("t")})
					return err
				}))
				tx := Begin(m)
				for i := range inserts {
					Check(cmp.Or(Commit(m, Insert("t", -i)), tx.Refresh(Ctx), Insert("t", i)(tx)))
				}
				Check(tx.Commit(Ctx))
				m.Close()
			}
		})
	}
}
