package txn

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// Isolation says when a transaction takes a new snapshot.
type Isolation uint8

// The levels.
const (
	ReadCommitted  Isolation = iota // at each statement
	RepeatableRead                  // at its first
)

// Options says who runs a transaction, and where.
type Options struct {
	// Database is DefaultDatabase if it is empty.
	Database string
	User     string
}

// Txn is a transaction. It is a catalog.Catalog of one database, with its own changes
// showing. Methods that only read may be called concurrently with each other. One
// that fails leaves the transaction as it was, but for Commit, which always ends it.
type Txn struct {
	manager   *Manager
	database  catalog.ID
	user      string
	isolation Isolation
	// settled is set once the snapshot is one that REPEATABLE READ has to keep.
	settled atomic.Bool
	// past is set if the transaction reads an old snapshot, and only reads.
	past bool

	// view is base with steps applied.
	base, view *snapshot
	steps      []step
}

// step is a change that is not committed yet.
type step struct {
	change
	// action is what the log's summary says of it.
	action string
	// objects are what to delete if it never is.
	objects []string
}

// Begin starts a transaction that sees every commit acknowledged so far, by any node.
func (m *Manager) Begin(ctx context.Context, options Options) (*Txn, error) {
	s, err := m.latest(ctx)
	if err != nil {
		return nil, err
	}
	if options.Database == "" {
		options.Database = DefaultDatabase
	}
	database := s.child(0, options.Database)
	if database == nil {
		return nil, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, options.Database)
	}
	return &Txn{manager: m, database: database.ID, user: options.User, base: s, view: s}, nil
}

// SetIsolation changes the level, which starts as ReadCommitted.
func (t *Txn) SetIsolation(level Isolation) { t.isolation = level }

// Refresh starts a statement. Unless the level forbids it, it moves to the newest
// snapshot, which fails with 40001 if the transaction could no longer commit.
func (t *Txn) Refresh(ctx context.Context) error {
	if t.past || t.isolation == RepeatableRead && t.settled.Swap(true) {
		return nil
	}
	s, err := t.manager.latest(ctx)
	if err != nil || s.number == t.base.number {
		return err
	}
	return t.moveTo(s)
}

func (t *Txn) moveTo(base *snapshot) error {
	view, _, err := t.request().onto(base)
	if err == nil {
		t.base, t.view = base, view
	}
	return err
}

func (t *Txn) request() *request {
	r := &request{transaction: transaction{Database: t.database, User: t.user}, seen: t.base.number}
	for _, s := range t.steps {
		r.wanted = append(r.wanted, s.change)
	}
	return r
}

// read returns the snapshot that the transaction sees.
func (t *Txn) read() *snapshot {
	t.settled.Store(true)
	return t.view
}

// take adds steps, all or none.
func (t *Txn) take(steps ...step) error {
	if t.past {
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot write while snapshot_at is set")
	}
	view := t.read().draft()
	for _, s := range steps {
		if _, err := view.perform(s.change); err != nil {
			return err
		}
	}
	t.view, t.steps = view, append(t.steps, steps...)
	return nil
}

// HasSchema reports whether the database has a schema of that name.
func (t *Txn) HasSchema(name string) bool { return t.read().child(t.database, name) != nil }

// Relation returns a table or view, or nil.
func (t *Txn) Relation(name catalog.Name) catalog.Relation {
	if schema := t.read().child(t.database, name.Schema); schema != nil {
		if e := t.view.child(schema.ID, name.Name); e != nil {
			return t.view.relationOf(e)
		}
	}
	return nil
}

// Contents returns a table's rows. A table that does not exist has none.
func (t *Txn) Contents(table catalog.ID) *catalog.Contents {
	switch e, err := t.read().table(table); {
	case err != nil:
		return &catalog.Contents{}
	case e.partition != nil:
		return t.view.partitionContents(e)
	default:
		return e.rows.contents()
	}
}

