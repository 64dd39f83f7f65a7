package engine

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	// maxLosses is high because each means that another statement has won, and many may be after one row.
	maxLosses = 100
	// A statement takes the turn at its tables once it has lost so often, or has wasted so much work.
	lossesBeforeTurn, wasteBeforeTurn = 3, 50 * time.Millisecond
)

// writeUntilWon runs a statement that writes, and runs it again on a newer snapshot for as long as others change its rows first.
// It keeps the locks of the attempts that it has lost, so that those who wait behind it do not all wake to lose again.
// It may no longer need those, so it gives them up and tries once more before it reports a deadlock.
func (x *Execution) writeUntilWon(place Place) (*Spool, error) {
	if err := x.beginWriting(place); err != nil {
		return nil, err
	}
	start, turn, kept := x.locks.Mark(), false, false
	for losses := 1; ; losses++ {
		point, mark, began := x.tx.store.Savepoint(), x.locks.Mark(), time.Now()
		x.locking.begin(point)
		if !x.keepsSnapshot {
			x.calls.overtaken.Store(false)
			// A routine that locks something new each time would never be done.
			x.locking.mayBeStale = x.effects.repeatable && losses < lossesBeforeTurn
		}
		rows, err := x.write(place == Alone)
		if err == nil {
			x.releaseSpare(start, turn, losses > 1 && x.locks.TookNoRowsSince(mark))
			return rows, nil
		}
		tangled := kept && x.effects.repeatable && sqlerr.Is(err, sqlerr.DeadlockDetected)
		if losses == maxLosses || !tangled && !x.mayRepeat(place, err) {
			return nil, err
		}
		x.freeSpools()
		if place != Alone {
			x.tx.store.RollbackTo(point)
		}
		// If it has lost at its commit, locks have not helped.
		_, overtaken := errors.AsType[*txn.Overtaken](err)
		kept = !tangled && (overtaken || place != Alone)
		if !kept {
			x.locks.RollbackTo(start)
			time.Sleep(rand.N(time.Millisecond << min(losses-1, 6)))
		}
		if losses >= lossesBeforeTurn || time.Since(began)-x.locking.waited > wasteBeforeTurn {
			turn = true
			if err := x.locks.TakeTurn(x.ctx, x.contestedTables()); err != nil {
				return nil, err
			}
		}
		x.locking.eager = true
		if err := x.bindAgain(); err != nil {
			return nil, err
		}
	}
}

// beginWriting makes sure that the statement has its tables, or can leave them to its commit, and is bound to the transaction's snapshot.
func (x *Execution) beginWriting(place Place) error {
	// The extended protocol lets another statement take a new snapshot after this one is bound. Its row ids may mean others by then.
	stale := x.tx.store == nil || x.tx.store.Generation() != x.env.Generation
	if x.locksAtCommit() && place != Alone {
		x.locking.eager = true
		moved, err := x.lockTables()
		if err != nil {
			return err
		}
		stale = stale || moved
	}
	if stale {
		return x.bindAgain()
	}
	return nil
}

// mayRepeat reports whether running a statement again could mend its error.
func (x *Execution) mayRepeat(place Place, err error) bool {
	if !x.effects.repeatable || !sqlerr.Is(err, sqlerr.SerializationFailure) {
		return false
	}
	overtaken, _ := errors.AsType[*txn.Overtaken](err)
	switch {
	case place == Alone, overtaken != nil && overtaken.Skipped:
		return true
	case overtaken == nil && !x.calls.overtaken.Load() || x.tx.store.KeepsSnapshot():
		return false
	case x.keepsSnapshot:
		x.calls.overtaken.Store(true)
		return false
	}
	return true
}

// releaseSpare gives back what a statement took only in order to win.
func (x *Execution) releaseSpare(start txn.LockMark, turn, rows bool) {
	var spare lock.Kind
	if turn {
		spare |= lock.Turn
	}
	if rows {
		spare |= lock.Rows | lock.Keys
	}
	if spare != 0 {
		x.locks.Release(start, spare)
	}
}

func (x *Execution) contestedTables() (ids []catalog.ID) {
	for _, table := range slices.Concat(x.effects.written, x.Statement.LocksRowsOf) {
		ids = append(ids, table.Root().ID)
	}
	return ids
}
