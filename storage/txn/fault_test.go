package txn_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/gc"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

var faultSeed = flag.Uint64("seed", 1, "chooses the transactions and power cuts of the fault test")

// mishap is what befalls a node at one operation, and at those after it.
type mishap struct {
	name      string
	at, after objecttest.Fault
}

var mishaps = []mishap{
	{"fails", objecttest.Fail, objecttest.None},
	{"loses the reply", objecttest.LoseReply, objecttest.None},
	{"is killed before", objecttest.Fail, objecttest.Fail},
	{"is killed after", objecttest.LoseReply, objecttest.Fail},
}

// outcome is what a client was told of a transaction.
type outcome string

const (
	acknowledged outcome = "acknowledged"
	refused      outcome = "refused"
	unknown      outcome = "of unknown outcome"
)

// trial is a run of transactions, each of which creates a table and puts rows in it and in a shared one.
// Each also takes the shared row that the one before left, and before it commits, that table is compacted and the store cleaned.
type trial struct {
	sizes    [][2]int
	outcomes []outcome
}

func newTrial(luck *rand.Rand) *trial {
	// Sizes below 4 go inline, and the others to files.
	sizes := [][2]int{{1 + luck.IntN(3), 1 + luck.IntN(3)}, {1 + luck.IntN(3), 4}, {1 + luck.IntN(4), 1}}
	luck.Shuffle(len(sizes), func(i, j int) { sizes[i], sizes[j] = sizes[j], sizes[i] })
	return &trial{sizes: sizes, outcomes: slices.Repeat([]outcome{refused}, len(sizes))}
}

func (r *trial) run(store object.Store) {
	m, err := txn.Open(Ctx, store)
	if err != nil {
		return
	}
	defer m.Close()
	cleaner := gc.New(m, NewReader(store))
	// Upkeep may fail too, and nothing depends on it.
	upkeep := func(*txn.Txn) error {
		_ = Compact(m, "shared", EveryBlock)
		_, _ = cleaner.Collect(Ctx, 0)
		return nil
	}
	for i, size := range r.sizes {
		own := fmt.Sprint("t", i)
		err := Commit(m, ensureShared, Create(own), Insert(own, slices.Repeat([]int64{int64(i)}, size[0])...),
			Remove("shared", func(value int64) bool { return value >= token }), Insert("shared", token+int64(i)),
			Insert("shared", slices.Repeat([]int64{int64(i)}, size[1])...), upkeep)
		if err == nil {
			r.outcomes[i] = acknowledged
		} else if sqlerr.Is(err, sqlerr.TransactionResolutionUnknown) {
			r.outcomes[i] = unknown
		}
	}
}

// token plus its number is the row that a transaction leaves.
const token = 100

func ensureShared(tx *txn.Txn) error {
	if tx.Relation(Public("shared")) != nil {
		return nil
	}
	return Create("shared")(tx)
}

func (r *trial) verify(store object.Store) (err error) {
	defer sqlerr.Recover(&err)
	m := Must(txn.Open(Ctx, store))
	defer m.Close()
	Check(Commit(m, ensureShared, Insert("shared", -1)))
	Must(gc.New(m, NewReader(store)).Collect(Ctx, 0))
	tx := Begin(m)
	var tokens []int64
	for i, size := range r.sizes {
		var found [2]int
		own := fmt.Sprint("t", i)
		created := tx.Relation(Public(own)) != nil
		if created {
			tokens = []int64{token + int64(i)}
			found[0] = len(ValuesIn(tx, own))
		}
		found[1] = len(slices.DeleteFunc(ValuesIn(tx, "shared"), func(value int64) bool { return value != int64(i) }))
		whole, absent := found == size, !created && found[1] == 0
		if told := r.outcomes[i]; (!whole || told == refused) && (!absent || told == acknowledged) {
			return fmt.Errorf("transaction %d was %s and has %v rows of %v", i, told, found, size)
		}
	}
	if found := slices.DeleteFunc(ValuesIn(tx, "shared"), func(value int64) bool { return value < token }); !slices.Equal(found, tokens) {
		return fmt.Errorf("the tokens are %v, not %v", found, tokens)
	}
	return nil
}

func healthy(objecttest.Verb, string) objecttest.Fault { return objecttest.None }

// try reports whether the run had as many operations as that.
func try(t *testing.T, what mishap, operation int) (reached bool) {
	disk, r := objecttest.NewDisk(t), newTrial(rand.New(rand.NewPCG(*faultSeed, 0)))
	count, victim := 0, "none"
	var counting sync.Mutex
	store := disk.Open(func(verb objecttest.Verb, name string) objecttest.Fault {
		counting.Lock()
		defer counting.Unlock()
		count++
		switch {
		case count < operation:
			return objecttest.None
		case count == operation:
			victim = fmt.Sprint(verb, " ", name)
			return what.at
		default:
			return what.after
		}
	})
	r.run(store)
	if what.after == objecttest.None && slices.Contains(r.outcomes, unknown) {
		t.Errorf("seed %d: one fault, at operation %d (%s), left a commit in doubt", *faultSeed, operation, victim)
	}
	if count < operation && slices.ContainsFunc(r.outcomes, func(o outcome) bool { return o != acknowledged }) {
		t.Errorf("seed %d: with no fault the outcomes are %v", *faultSeed, r.outcomes)
	}
	var luck *rand.Rand
	if (uint64(operation)+*faultSeed)%2 == 0 {
		luck = rand.New(rand.NewPCG(*faultSeed, uint64(operation)))
	}
	disk.CutPower(luck)
	if err := r.verify(disk.Open(healthy)); err != nil {
		t.Errorf("seed %d: a node %s at operation %d (%s): %v", *faultSeed, what.name, operation, victim, err)
	}
	return count >= operation
}

func TestEveryFaultLeavesTransactionsWholeOrAbsent(t *testing.T) {
	// Runs spend most of their time backing off, so several go at once.
	const stride = 4
	var runs sync.WaitGroup
	for _, what := range mishaps {
		for first := range stride {
			runs.Go(func() {
				for operation := first + 1; try(t, what, operation) && !t.Failed(); {
					operation += stride
				}
			})
		}
	}
	runs.Wait()
}