// Schemas lists the database's schemas by name.
func (t *Txn) Schemas() (schemas []catalog.Schema) {
	for _, e := range t.read().children(t.database) {
		schemas = append(schemas, catalog.Schema{ID: e.ID, Name: e.Name})
	}
	return schemas
}

// Relations lists the database's tables, partitions and views by schema and name.
func (t *Txn) Relations() (relations []catalog.Relation) {
	for _, schema := range t.Schemas() {
		for _, e := range t.view.children(schema.ID) {
			relations = append(relations, t.view.relationOf(e))
		}
	}
	return relations
}

// Append adds the rows of a write to its table, given an encoded block.Receipt, and
// returns their number. The write's files are then the transaction's to keep or delete.
func (t *Txn) Append(ctx context.Context, encoded []byte) (rows int64, err error) {
	receipt, err := block.DecodeReceipt(encoded)
	if err != nil || len(receipt.Segments) == 0 {
		return 0, err
	}
	defer func() {
		if err != nil {
			block.Discard(t.manager.store, receipt.Objects)
		}
	}()
	table, err := t.read().table(receipt.Table)
	if err != nil {
		return 0, err
	}
	defer t.undoOnError(t.Savepoint(), &err)
	created, err := t.createAutomatic(ctx, table, receipt.NewPartitions)
	if err != nil {
		return 0, err
	}
	steps := make([]step, len(receipt.Segments))
	for i, written := range receipt.Segments {
		for j, tablet := range written.Tablets {
			written.Tablets[j].Partition = cmp.Or(tablet.Partition, created[tablet.Slot])
		}
		steps[i].Append = &tableSegment{receipt.Table, storedSegment{Written: written}}
		steps[i].action = "insert into " + table.label()
		rows += written.Rows
	}
	steps[0].objects = receipt.Objects
	return rows, t.take(steps...)
}

// Truncate removes all the rows of a table or partition.
func (t *Txn) Truncate(id catalog.ID) error {
	table, err := t.read().table(id)
	if err != nil {
		return err
	}
	return t.take(step{change: change{Truncate: id}, action: "truncate " + table.label()})
}

// Savepoint is a moment in a transaction. Rolling back to an earlier one makes it meaningless.
type Savepoint struct{ steps int }

// Savepoint returns the present moment.
func (t *Txn) Savepoint() Savepoint { return Savepoint{len(t.steps)} }

// RollbackTo undoes the changes made since a savepoint, and deletes their files.
func (t *Txn) RollbackTo(moment Savepoint) {
	if moment.steps >= len(t.steps) {
		return
	}
	for _, undone := range t.steps[moment.steps:] {
		block.Discard(t.manager.store, undone.objects)
	}
	t.steps = slices.Clip(t.steps[:moment.steps])
	if err := t.moveTo(t.base); err != nil {
		panic(sqlerr.Internal("changes that held no longer do: %s", err))
	}
}

func (t *Txn) undoOnError(moment Savepoint, err *error) {
	if *err != nil {
		t.RollbackTo(moment)
	}
}

// Rollback undoes every change. After Commit it does nothing.
func (t *Txn) Rollback() { t.RollbackTo(Savepoint{}) }

// Commit makes the changes durable, and visible on every node. The error 08007
// means that this may have happened; any other, that it has not.
func (t *Txn) Commit(ctx context.Context) error { return t.commit(ctx, false) }

// Autocommit is Commit for a transaction of one statement. Nobody has seen that
// succeed yet, so a DROP or TRUNCATE can take with it the rows written in the meantime.
func (t *Txn) Autocommit(ctx context.Context) error { return t.commit(ctx, true) }

func (t *Txn) commit(ctx context.Context, blind bool) error {
	if len(t.steps) == 0 {
		return nil
	}
	r := t.request()
	r.blind, r.Summary = blind, summarize(t.steps)
	err := t.manager.commit(ctx, r)
	if surelyFailed(err) {
		t.Rollback()
	}
	t.steps = nil
	return err
}
