package simulation_test

import (
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/gc"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 9, "how many seeds to run")
	nodes     = flag.Int("nodes", 0, "how many nodes; by default the seed chooses from 3 to 7")
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

// A row of accounts is an account's number times perAccount, plus its balance.
const accounts, perAccount, opening = 8, 1 << 20, 1 << 10

// fate is what a client was told of a transaction.
type fate int

const (
	unknown fate = iota // as yet, or for good
	acknowledged
	refused
)

// history is what the clients of one world have done and been told. Each write also adds its own number to the table journal.
type history struct {
	*world
	t        *testing.T
	sequence catalog.ID

	// The world's lock guards these. fates, copies and effects are by a write's number.
	fates   []fate
	copies  []int
	effects []effect
	// seen has the writes that have been acknowledged or read, which every later snapshot must have.
	seen  map[int64]bool
	drawn map[int64]bool
	// sizes has the rows of journal in each snapshot that has been read.
	sizes map[uint64]int
}

// effect is what a write does beside adding to journal.
type effect struct {
	from, to, amount int64
	created          string
}

func TestHistoriesLoseAndDoubleNothing(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { simulate(t, seed) })
		})
	}
}

func simulate(t *testing.T, seed uint64) {
	w := newWorld(seed, cmp.Or(*nodes, 3+int(seed%5)), weather{trip: 20 * time.Millisecond, jitter: 10 * time.Millisecond, silent: 25})
	defer w.close()
	h := &history{world: w, t: t, seen: map[int64]bool{}, drawn: map[int64]bool{}, sizes: map[uint64]int{}}
	h.prepare()
	w.change(func() { w.mishaps = []float64{0, 0.005, 0.03}[seed%3] })

	var clients sync.WaitGroup
	end := time.Now().Add(15 * time.Second)
	repeat := func(pause time.Duration, once func()) {
		clients.Go(func() {
			for time.Now().Before(end) && !t.Failed() {
				time.Sleep(w.upTo(pause))
				once()
			}
		})
	}
	repeat(3*time.Second, w.strike)
	for place := range w.nodes {
		for range 3 {
			repeat(200*time.Millisecond, func() { h.write(w.node(place)) })
		}
		repeat(2*time.Second, func() { h.read(w.node(place)) })
		// A sequence waits under a sync.Mutex, which would stop the simulated clock, so a node has only one such client.
		repeat(time.Second, func() { h.draw(w.node(place)) })
	}
	repeat(time.Second, func() { h.tend(w.node(w.intN(len(w.nodes)))) })
	time.Sleep(time.Until(end))
	w.heal()
	clients.Wait()
	if late := time.Since(end); late > 30*time.Second {
		t.Errorf("the last client returned %v after the faults ended", late)
	}
	time.Sleep(10 * time.Second) // for the stragglers
	for _, n := range w.nodes {
		Check(Commit(n.Manager, Insert("keys", int64(-1-n.place))))
		h.read(n)
	}
	h.audit()
}

func (h *history) prepare() {
	var rows []int64
	for account := range int64(accounts) {
		rows = append(rows, account*perAccount+opening)
	}
	Check(Commit(h.node(0).Manager, createLarge("journal"), createLarge("keys"), Create("accounts"), Insert("accounts", rows...), func(tx *txn.Txn) error {
		series := catalog.Series{Start: 1, Increment: 1, Min: 1, Max: math.MaxInt64, Cache: 1}
		Check(tx.Create(Ctx, &catalog.Sequence{Header: catalog.Header{Name: Public("numbers")}, Series: series}))
		h.sequence = IDOf(tx, "numbers")
		return nil
	}))
}

// createLarge creates a table whose small writes share blocks.
func createLarge(name string) Action {
	return func(tx *txn.Txn) error {
		_, err := CreateTable(tx, &catalog.Table{Header: OneColumn(name)})
		return err
	}
}

