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
	err = v.Wait(func() error {
		got, err = v.store.LockAdvisory(ctx, advisoryLock(a), session, wait)
		return err
	})
	return got, err
}

func (v *view) UnlockAdvisory(a system.Advisory) (had bool) {
	l := advisoryLock(a)
	_ = v.Wait(func() error { had = v.locks.Unlock(l); return nil }) // it has only the error that it is given
	if !had {
		v.x.warnLater(sqlerr.New(sqlerr.Warning, "you don't own a lock of type %s", l.Mode))
	}
	return had
}

// UnlockAll releases the advisory locks that outlast transactions.
func (b *Backend) UnlockAll() { b.locks.UnlockAll() }
