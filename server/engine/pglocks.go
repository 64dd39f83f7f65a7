package engine

import (
	"context"

	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/storage/lock"
)

// lockTypes are the words of pg_locks.locktype. PostgreSQL has no lock of a key, a name or a turn, and so no word.
var lockTypes = map[lock.Kind]string{
	lock.Relation: "relation", lock.Rows: "tuple", lock.Keys: "key", lock.Names: "name", lock.Rights: "object", lock.Advisory: "advisory", lock.Turn: "turn",
}

// describeLocks returns none if no leader can be had, since nobody can then rely on one.
func (b *Backend) describeLocks(ctx context.Context) (all []pgcatalog.Lock) {
	entries, _ := b.engine.Transactions.Locks(ctx)
	for _, e := range entries {
		l := pgcatalog.Lock{Type: lockTypes[e.Kind], Mode: e.Mode.String(), PID: e.Owner.PID, Granted: e.Blockers == nil, Database: e.Owner.Database}
		if e.Kind == lock.Advisory {
			l.Key, l.Integers = e.Set[0].First, int(e.Part)
		} else if e.Kind != lock.Names {
			l.Relation = e.Object
		}
		all = append(all, l)
	}
	return all
}

// waitsFor returns the type of the lock that the backend waits for, if any. Any goroutine may call it.
func (b *Backend) waitsFor() string {
	if resource := b.locks.WaitsFor(); resource != nil {
		return lockTypes[resource.Kind]
	}
	return ""
}

func (v *view) Blockers(ctx context.Context, pid int32) (pids []int32, _ error) {
	err := v.Wait(func() error {
		entries, err := v.engine.Transactions.Locks(ctx)
		for _, e := range entries {
			if e.Owner.PID == pid && e.Blockers != nil {
				pids = e.Blockers
			}
		}
		return err
	})
	return pids, err
}