// attempt runs work on a node, and fails the test for an error that the node has had no cause for.
func (h *history) attempt(n *node, work func() error) error {
	err := func() (err error) {
		defer func() {
			if cause := recover(); cause != nil { // the helpers of txntest panic with their errors
				err = cause.(error)
			}
		}()
		return work()
	}()
	h.change(func() {
		switch {
		case n.killed:
			err = sqlerr.New(sqlerr.TransactionResolutionUnknown, "the client heard nothing")
		case err == nil, sqlerr.Is(err, sqlerr.SerializationFailure):
		case sqlerr.Is(err, sqlerr.TransactionResolutionUnknown):
			if !n.doubtful {
				h.t.Errorf("%s had the store all along, and yet: %+v", n.name, *sqlerr.From(err))
			}
		case strings.Contains(err.Error(), objecttest.ErrInjected.Error()):
		case n.doubtful && sqlerr.Is(err, sqlerr.IOError):
		case n.expired && (sqlerr.Is(err, sqlerr.DataCorrupted) || sqlerr.Is(err, sqlerr.SnapshotTooOld) || strings.Contains(err.Error(), "lease has expired")):
		default:
			h.t.Errorf("%s: %+v", n.name, *sqlerr.From(err))
		}
	})
	return err
}

func (h *history) write(n *node) {
	var e effect
	var actions []Action
	copies := 1 + h.intN(2)
	number := locked(h.world, func() int64 {
		h.fates, h.copies, h.effects = append(h.fates, unknown), append(h.copies, copies), append(h.effects, e)
		return int64(len(h.fates) - 1)
	})
	switch choice := h.intN(20); {
	case choice < 6:
		e.from, e.amount = int64(h.intN(accounts)), int64(1+h.intN(3))
		e.to = (e.from + 1 + int64(h.intN(accounts-1))) % accounts
		actions = []Action{credit(e.from, -e.amount), func(tx *txn.Txn) error { return tx.Refresh(Ctx) }, credit(e.to, e.amount)}
	case choice < 7:
		e.created = fmt.Sprint("t", number)
		actions = []Action{Create(e.created), Insert(e.created, number, -1), Remove(e.created, Among(-1))}
	case choice < 10:
		actions = []Action{upsert(number / 16)}
	}
	h.change(func() { h.effects[number] = e })
	err := h.attempt(n, func() error {
		return Commit(n.Manager, append([]Action{Insert("journal", slices.Repeat([]int64{number}, copies)...)}, actions...)...)
	})
	h.change(func() {
		if err == nil {
			h.fates[number], h.seen[number] = acknowledged, true
		} else if !sqlerr.Is(err, sqlerr.TransactionResolutionUnknown) {
			h.fates[number] = refused
		}
	})
}

func credit(account, amount int64) Action {
	return func(tx *txn.Txn) error {
		var found []int64
		err := Remove("accounts", func(row int64) bool {
			if row/perAccount == account {
				found = append(found, row+amount)
			}
			return row/perAccount == account
		})(tx)
		if err != nil {
			return err
		}
		return Insert("accounts", found...)(tx)
	}
}

func upsert(key int64) Action {
	return func(tx *txn.Txn) error {
		if slices.Contains(ValuesIn(tx, "keys"), key) {
			return nil
		}
		Check(Insert("keys", key)(tx))
		receipt := &block.Receipt{Table: IDOf(tx, "keys")}
		var claimed block.KeyList
		claimed.Add([]uint64{uint64(key) << 32})
		receipt.Claimed = claimed.Keys()
		_, err := tx.Append(Ctx, nil, receipt)
		return err
	}
}

func (h *history) draw(n *node) {
	values := make([]int64, 1+h.intN(60))
	err := h.attempt(n, func() error {
		return Commit(n.Manager, func(tx *txn.Txn) error { return tx.NextValues(Ctx, h.sequence, values) })
	})
	h.change(func() {
		for i := 0; i < len(values) && err == nil; i++ {
			if h.drawn[values[i]] {
				h.t.Errorf("the sequence gave %d twice", values[i])
			}
			h.drawn[values[i]] = true
		}
	})
}

