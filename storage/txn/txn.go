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
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/state"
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
	// Locks is the session's. With none the transaction takes no locks, and waits for none.
	Locks *Locker
	// Temp is the session's temporary schema. With none, nothing temporary can be created.
	Temp *Temp
	// CheckKeys may be nil. A contested claim is then a conflict.
	CheckKeys KeyCheck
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
	locks     *Locker
	isolation Isolation
	// snapshotFixed is set once the snapshot is one that REPEATABLE READ has to keep.
	snapshotFixed atomic.Bool
	// reads has what a serializable transaction relies on, by table or partition.
	reads map[catalog.ID][]Unaffected
	// edited is set once a step has changed the catalog.
	edited bool
	// frozen is set if the transaction keeps its snapshot, and only reads.
	frozen bool

	temp *Temp
	// redefined is the size of the temporary definitions that its steps have had.
	redefined int
	// working is base with the temporary schema, and with steps applied.
	base, working *state.Snapshot
	steps         []step
	locations     state.Locations
	// appended indexes steps by table. It is forgotten when their locations may have changed.
	appended  map[catalog.ID]*appendIndex
	claims    []claim
	checkKeys KeyCheck
	// alteredEnums has those that a step may have replaced.
	alteredEnums []catalog.ID
	// serial counts the calls of addSteps, Claim and Settle.
	serial int
	// charged is the memory that is counted for its changes.
	charged int64
	// pin is released when the transaction ends. Those that are frozen share their origin's.
	pin *pin
}

// step is a change that is not committed yet.
type step struct {
	state.Change
	// serial is the count of calls of addSteps before its own. Steps may be split, so their places mean nothing.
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

// mayFreeSpace includes a change of a setting, which may be history_retention.
func (s step) mayFreeSpace() bool { return len(s.Drop) > 0 || s.Truncate != 0 || s.Configure != nil }

// Begin starts a transaction that sees every commit acknowledged so far, by any node.
// It pins its snapshot against clean-up until Commit or Rollback.
func (m *Manager) Begin(ctx context.Context, options Options) (*Txn, error) {
	s, h, err := m.pinLatest(ctx)
	if err != nil {
		return nil, err
	}
	if options.Database == "" {
		options.Database = DefaultDatabase
	}
	database := s.Child(0, options.Database)
	if database == nil {
		m.lease.release(h)
		return nil, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, options.Database)
	}
	return &Txn{manager: m, database: database.ID, user: options.User, locks: options.Locks, temp: options.Temp, checkKeys: options.CheckKeys, base: s, working: options.Temp.graft(s), locations: state.Locations{}, pin: h}, nil
}

// SetIsolation changes the level, which starts as ReadCommitted.
func (t *Txn) SetIsolation(level Isolation) { t.isolation = level }

// KeepsSnapshot reports whether Refresh will leave the transaction where it is.
func (t *Txn) KeepsSnapshot() bool { return t.isolation == RepeatableRead && t.snapshotFixed.Load() }

// ForgetSnapshot lets the next Refresh move at any level. Nobody may have been shown the present snapshot.
func (t *Txn) ForgetSnapshot() { t.snapshotFixed.Store(false) }

// Refresh starts a statement. Unless the level forbids it, it moves to the newest
// snapshot, which fails with 40001 if the transaction could no longer commit.
func (t *Txn) Refresh(ctx context.Context) error {
	if t.frozen {
		return nil
	}
	s, err := t.manager.Latest(ctx) // at any level, since privileges are always the newest
	if err != nil || t.isolation == RepeatableRead && t.snapshotFixed.Swap(true) || s.Number == t.base.Number {
		return err
	}
	if len(t.steps) > 0 {
		if working := t.working.Advance(s); working != nil {
			t.base, t.working, t.appended = s, working, nil
			return nil
		}
	}
	steps, err := t.manager.follow(ctx, t.steps, t.base.Number, s)
	if err != nil {
		return err
	}
	return t.moveTo(s, steps)
}

