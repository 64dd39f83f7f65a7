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
	// Temp is the session's temporary schema. With none, nothing temporary can be created.
	Temp *Temp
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
	// frozen is set if the transaction keeps its snapshot, and only reads.
	frozen bool

	temp *Temp
	// view is base with the temporary schema, and with steps applied.
	base, view *snapshot
	steps      []step
	landed     landings
}

// step is a change that is not committed yet.
type step struct {
	change
	// These are what the log's summary says of it.
	action string
	rows   int64
	// moves has the tables between which it moves rows.
	moves []catalog.ID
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
	return &Txn{manager: m, database: database.ID, user: options.User, temp: options.Temp, base: s, view: options.Temp.graft(s), landed: landings{}}, nil
}

// SetIsolation changes the level, which starts as ReadCommitted.
func (t *Txn) SetIsolation(level Isolation) { t.isolation = level }

// Refresh starts a statement. Unless the level forbids it, it moves to the newest
// snapshot, which fails with 40001 if the transaction could no longer commit.
func (t *Txn) Refresh(ctx context.Context) error {
	if t.frozen || t.isolation == RepeatableRead && t.settled.Swap(true) {
		return nil
	}
	s, err := t.manager.latest(ctx)
	if err != nil || s.number == t.base.number {
		return err
	}
	return t.moveTo(s)
}

func (t *Txn) moveTo(base *snapshot) error {
	done, err := t.request(t.steps).onto(t.temp.graft(base))
	if err == nil {
		t.base, t.view, t.landed = base, done.ours, done.landed
	}
	return err
}

func (t *Txn) request(steps []step) *request {
	r := &request{transaction: transaction{Database: t.database, User: t.user}, seen: t.base.number}
	for _, s := range steps {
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
	if t.frozen {
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot write while snapshot_at is set")
	}
	view := t.read().draft()
	for _, s := range steps {
		if d := cmp.Or(s.Create, s.Replace); d != nil {
			if err := checkLifetime(d); err != nil {
				return err
			}
		}
		if _, err := view.perform(s.change, t.landed); err != nil {
			return err
		}
	}
	t.view, t.steps = view, append(t.steps, steps...)
	return nil
}

// Frozen returns a transaction that goes on seeing what t does now, and only reads. Any goroutine may use it.
func (t *Txn) Frozen() *Txn { return t.frozenAt(t.base, t.read()) }

func (t *Txn) frozenAt(base, view *snapshot) *Txn {
	return &Txn{manager: t.manager, database: t.database, user: t.user, frozen: true, base: base, view: view}
}

// DatabaseID returns the id of the transaction's database.
func (t *Txn) DatabaseID() catalog.ID { return t.database }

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
		schemas = append(schemas, catalog.Schema{ID: e.ID, Name: e.Name, Comment: e.Comment})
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

func (t *Txn) commit(ctx context.Context, blind bool) (err error) {
	if steps := lasting(t.steps); len(steps) > 0 {
		r := t.request(steps)
		r.blind, r.Summary = blind, summarize(steps)
		err = t.manager.commit(ctx, r)
	}
	if surelyFailed(err) {
		t.Rollback()
	} else if err == nil && t.temp != nil && len(t.steps) > 0 {
		t.temp.keep(t)
	}
	t.steps = nil
	return err
}
