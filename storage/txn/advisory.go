package txn

import (
	"context"
	"errors"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/lock"
)

// AdvisoryLock is a lock whose meaning is the user's.
type AdvisoryLock struct {
	Key uint64
	// Integers is 1 if the key is a bigint, and 2 if it is a pair. The two never conflict.
	Integers uint32
	Mode     lock.Mode
}

func (l *Locker) lockOf(a AdvisoryLock, session bool) lock.Lock {
	resource := lock.Resource{Kind: lock.Advisory, Object: l.owner.Database, Part: a.Integers}
	return lock.Lock{Resource: resource, Mode: a.Mode, Set: lock.One(a.Key), Session: session}
}

// LockAdvisory takes a lock for the transaction, or for the session. Unless it is to wait, it reports whether it got it.
// If the transaction's is new, record is one whose snapshot shows what its earlier holders did.
func (t *Txn) LockAdvisory(ctx context.Context, a AdvisoryLock, session, wait bool) (got bool, record uint64, _ error) {
	if err := t.requireLocks("an advisory lock"); err != nil {
		return false, 0, err
	}
	l := t.locks
	err := l.checkRoom()
	if err == nil && session {
		err = l.lockForSession(ctx, a, wait)
	} else if err == nil {
		record, err = l.acquire(ctx, []lock.Lock{l.lockOf(a, false)}, acquisition{explicit: true, noWait: !wait})
	}
	if errors.Is(err, errRefused) {
		return false, 0, nil
	}
	return err == nil, record, err
}

func (l *Locker) checkRoom() error {
	defer l.enter()()
	if len(l.advisory)+len(l.singles) >= maxHeldSpans {
		return sqlerr.New(sqlerr.OutOfMemory, "a session cannot hold more than %d locks", maxHeldSpans)
	}
	return nil
}

func (l *Locker) lockForSession(ctx context.Context, a AdvisoryLock, wait bool) error {
	if err := l.busy.lock(ctx); err != nil {
		return err
	}
	defer l.busy.unlock()
	err := l.check()
	if err == nil && l.advisory[a] == 0 {
		_, err = l.obtain(ctx, lock.Request{Locks: []lock.Lock{l.lockOf(a, true)}, Serial: 1, NoWait: !wait})
	}
	if err == nil {
		l.advisory[a]++
	}
	return err
}

// Unlock undoes one taking of a lock for the session, and reports whether there was one.
func (l *Locker) Unlock(a AdvisoryLock) bool {
	defer l.enter()()
	times := l.advisory[a]
	if times > 1 {
		l.advisory[a]--
	} else if times == 1 {
		delete(l.advisory, a)
		l.unlock([]lock.Lock{l.lockOf(a, true)})
	}
	return times > 0
}

// UnlockAll releases the locks that are the session's own.
func (l *Locker) UnlockAll() {
	defer l.enter()()
	var locks []lock.Lock
	for a := range l.advisory {
		locks = append(locks, l.lockOf(a, true))
	}
	clear(l.advisory)
	l.unlock(locks)
}

func (l *Locker) unlock(locks []lock.Lock) {
	if l.epoch != 0 && len(locks) > 0 {
		l.send(context.Background(), LockCall{Verb: unlockLocks, Holding: true, Request: lock.Request{Locks: locks}})
	}
}
