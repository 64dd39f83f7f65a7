package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/txn"
)

// Transaction is a backend's statements from Begin to Commit or Rollback. What a block means to a client is the session's business.
type Transaction struct {
	// id is 0 until a function has asked for one.
	id      atomic.Int64
	backend *Backend
	start   time.Time
	// used is set once a statement has run.
	used bool
	// writing has, for each statement that is in the midst of a write, the tables that it writes.
	writing [][]*catalog.Table
	// queried is set once a statement other than LOCK has been given a snapshot.
	queried bool
	// store is nil until a statement reads the catalog.
	store   *txn.Txn
	initial Savepoint
	timing  timing
}

// Savepoint is a point to which a transaction can return.
type Savepoint struct {
	settings *settings.State
	store    txn.Savepoint
	timing   timing
	locks    txn.LockMark
	// held is about the memory of this point and those before it.
	held int
}

// Begin starts a transaction. The backend must have no other.
func (b *Backend) Begin() *Transaction {
	b.adoptSystemSettings()
	b.tx = &Transaction{backend: b, start: time.Now()}
	b.tx.initial = b.tx.Savepoint()
	b.replaceSettings((*settings.State).Begun)
	return b.tx
}

// HasSnapshot reports whether the transaction has begun to read.
func (t *Transaction) HasSnapshot() bool { return t.store != nil }

// Initial returns the point at which the transaction began.
func (t *Transaction) Initial() Savepoint { return t.initial }

// Savepoint returns the present.
func (t *Transaction) Savepoint() Savepoint {
	now := Savepoint{settings: t.backend.settings.Load(), timing: t.timing, locks: t.backend.locks.Mark()}
	if t.store != nil {
		now.store = t.store.Savepoint()
	}
	return now
}

// RollbackTo undoes the writes, the locks and the changes of settings since a savepoint.
func (t *Transaction) RollbackTo(point Savepoint) {
	t.backend.replaceSettings(func(*settings.State) *settings.State { return point.settings })
	t.timing = point.timing
	if t.store != nil {
		t.store.RollbackTo(point.store)
	}
	t.backend.locks.RollbackTo(point.locks)
}

// Rollback undoes everything, and ends the transaction.
func (t *Transaction) Rollback() {
	t.RollbackTo(t.initial)
	t.end()
}

// Commit ends the transaction, whether or not it succeeds.
func (t *Transaction) Commit() error {
	if t.store != nil {
		if err := t.commitStore(t.store.Commit); err != nil {
			t.Rollback()
			return err
		}
	}
	t.backend.replaceSettings((*settings.State).Ended)
	t.end()
	return nil
}

// Renew commits or rolls back, and whether or not that succeeds, goes on as a new transaction.
func (t *Transaction) Renew(commit bool) (err error) {
	if commit {
		err = t.Commit()
	} else {
		t.Rollback()
	}
	*t = *t.backend.Begin()
	t.backend.tx, t.used, t.queried = t, true, true
	return err
}

func (t *Transaction) whileWriting(tables []*catalog.Table, write func() error) error {
	t.writing = append(t.writing, tables)
	defer func() { t.writing = t.writing[:len(t.writing)-1] }()
	return write()
}

// commitStore ends the stored part of the transaction with one of its two ways to commit.
// Nothing but the end of the backend interrupts it, since that would leave the outcome unknown.
func (t *Transaction) commitStore(commit func(context.Context) error) error {
	defer t.releaseStore()
	if err := t.checkDeferred(); err != nil {
		return err
	}
	if err := t.applyOnCommit(); err != nil {
		return err
	}
	current := t.backend.activity.statement // only this goroutine sets it
	current.SetWait(querylog.ForCommit)
	defer current.SetWait(querylog.ForNothing)
	return commit(t.backend.ctx)
}

// releaseStore drops the snapshot, and any writes that have not been committed.
func (t *Transaction) releaseStore() {
	if t.store != nil {
		t.store.Rollback()
		t.store = nil
	}
}

func (t *Transaction) end() {
	t.releaseStore()
	t.backend.locks.RollbackTo(txn.LockMark{})
	t.backend.tx = nil
	t.backend.publishTemporary(nil)
	t.backend.recount()
}

// refresh gives the next statement the snapshot that the isolation level calls for.
func (t *Transaction) refresh(ctx context.Context) error {
	if t.store != nil {
		return t.store.Refresh(ctx)
	}
	b := t.backend
	store, err := b.engine.Transactions.Begin(ctx, txn.Options{Database: b.login.Database, User: b.login.User, Locks: b.locks, Temp: b.temporary, CheckKeys: t.checkAgain})
	if err != nil {
		return err
	}
	if level := b.values().Isolation; level == settings.RepeatableRead || level == settings.Serializable {
		store.SetIsolation(txn.RepeatableRead)
	}
	t.store = store
	return nil
}