// moveTo takes steps whose deletes have followed the compactions up to base.
func (t *Txn) moveTo(base *state.Snapshot, steps []step) error {
	p := t.proposal(steps, base.Number)
	done, err := p.Rebase(t.temp.graft(base))
	if err == nil {
		t.base, t.working, t.steps, t.locations, t.appended = base, done.Snapshot, steps, done.Locations, nil
	}
	return err
}

func (t *Txn) proposal(steps []step, followed uint64) state.Proposal {
	p := state.Proposal{Seen: t.base.Number, Followed: followed}
	for _, s := range steps {
		p.Changes = append(p.Changes, s.Change)
	}
	return p
}

// read returns the snapshot that the transaction sees.
func (t *Txn) read() *state.Snapshot {
	t.snapshotFixed.Store(true)
	return t.working
}

// addSteps adds steps, all or none.
func (t *Txn) addSteps(steps ...step) error {
	if t.frozen {
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot write while snapshot_at is set")
	}
	working := t.read().Draft()
	for i, s := range steps {
		steps[i].serial, t.edited = t.serial, t.edited || s.Append == nil && s.Delete == nil && s.Claim == nil
		if d := cmp.Or(s.Create, s.Replace); d != nil {
			if err := checkLifetime(d); err != nil {
				return err
			} else if isTemp(d.ID) {
				t.redefined += sizeOf(d)
			}
		}
		if err := t.assignRights(working, s.Change); err != nil {
			return err
		}
		if err := t.checkRolesKnown(s.Change); err != nil {
			return err
		}
		if _, err := working.Apply(s.Change, t.locations); err != nil {
			return err
		}
	}
	if err := t.charge(working); err != nil {
		return err
	}
	t.working, t.steps, t.serial = working, append(t.steps, steps...), t.serial+1
	return nil
}

// Frozen returns a transaction that goes on seeing what t does now, and only reads. Any goroutine may use it.
func (t *Txn) Frozen() *Txn { return t.frozenAt(t.base, t.read()) }

func (t *Txn) frozenAt(base, working *state.Snapshot) *Txn {
	return &Txn{manager: t.manager, database: t.database, user: t.user, locks: t.locks, frozen: true, base: base, working: working, pin: t.pin}
}

// Generation identifies the committed snapshot that the transaction sees. The files that it appends must be named after it.
func (t *Txn) Generation() uint64 { return t.base.Generation() }

// Number returns that of the last commit that the transaction sees.
func (t *Txn) Number() uint64 { return t.base.Number }

// Defined returns a record since which no definition has changed, or false if the transaction sees anything that is not committed.
func (t *Txn) Defined() (record uint64, committed bool) {
	return t.base.Defined(), t.working.HasEntriesOf(t.base)
}

// Store returns where the files that the transaction appends must be.
func (t *Txn) Store() object.Store { return t.manager.store }

// DatabaseID returns the id of the transaction's database.
func (t *Txn) DatabaseID() catalog.ID { return t.database }

// HasSchema reports whether the database has a schema of that name.
func (t *Txn) HasSchema(name string) bool { return t.read().Child(t.database, name) != nil }

// Relation returns nil if the schema has none by that name.
func (t *Txn) Relation(name catalog.Name) catalog.Relation {
	if schema := t.read().Child(t.database, name.Schema); schema != nil {
		if e := t.working.Child(schema.ID, name.Name); e != nil {
			return t.working.RelationOf(e)
		}
	}
	return nil
}

// Contents returns a table's rows. A table that does not exist has none.
func (t *Txn) Contents(table catalog.ID) *catalog.Contents { return t.read().ContentsOf(table) }

