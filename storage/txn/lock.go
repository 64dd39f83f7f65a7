package txn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/state"
)

// Overtaken is the error of a statement whose rows, keys or objects another transaction changed before it had locked them.
// Unlike other conflicts it does not doom the transaction: undo the statement, and run it again on a newer snapshot.
type Overtaken struct {
	Cause error
	// Skipped says that a row which SKIP LOCKED had thought free was not. The same snapshot will do.
	Skipped bool
}

func (o *Overtaken) Error() string { return o.Cause.Error() }
func (o *Overtaken) Unwrap() error { return o.Cause }

func overtakenIfConflict(err error) error {
	if sqlerr.Is(err, sqlerr.SerializationFailure) {
		return &Overtaken{Cause: err}
	}
	return err
}

func errConcurrent(detail string) *sqlerr.Error {
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
		WithDetail("%s", detail).WithHint("The transaction might succeed if retried.")
}

// requireLocks fails unless there can be a leader to keep an explicit lock.
// TakesLocks is false while the store's format has no leader to keep them.
func (t *Txn) TakesLocks() bool { return t.locks.enabled() }

func (t *Txn) requireLocks(what string) error {
	if t.locks.enabled() {
		return nil
	}
	return cmp.Or[error](t.RequireFormat(leaderFormat, what), sqlerr.Unsupported("%s outside a cluster", what))
}

// IsCommitted reports whether other transactions can see an object. Only then does it need a lock.
func (t *Txn) IsCommitted(id catalog.ID) bool { return t.base.Get(id) != nil }

