// Package txntest runs transactions without SQL, for the tests of the storage packages. Its helpers panic on errors.
package txntest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

// ExpectObjects fails unless a folder has so many objects.
func ExpectObjects(t *testing.T, store object.Store, folder string, want int) {
	t.Helper()
	if found := Must(store.List(Ctx, folder, "")); len(found) != want {
		t.Fatalf("%s has %d objects, want %d: %v", folder, len(found), want, found)
	}
}

// Ctx never ends.
var Ctx = context.Background()

// Must returns a value, or panics with the error beside it.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check panics with an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Open returns a manager that closes with the test.
func Open(t *testing.T, store object.Store) *txn.Manager {
	m := Must(txn.Open(Ctx, store))
	t.Cleanup(m.Close)
	return m
}

// Begin starts a transaction.
func Begin(m *txn.Manager) *txn.Txn { return Must(m.Begin(Ctx, txn.Options{User: "ada"})) }

// Public returns a name in the schema public.
func Public(name string) catalog.Name { return catalog.Name{Schema: "public", Name: name} }

// IDOf returns the id of a relation that exists.
func IDOf(tx *txn.Txn, name string) catalog.ID { return tx.Relation(Public(name)).Describe().ID }

// OneColumn describes a relation with one bigint column.
func OneColumn(name string) catalog.Header {
	return catalog.Header{Name: Public(name), Columns: []catalog.Column{{Name: "n", Type: types.Int8}}}
}

// Perform runs actions until one fails.
func Perform(tx *txn.Txn, actions ...Action) error {
	for _, a := range actions {
		if err := a(tx); err != nil {
			return err
		}
	}
	return nil
}

// Commit runs actions as one transaction.
func Commit(m *txn.Manager, actions ...Action) error {
	tx, err := m.Begin(Ctx, txn.Options{User: "ada"})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := Perform(tx, actions...); err != nil {
		return err
	}
	return tx.Commit(Ctx)
}

// ValuesIn returns a table's live rows, in the order of its blocks.
func ValuesIn(tx *txn.Txn, name string) (values []int64) {
	EachBlock(tx, tx.Relation(Public(name)).(*catalog.Table), func(_ block.Info, columns []*vector.Vector) {
		values = append(values, vector.Values[int64](columns[0])...)
	})
	return values
}

// Dump shows each relation, and a table's blocks by number.
func Dump(tx *txn.Txn) string {
	var words []string
	for _, relation := range tx.Relations() {
		words = append(words, relation.Describe().Name.Name)
		if table, isTable := relation.(*catalog.Table); isTable {
			EachBlock(tx, table, func(info block.Info, columns []*vector.Vector) {
				words = append(words, fmt.Sprint(info.Number, ":", vector.Values[int64](columns[0])))
			})
		}
	}
	return strings.Join(words, " ")
}

// Expect fails unless Dump gives want.
func Expect(t *testing.T, tx *txn.Txn, want string) {
	t.Helper()
	if got := Dump(tx); got != want {
		t.Fatalf("the database is %q, want %q", got, want)
	}
}

// ExpectCode fails unless an error has a SQLSTATE.
func ExpectCode(t *testing.T, err error, want sqlerr.Code) {
	t.Helper()
	if !sqlerr.Is(err, want) {
		t.Fatalf("the error is %v, want %s", err, want)
	}
}

// Logged returns a record of a store's log.
func Logged(store object.Store, number uint64) *state.Record {
	return Must(Must(commitlog.Open[state.Transaction, state.Checkpoint](Ctx, store, envelope.NewestFormat)).Read(Ctx, number))
}

// InFormat1 makes an empty store what release 0.1.0 starts one as, and returns it.
func InFormat1(store object.Store) object.Store {
	log := Must(commitlog.Open[state.Transaction, state.Checkpoint](Ctx, store, 1))
	Check(log.Append(Ctx, 1, &state.Record{Number: 1, Time: time.Now().UTC().Truncate(time.Microsecond), Transactions: []state.Transaction{state.Genesis(1)}}))
	return store
}

// FormatsIn returns the formats in the envelopes of the objects whose names have a prefix, in order and without repeats.
func FormatsIn(store object.Store, prefix string) string {
	var formats []string
	for _, o := range Must(store.List(Ctx, "", "")) {
		if strings.HasPrefix(o.Name, prefix) {
			formats = append(formats, strings.Fields(string(Must(store.Get(Ctx, o.Name))))[2])
		}
	}
	return strings.Join(slices.Compact(formats), " ")
}

// LeaseOfRelease1 writes a lease as release 0.1.0 does.
func LeaseOfRelease1(store object.Store, name, holder string) {
	content := map[string]any{"holder": holder, "oldest": 1, "seconds": 300}
	Check(store.Put(Ctx, name, Must(envelope.Seal(envelope.Lease, &content))))
}
