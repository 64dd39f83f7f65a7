package txn

import (
	"cmp"
	"context"
	"errors"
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
	manager  *Manager
	database catalog.ID
	user     string
	// actor owns what is created.
	actor     catalog.ID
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
	// alteredEnums has those that a step may have replaced.
	alteredEnums []catalog.ID
	// taken counts the calls of take.
	taken int
	// charged is the memory that is counted for its changes.
	charged int64
	// hold is released when the transaction ends. Those that are frozen share their origin's.
	hold *snapshotHold
}

// step is a change that is not committed yet.
type step struct {
	change
	// serial is the count of takes before its own. Steps may be split, so their places mean nothing.
	serial int
	// These are what the log's summary says of it.
	action string
	rows   int64
	// moves has the tables between which it moves rows.
	moves []catalog.ID
	// objects are what to delete if it never is.
	objects []string
	// retires is a verifier to delete once it is.
	retires string
}

// Begin starts a transaction that sees every commit acknowledged so far, by any node.
// It holds clean-up back until Commit or Rollback.
func (m *Manager) Begin(ctx context.Context, options Options) (*Txn, error) {
	s, h, err := m.holdLatest(ctx)
	if err != nil {
		return nil, err
	}
	if options.Database == "" {
		options.Database = DefaultDatabase
	}
	database := s.child(0, options.Database)
	if database == nil {
		m.lease.release(h)
		return nil, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, options.Database)
	}
	return &Txn{manager: m, database: database.ID, user: options.User, temp: options.Temp, base: s, view: options.Temp.graft(s), landed: landings{}, hold: h}, nil
}

// SetIsolation changes the level, which starts as ReadCommitted.
func (t *Txn) SetIsolation(level Isolation) { t.isolation = level }

// Refresh starts a statement. Unless the level forbids it, it moves to the newest
// snapshot, which fails with 40001 if the transaction could no longer commit.
func (t *Txn) Refresh(ctx context.Context) error {
	if t.frozen {
		return nil
	}
	s, err := t.manager.latest(ctx) // at any level, since privileges are always the newest
	if err != nil || t.isolation == RepeatableRead && t.settled.Swap(true) || s.number == t.base.number {
		return err
	}
	steps, err := t.manager.follow(ctx, t.steps, t.base.number, s)
	if err != nil {
		return err
	}
	return t.moveTo(s, steps)
}

// moveTo takes steps whose deletes have followed the compactions up to base.
func (t *Txn) moveTo(base *snapshot, steps []step) error {
	done, err := t.request(steps, base.number).onto(t.temp.graft(base))
	if err == nil {
		t.base, t.view, t.steps, t.landed = base, done.ours, steps, done.landed
	}
	return err
}

func (t *Txn) request(steps []step, followed uint64) *request {
	r := &request{transaction: transaction{Database: t.database, User: t.user}, seen: t.base.number, followed: followed}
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
	for i, s := range steps {
		steps[i].serial = t.taken
		if d := cmp.Or(s.Create, s.Replace); d != nil {
			if err := checkLifetime(d); err != nil {
				return err
			}
		}
		if err := t.endow(view, s.change); err != nil {
			return err
		}
		if _, err := view.perform(s.change, t.landed); err != nil {
			return err
		}
	}
	if err := t.charge(view); err != nil {
		return err
	}
	t.view, t.steps, t.taken = view, append(t.steps, steps...), t.taken+1
	return nil
}

// Frozen returns a transaction that goes on seeing what t does now, and only reads. Any goroutine may use it.
func (t *Txn) Frozen() *Txn { return t.frozenAt(t.base, t.read()) }

func (t *Txn) frozenAt(base, view *snapshot) *Txn {
	return &Txn{manager: t.manager, database: t.database, user: t.user, frozen: true, base: base, view: view, hold: t.hold}
}

// Generation identifies the committed snapshot that the transaction sees. The files that it appends must be named after it.
func (t *Txn) Generation() uint64 { return t.base.generation() }

// DatabaseID returns the id of the transaction's database.
func (t *Txn) DatabaseID() catalog.ID { return t.database }

// HasSchema reports whether the database has a schema of that name.
func (t *Txn) HasSchema(name string) bool { return t.read().child(t.database, name) != nil }

// Relation returns nil if the schema has none by that name.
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

// Relations lists the database's relations by schema and name.
func (t *Txn) Relations() (relations []catalog.Relation) {
	for _, schema := range t.Schemas() {
		relations = append(relations, t.RelationsIn(schema.Name)...)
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
type Savepoint struct{ taken int }

// Savepoint returns the present moment.
func (t *Txn) Savepoint() Savepoint { return Savepoint{t.taken} }

// RollbackTo undoes the changes made since a savepoint, and deletes their files.
func (t *Txn) RollbackTo(moment Savepoint) {
	kept := slices.IndexFunc(t.steps, func(s step) bool { return s.serial >= moment.taken })
	if kept < 0 {
		return
	}
	for _, undone := range t.steps[kept:] {
		block.Discard(t.manager.store, undone.objects)
	}
	if err := t.moveTo(t.base, slices.Clip(t.steps[:kept])); err != nil {
		panic(sqlerr.Internal("changes that held no longer do: %s", err))
	}
}

func (t *Txn) undoOnError(moment Savepoint, err *error) {
	if *err != nil {
		t.RollbackTo(moment)
	}
}

// Rollback undoes every change, and ends the transaction. After Commit it does nothing.
func (t *Txn) Rollback() {
	if t.RollbackTo(Savepoint{}); !t.frozen {
		t.manager.lease.release(t.hold)
		_ = t.charge(t.base) // that is never more
	}
}

// Commit makes the changes durable, and visible on every node. The error 08007
// means that this may have happened; any other, that it has not.
func (t *Txn) Commit(ctx context.Context) error { return t.commit(ctx, false) }

// Autocommit is Commit for a transaction of one statement. Nobody has seen that
// succeed yet, so a DROP or TRUNCATE can take with it the rows written in the meantime.
func (t *Txn) Autocommit(ctx context.Context) error { return t.commit(ctx, true) }

func (t *Txn) commit(ctx context.Context, blind bool) (err error) {
	defer t.Rollback()
	if steps := lasting(t.steps); len(steps) > 0 {
		err = t.submit(ctx, steps, blind)
	}
	if err == nil {
		t.retirePasswords()
	}
	if err == nil && t.temp != nil && len(t.steps) > 0 {
		t.temp.keep(t)
	}
	if !surelyFailed(err) {
		t.steps = nil
	}
	return err
}

// submit follows compactions outside the turn to write, so that other commits do not wait for that.
func (t *Txn) submit(ctx context.Context, steps []step, blind bool) (err error) {
	m := t.manager
	for followed := t.base.number; err == nil; {
		r := t.request(steps, followed)
		r.first, r.blind, r.Summary = m.lease.numberOf(t.hold), blind, summarize(steps)
		if err := m.commit(ctx, r); !errors.Is(err, errOvertaken) {
			return err
		}
		head := m.head.Load()
		steps, err = m.follow(ctx, steps, followed, head)
		followed = head.number
	}
	return err
}