// LockRelation is LOCK TABLE. It returns the record to move on to before relying on it.
func (t *Txn) LockRelation(ctx context.Context, id catalog.ID, mode lock.Mode, noWait bool) (record uint64, err error) {
	// A snapshot gives all that the weakest mode promises, so a dump needs no leader, and survives losing one.
	how := acquisition{explicit: mode != lock.AccessShare, noWait: noWait}
	if isTemp(id) || !how.explicit && !t.locks.enabled() {
		return 0, nil
	} else if err := t.requireLocks("LOCK TABLE"); err != nil {
		return 0, err
	}
	record, err = t.locks.acquire(ctx, []lock.Lock{OnRelation(id, mode)}, how)
	if errors.Is(err, errRefused) {
		return 0, sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on relation "%s"`, t.working.Get(id).Name)
	}
	return record, err
}

// LockWrites locks what the transaction has changed since a savepoint, waiting for any holder, and then checks that it could still commit that.
// Its keys are left for Recheck.
func (t *Txn) LockWrites(ctx context.Context, since Savepoint) error {
	if !t.locks.enabled() {
		return nil
	}
	from := len(t.steps)
	for from > 0 && t.steps[from-1].serial >= since.taken {
		from--
	}
	return t.lockSteps(ctx, permanent(t.steps[from:]), t.keyLocks(t.claimsSince(since)), lock.AccessExclusive, acquisition{})
}

// RowLocks is rows that a statement has read FOR UPDATE, or in a weaker way.
type RowLocks struct {
	// Table is no partition.
	Table catalog.ID
	Rows  []block.Removal
	Mode  lock.Mode
	// With either of these a row that is taken is not waited for.
	NoWait, SkipLocked bool
}

// LockRows locks rows as LockWrites would if they had been deleted.
func (t *Txn) LockRows(ctx context.Context, blocks *block.Reader, r RowLocks) error {
	if isTemp(r.Table) {
		return nil
	} else if err := t.requireLocks("locking rows"); err != nil {
		return err
	}
	table, err := t.read().Table(r.Table)
	if err != nil {
		return err
	}
	steps, err := t.removalsOf(ctx, blocks, table, r.Rows)
	if err == nil {
		err = t.lockSteps(ctx, steps, nil, r.Mode, acquisition{explicit: true, noWait: r.NoWait || r.SkipLocked})
	}
	switch {
	case !errors.Is(err, errRefused):
		return err
	case r.SkipLocked:
		return &Overtaken{Cause: errConcurrent("Other transactions kept locking the rows first."), Skipped: true}
	}
	return sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, table.Name)
}

// TakenRows returns the ids of a table's rows that the session could not lock in a mode without waiting.
func (t *Txn) TakenRows(ctx context.Context, table catalog.ID, mode lock.Mode) ([]lock.Span, error) {
	if isTemp(table) || !t.locks.enabled() {
		return nil, nil
	}
	defer t.locks.enter()()
	wanted := lock.Lock{Resource: lock.Resource{Kind: lock.Rows, Object: table}, Mode: mode}
	reply, err := t.manager.inspectLocks(ctx, LockCall{Verb: findTaken, Owner: t.locks.owner, Request: lock.Request{Locks: []lock.Lock{wanted}}})
	return reply.Taken, err
}

// lockSteps takes the locks of some steps and their keys, with a mode for their rows. If those have been compacted, it locks them again where they are now.
// From then on the leader has the locks follow them.
func (t *Txn) lockSteps(ctx context.Context, steps []step, keys []lock.Lock, rows lock.Mode, how acquisition) error {
	steps = slices.DeleteFunc(steps, func(s step) bool { return s.Delete != nil && s.Delete.Own != nil })
	for seen := t.base; ; {
		locks := append(locksOf(steps, seen, rows), keys...)
		if how.explicit { // the statement has its tables, and changes no partition
			locks = slices.DeleteFunc(locks, func(l lock.Lock) bool { return l.Kind != lock.Rows })
		}
		record, err := t.locks.acquire(ctx, locks, how)
		if err != nil || record <= seen.Number {
			return err
		}
		s, err := t.manager.reach(ctx, record)
		if err != nil {
			return err
		}
		compacted := slices.ContainsFunc(steps, func(each step) bool {
			e := s.Get(each.Subject())
			return each.Delete != nil && e != nil && e.Compacted > seen.Number
		})
		steps, err = t.manager.follow(ctx, steps, seen.Number, s)
		if err == nil {
			err = t.verify(ctx, steps, s, how.explicit)
		}
		if err != nil || !compacted {
			return overtakenIfConflict(err)
		}
		seen, keys = s, nil
	}
}

// verify fails if some steps, which have followed the compactions up to s, could not be committed after it.
// Only if the transaction has changed the catalog may they depend on its others, so a long one does not slow down.
func (t *Txn) verify(ctx context.Context, steps []step, s *state.Snapshot, unmade bool) error {
	if t.edited {
		all, err := t.manager.follow(ctx, permanent(t.steps), t.base.Number, s)
		if err != nil {
			return err
		} else if unmade {
			all = append(all, steps...)
		}
		steps = all
	}
	p := t.proposal(steps, s.Number)
	_, err := p.Rebase(s)
	return err
}

// commitLocks returns what the leader is to check of the locks of a commit, whose deletes name rows as a snapshot does, or nil.
func (t *Txn) commitLocks(steps []step, s *state.Snapshot) (*CommitLocks, error) {
	l := t.locks
	if !l.enabled() {
		return nil, nil
	}
	defer l.enter()()
	if err := l.check(); err != nil {
		return nil, err
	}
	c := &CommitLocks{Owner: l.owner, Epoch: l.epoch}
	if l.lapsed || l.first == 0 {
		c.Wanted = append(locksOf(steps, s, lock.AccessExclusive), t.keyLocks(t.claims)...)
	}
	return c, nil
}

// LockAtCommit spares a statement that is about to commit its calls to the leader. The commit fails with 40001 if a lock is taken.
func (l *Locker) LockAtCommit() {
	defer l.enter()()
	l.lapsed = true
}

// conclude is told how a commit that carried the session's locks went.
func (l *Locker) conclude(err error) {
	defer l.enter()()
	switch {
	case err == nil: // the leader has released the transaction's
		l.forget(LockMark{})
		if len(l.advisory) == 0 {
			l.disown()
		}
	case errors.Is(err, errLocksLost), !surelyFailed(err): // one in doubt must keep its locks until the leader is done with it
		l.lose()
	}
}

// confirm fails if the explicit locks of a transaction that has nothing to commit did not last until now. l may be nil.
func (l *Locker) confirm(ctx context.Context) error {
	if !l.enabled() {
		return nil
	}
	defer l.enter()()
	if l.explicit == 0 {
		return nil
	}
	if _, err := l.manager.Latest(ctx); err != nil {
		return err
	} else if err := l.check(); err != nil {
		return err
	}
	l.release(LockMark{}, lock.AnyKind)
	defer l.forget(LockMark{})
	return l.check()
}