// Schemas lists the database's schemas by name.
func (t *Txn) Schemas() (schemas []catalog.Schema) {
	for _, e := range t.read().Children(t.database) {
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
	table, err := t.read().Table(id)
	if err != nil {
		return err
	}
	return t.addSteps(step{Change: state.Change{Truncate: id}, action: "truncate " + table.Label()})
}

// Savepoint is a moment in a transaction. Rolling back to an earlier one makes it meaningless.
type Savepoint struct{ taken int }

// Savepoint returns the present moment.
func (t *Txn) Savepoint() Savepoint { return Savepoint{t.serial} }

// RollbackTo undoes the changes made since a savepoint, and deletes their files.
func (t *Txn) RollbackTo(moment Savepoint) {
	t.undoClaims(moment)
	kept := slices.IndexFunc(t.steps, func(s step) bool { return s.serial >= moment.taken })
	if kept < 0 {
		return
	}
	for _, undone := range t.steps[kept:] {
		block.Discard(t.manager.store, undone.objects)
	}
	if err := t.moveTo(t.base, slices.Clip(t.steps[:kept])); err != nil {
		panic(sqlerr.Internal("changes that were valid no longer are: %s", err))
	}
}

func (t *Txn) undoOnError(moment Savepoint, err *error) {
	if *err != nil {
		t.RollbackTo(moment)
	}
}

// Rollback undoes every change, and ends the transaction. After Commit it does nothing.
func (t *Txn) Rollback() {
	t.RollbackTo(Savepoint{})
	if !t.frozen {
		t.manager.lease.release(t.pin)
		_ = t.charge(t.base) // that is never more
	}
}

// Commit makes the changes durable, and visible on every node. The error 08007
// means that this may have happened; any other, that it has not.
func (t *Txn) Commit(ctx context.Context) error { return t.commit(ctx, false) }

// Autocommit is Commit for a transaction of one statement. Nobody has seen that
// succeed yet, so a DROP or TRUNCATE can take with it the rows written in the meantime.
func (t *Txn) Autocommit(ctx context.Context) error { return t.commit(ctx, true) }

func (t *Txn) commit(ctx context.Context, autocommit bool) (err error) {
	defer t.Rollback()
	if steps := permanent(t.steps); len(steps) > 0 {
		if prepare := t.manager.BeforeFreeingSpace; prepare != nil && slices.ContainsFunc(steps, step.mayFreeSpace) {
			prepare()
		}
		err = t.submitClaiming(ctx, steps, autocommit)
	} else {
		err = t.locks.confirm(ctx)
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

// submit follows compactions and checks its reads before it joins the queue of commits, so that other commits do not wait for that.
func (t *Txn) submit(ctx context.Context, steps []step, autocommit bool) (err error) {
	m := t.manager
	for followed, checked, readChecks := t.base, t.base, 0; ; {
		r := &request{Transaction: state.Transaction{Database: t.database, User: t.user, Summary: summarize(steps)}, proposal: t.proposal(steps, followed.Number)}
		r.proposal.Oldest, r.proposal.Autocommit = m.lease.numberOf(t.pin), autocommit
		head := m.Head()
		if r.proposal.Reads, err = t.checkReads(ctx, checked, head); err != nil {
			return err
		}
		if r.locks, err = t.commitLocks(steps, followed); err != nil {
			return err
		}
		switch err := m.commit(ctx, r); {
		case errors.Is(err, state.ErrCompacted):
			latest := m.Head()
			if steps, err = m.follow(ctx, steps, followed.Number, latest); err != nil {
				return err
			}
			followed = latest
		case errors.Is(err, errLocksLost):
			t.locks.conclude(err)
		case errors.Is(err, errBlocked):
			return errConcurrent("Another transaction holds a lock that this one needs.")
		case err != nil && err.Error() == state.ErrReadChanged.Message && readChecks < maxReadChecks: // it may have come from the leader
			readChecks++
		default:
			if r.locks != nil {
				t.locks.conclude(err)
			}
			return err
		}
		checked = head
	}
}
