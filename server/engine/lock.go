package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/system"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/txn"
)

// A statement locks the tables that it writes before it runs, and its rows, keys and other objects after each plan, when it knows them.

// locking is what an execution keeps of that.
type locking struct {
	// first is set if no statement before it has seen the transaction's snapshot.
	first bool
	// eager keeps it from leaving its locks to its commit.
	eager bool
	// mayBeStale is set while it is worth running again for a routine that noteStale has been told of.
	mayBeStale bool
	// upTo is the end of the changes that have been locked, and waited the time that that took in this attempt.
	upTo   txn.Savepoint
	waited time.Duration

	mu sync.Mutex
	// noted has the rows of the locking clauses, by block, until they are locked.
	noted map[system.RowLock]rowsByBlock
}

func (l *locking) begin(point txn.Savepoint) { l.upTo, l.waited, l.noted = point, 0, nil }

// waiter is a backend's txn.Waiter.
type waiter struct{ *Backend }

func (w waiter) LockTimeout() time.Duration { return w.values().LockTimeout }

var errStaleRoutine = &txn.Overtaken{Cause: sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update")}

// noteStale is told the record that came with a lock that a routine has asked for. The routine expects to see that from
// its next statement on, but within a write it keeps the write's snapshot. The write then runs again, with the lock.
func (x *Execution) noteStale(record uint64) {
	if store := x.tx.store; len(x.tx.writing) > 0 && record > store.Number() && !store.KeepsSnapshot() {
		x.calls.overtaken.Store(true)
	}
}

// checkLocks fails if the leader has lost locks that the user relies on.
func (b *Backend) checkLocks() error {
	err := b.locks.Check()
	if errors.Is(err, txn.ErrSessionLocksLost) {
		b.terminate(err)
	}
	return err
}

// bindAndLock binds until the statement has its tables, and a snapshot that shows what their earlier holders did.
func (x *Execution) bindAndLock() error {
	for {
		if err := x.bind(); err != nil {
			return err
		} else if !x.effects.writes || x.locksAtCommit() || x.readOnly() {
			return nil
		}
		if moved, err := x.lockTables(); err != nil || !moved {
			return err
		}
	}
}

// locksAtCommit reports whether the statement only inserts values. Alone, it needs no locks until it commits.
func (x *Execution) locksAtCommit() bool {
	return !x.locking.eager && !x.effects.reads && len(x.Statement.Steps) == 1 && len(x.effects.written) == 1
}

// lockTables reports whether the statement must be bound again.
func (x *Execution) lockTables() (moved bool, _ error) {
	var locks []lock.Lock
	take := func(id catalog.ID, mode lock.Mode) {
		same := func(l lock.Lock) bool { return l.Object == id && l.Mode == mode }
		if (x.tx.store == nil || x.tx.store.IsCommitted(id)) && !slices.ContainsFunc(locks, same) {
			locks = append(locks, txn.OnRelation(id, mode))
		}
	}
	for _, table := range x.effects.written {
		take(table.Root().ID, lock.RowExclusive)
		take(table.ID, lock.RowExclusive)
	}
	for _, table := range x.Statement.LocksRowsOf {
		take(table.Root().ID, lock.RowShare)
		take(table.ID, lock.RowShare)
	}
	// DDL that tests or rewrites rows would otherwise do so twice.
	for _, step := range x.Statement.Steps {
		if replace, ok := step.(*statement.Replace); ok && x.effects.reads {
			take(replace.Relation.Describe().ID, lock.AccessExclusive)
		} else if truncate, ok := step.(*statement.Truncate); ok {
			take(truncate.Table, lock.AccessExclusive)
		} else if inspect, ok := step.(*statement.Inspect); ok {
			take(inspect.Table, lock.AccessExclusive)
		}
	}
	record, err := x.locks.LockRelations(x.ctx, locks)
	return err == nil && x.mustMoveTo(record), err
}

// mustMoveTo reports whether the transaction's snapshot is older than a record, and may be replaced.
func (x *Execution) mustMoveTo(record uint64) bool {
	store := x.tx.store
	if store == nil || record <= store.Number() {
		return false
	} else if x.locking.first {
		store.ForgetSnapshot()
	}
	return !store.KeepsSnapshot()
}

// lock is LOCK TABLE. It leaves a transaction that starts with it to take its snapshot afterwards.
func (x *Execution) lock(place Place) error {
	if place != InBlock {
		return sqlerr.New(sqlerr.NoActiveSQLTransaction, "LOCK TABLE can only be used in transaction blocks")
	}
	for {
		step, newest := lastStep(x.Statement).(*statement.Lock), uint64(0)
		for _, id := range step.Relations {
			record, err := x.tx.store.LockRelation(x.ctx, id, lock.Mode(step.Mode), step.NoWait)
			if err != nil {
				return err
			}
			newest = max(newest, record)
		}
		x.noteStale(newest)
		if !x.mustMoveTo(newest) {
			break
		} else if err := x.bind(); err != nil { // a name may have come to mean another table, or none
			return err
		}
	}
	if x.locking.first {
		x.tx.store.ForgetSnapshot()
	}
	return nil
}

// rowModes are those of each system.RowStrength.
var rowModes = [...]lock.Mode{lock.AccessShare, lock.RowShare, lock.Exclusive, lock.AccessExclusive}

// lockChanges locks the rows that the statement has noted, and what it has changed, since it last did so.
func (x *Execution) lockChanges() error {
	l, store := &x.locking, x.tx.store
	if !x.effects.writes {
		return nil
	} else if x.locksAtCommit() {
		x.locks.LockAtCommit()
		return nil
	}
	defer func(start time.Time) { l.waited += time.Since(start) }(time.Now())
	byTable := func(a, b system.RowLock) int { return cmp.Compare(a.Table, b.Table) }
	for _, how := range slices.SortedFunc(maps.Keys(l.noted), byTable) {
		rows := txn.RowLocks{Table: how.Table, Mode: rowModes[how.Strength], NoWait: how.Wait == system.NoWait, SkipLocked: how.Wait == system.SkipLocked}
		rows.Rows = l.noted[how].removals()
		if err := store.LockRows(x.ctx, x.engine.Node.Blocks, rows); err != nil {
			return err
		}
	}
	since := l.upTo
	l.upTo, l.noted = store.Savepoint(), nil
	if since == l.upTo {
		return nil
	}
	return store.LockWrites(x.ctx, since)
}

// mayAwaitRows reports whether the statement would be run again if a row that it has waited for were to change.
func (x *Execution) mayAwaitRows() bool {
	return x.effects.writes && x.effects.repeatable && !x.keepsSnapshot && !x.tx.store.KeepsSnapshot() && x.tx.store.TakesLocks()
}

// awaitRows waits for whoever is deleting or updating the rows whose ids a plan gives, and fails as overtaken if they have.
func (x *Execution) awaitRows(env *function.Env, table catalog.ID, ids *plan.Query) error {
	blocks := rowsByBlock{}
	err := x.runCheck(env, ids, func(rows *vector.Batch) error {
		blocks.add(vector.Values[int64](rows.Columns[0])[:rows.Len])
		return nil
	})
	if err != nil {
		return err
	}
	return x.tx.store.LockRows(x.ctx, x.engine.Node.Blocks, txn.RowLocks{Table: table, Mode: lock.AccessShare, Rows: blocks.removals()})
}

// rowsByBlock is a set of row ids.
type rowsByBlock map[int64]*roaring.Bitmap

func (r rowsByBlock) add(ids []int64) {
	for _, id := range ids {
		number := id >> catalog.RowIDShift
		if r[number] == nil {
			r[number] = roaring.New()
		}
		r[number].Add(uint32(id))
	}
}

func (r rowsByBlock) removals() (all []block.Removal) {
	for _, number := range slices.Sorted(maps.Keys(r)) {
		all = append(all, block.Removal{Block: number, Rows: block.Bitmap{Bitmap: r[number]}})
	}
	return all
}

func (v *view) NoteRows(how system.RowLock, ids []int64) {
	l := &v.x.locking
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.noted == nil {
		l.noted = map[system.RowLock]rowsByBlock{}
	}
	if l.noted[how] == nil {
		l.noted[how] = rowsByBlock{}
	}
	l.noted[how].add(ids)
}

func (h host) TakenRows(table catalog.ID, strength system.RowStrength) (ranges system.RowRanges, _ error) {
	taken, err := h.x.tx.store.TakenRows(h.env.Context, table, rowModes[strength])
	var merged lock.Builder
	for _, span := range taken {
		merged.Add(span)
	}
	set, _ := merged.Set() // to skip a row too many does no harm
	for _, span := range set {
		ranges = ranges.With(span.First, span.Last)
	}
	return ranges, err
}
