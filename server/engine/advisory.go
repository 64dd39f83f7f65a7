package engine

import (
	"context"

	"github.com/shoaldb/shoal/sql/function/system"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/txn"
)

func advisoryLock(a system.Advisory) txn.AdvisoryLock {
	l := txn.AdvisoryLock{Key: a.Key, Integers: 1, Mode: lock.Exclusive}
	if a.Pair {
		l.Integers = 2
	}
	if a.Shared {
		l.Mode = lock.Share
	}
	return l
}

func (v *view) LockAdvisory(ctx context.Context, a system.Advisory, session, wait bool) (got bool, err error) {
	err = v.Wait(func() (err error) {
		if err := v.holdLocks(); err != nil {
			return err
		}
		var record uint64
		got, record, err = v.store.LockAdvisory(ctx, advisoryLock(a), session, wait)
		if v.routineOwner != nil || v.x.caller != nil {
			v.x.noteStale(record)
		}
		if err != nil {
			return err
		}
		return v.x.regainSeat()
	})
	return got, err
}

func (v *view) UnlockAdvisory(ctx context.Context, a system.Advisory) (had bool, _ error) {
	err := v.Wait(func() error {
		l := advisoryLock(a)
		had = v.locks.Unlock(l)
		if !had {
			v.warn(ctx, sqlerr.New(sqlerr.Warning, "you don't own a lock of type %s", l.Mode))
		}
		return nil
	})
	return had, err
}

// UnlockAll releases the advisory locks that outlast transactions.
func (b *Backend) UnlockAll() { b.locks.UnlockAll() }