func (h *history) tend(n *node) {
	_ = h.attempt(n, func() error { // nothing depends on it
		switch h.intN(5) {
		case 0, 1:
			return Compact(n.Manager, "accounts", EveryBlock)
		case 2:
			return h.backUp()
		}
		for place := range h.nodes {
			h.stragglers.Go(func() { _ = h.node(place).RenewLease(Ctx) }) // sooner than they would
		}
		_, err := gc.New(n.Manager, NewReader(n.Store())).Collect(Ctx, 0)
		return err
	})
}

// backUp checks a backup as read does a snapshot.
func (h *history) backUp() error {
	required, copied := h.seenSoFar(), &objecttest.Memory{}
	number, err := backup.Copy(Ctx, objecttest.Distant(&h.store, h.trip), copied, func(_, _ int64) {})
	if err == nil {
		h.check(Begin(Open(h.t, copied)), number, required)
	}
	return err
}

func (h *history) seenSoFar() map[int64]bool {
	return locked(h.world, func() map[int64]bool { return maps.Clone(h.seen) })
}

// read checks a snapshot against what was known when it was asked for.
func (h *history) read(n *node) {
	required := h.seenSoFar()
	_ = h.attempt(n, func() error {
		return Commit(n.Manager, func(tx *txn.Txn) error {
			h.check(tx, tx.Generation(), required)
			return nil
		})
	})
}

// audit reads the store as a new node does, when every fate is final.
func (h *history) audit() {
	m := Open(h.t, &h.store)
	h.check(Begin(m), m.Head().Number, h.seenSoFar())
	count := map[fate]int{}
	for _, f := range h.fates {
		count[f]++
	}
	h.t.Logf("%d writes acknowledged, %d refused and %d unknown, in %d records", count[acknowledged], count[refused], count[unknown], m.Head().Number)
	if count[acknowledged] == 0 {
		h.t.Error("nothing was committed")
	}
}

// check requires that a snapshot be exactly the effect of the writes in its journal, each once, and that those include the required ones.
func (h *history) check(tx *txn.Txn, snapshot uint64, required map[int64]bool) {
	journal, rows, keys := ValuesIn(tx, "journal"), ValuesIn(tx, "accounts"), ValuesIn(tx, "keys")
	copies, tables := map[int64]int{}, map[string][]int64{}
	for _, number := range journal {
		copies[number]++
	}
	for _, relation := range tx.Relations() {
		if name := relation.Describe().Name.Name; name[0] == 't' {
			tables[name] = ValuesIn(tx, name)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	wantRows, wantTables := make([]int64, accounts), map[string][]int64{}
	for account := range wantRows {
		wantRows[account] = int64(account)*perAccount + opening
	}
	for number, found := range copies {
		if found != h.copies[number] || h.fates[number] == refused {
			h.t.Errorf("write %d, whose fate is %d, has %d rows of %d", number, h.fates[number], found, h.copies[number])
		}
		e := h.effects[number]
		wantRows[e.from] -= e.amount
		wantRows[e.to] += e.amount
		if e.created != "" {
			wantTables[e.created] = []int64{number}
		}
		h.seen[number] = true
	}
	for number := range required {
		if copies[number] == 0 {
			h.t.Errorf("snapshot %d lacks write %d", snapshot, number)
		}
	}
	slices.Sort(rows)
	slices.Sort(keys)
	if !slices.Equal(rows, wantRows) || !reflect.DeepEqual(tables, wantTables) {
		h.t.Errorf("snapshot %d has the accounts %v and tables %v, want %v and %v", snapshot, rows, tables, wantRows, wantTables)
	}
	if len(slices.Compact(slices.Clone(keys))) != len(keys) {
		h.t.Errorf("a key is there twice: %v", keys)
	}
	if size, read := h.sizes[snapshot]; read && size != len(journal) {
		h.t.Errorf("snapshot %d has had %d rows, and %d", snapshot, size, len(journal))
	}
	h.sizes[snapshot] = len(journal)
}
