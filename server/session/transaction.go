package session

import (
	"context"
	"slices"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

// transaction is a transaction block, or the implicit transaction of one Query or of all up to a Sync.
type transaction struct {
	// status is Idle while the transaction is implicit.
	status Status
	start  time.Time
	// batch is set in a Query of several statements, which is something like a block.
	batch bool
	// used is set once a statement has run.
	used bool
	// store is nil until a statement reads the catalog.
	store *txn.Txn
	// marks are the start of the transaction, and then its savepoints.
	marks     []mark
	stopTimer func()
	// modes are those of a failed block, whose settings have been undone already.
	modes []bind.Assignment
}

// mark is a point to which a transaction can return.
type mark struct {
	name     string
	settings *settings.State
	portals  int64 // how many the session had opened
	store    txn.Savepoint
}

func (tx *transaction) inBlock() bool { return tx.status != Idle || tx.batch }
func (tx *transaction) started() bool { return tx.store != nil || len(tx.marks) > 1 }

var errAborted = sqlerr.New(sqlerr.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")

// Status says whether the session is in a transaction block.
func (s *Session) Status() Status {
	if s.tx == nil {
		return Idle
	}
	return s.tx.status
}

// begin returns the transaction, after starting an implicit one if there is none.
func (s *Session) begin() *transaction {
	if s.tx == nil {
		s.adoptSystemSettings()
		s.tx = &transaction{status: Idle, start: time.Now()}
		s.tx.stopTimer = after(s.values().TransactionTimeout, s.terminate, errTransactionTimeout)
		s.mark("")
		s.replaceSettings((*settings.State).Begun)
	}
	return s.tx
}

func (s *Session) mark(name string) {
	m := mark{name: name, settings: s.settings.Load(), portals: s.opened}
	if s.tx.store != nil {
		m.store = s.tx.store.Savepoint()
	}
	s.tx.marks = append(s.tx.marks, m)
}

// refresh gives the next statement the snapshot that the isolation level calls for.
func (s *Session) refresh(ctx context.Context) error {
	if s.tx.store != nil {
		return s.tx.store.Refresh(ctx)
	}
	store, err := s.engine.Transactions.Begin(ctx, txn.Options{Database: s.login.Database, User: s.login.User, Temp: s.temporary})
	if err != nil {
		return err
	}
	if level := s.values().Isolation; level == settings.RepeatableRead || level == settings.Serializable {
		store.SetIsolation(txn.RepeatableRead)
	}
	s.tx.store = store
	for i := range s.tx.marks {
		s.tx.marks[i].store = store.Savepoint()
	}
	return nil
}

// checkWritable refuses a write in a transaction that may only read. One snapshot is
// serializable for a reader, but not for a writer.
func (s *Session) checkWritable(command string) error {
	switch values := s.values(); {
	case values.ReadOnly || values.SnapshotAt != "":
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	case values.Isolation == settings.Serializable:
		return sqlerr.Unsupported("writing in a SERIALIZABLE transaction").WithHint("Use REPEATABLE READ.")
	}
	return nil
}

// Sync commits an implicit transaction.
func (s *Session) Sync() (err error) {
	if s.tx == nil || s.tx.status != Idle {
		return nil
	}
	defer sqlerr.Recover(&err)
	return s.commit()
}

// commit ends the transaction, whether or not it succeeds.
func (s *Session) commit() error {
	err := s.holdCursors()
	s.closePortals(func(p *portal) bool { return !p.hold })
	if store := s.tx.store; err == nil && store != nil {
		err = s.commitStore(store.Commit)
	}
	if err != nil {
		s.rollback()
		return err
	}
	s.replaceSettings((*settings.State).Ended)
	s.tx.stopTimer()
	s.tx = nil
	s.publishTemporary(nil)
	return nil
}

// commitStore ends the stored part of the transaction with one of its two ways to commit.
// Nothing but the end of the session interrupts it, since that would leave the outcome unknown.
func (s *Session) commitStore(commit func(context.Context) error) error {
	if err := s.applyOnCommit(); err != nil {
		return err
	}
	return commit(s.ctx)
}

func (s *Session) rollback() {
	if s.tx == nil {
		return
	}
	s.returnTo(s.tx.marks[0])
	if s.tx.store != nil {
		s.tx.store.Rollback()
	}
	s.tx.stopTimer()
	s.tx = nil
	s.publishTemporary(nil)
}

// returnTo undoes what the session has done since the mark, apart from its writes.
func (s *Session) returnTo(m mark) {
	s.closePortals(func(p *portal) bool { return p.number > m.portals })
	s.replaceSettings(func(*settings.State) *settings.State { return m.settings })
}

// abort is the effect of an error. A block stays open, to be rolled back by the client.
func (s *Session) abort() {
	if s.Status() == Idle {
		s.rollback()
		return
	}
	s.tx.modes = s.modes()
	s.tx.status = Failed
	s.returnTo(s.tx.marks[len(s.tx.marks)-1])
}

// checkAborted lets through only the statements that can end a failed block.
func (s *Session) checkAborted(stmt bind.Statement) error {
	switch stmt.(type) {
	case *bind.Commit, *bind.Rollback, *bind.RollbackTo:
		return nil
	}
	if s.Status() == Failed {
		return errAborted
	}
	return nil
}

func (s *Session) beginBlock(stmt *bind.Begin) error {
	if s.tx.status == InBlock {
		s.warn(sqlerr.ActiveSQLTransaction, "there is already a transaction in progress")
	}
	s.tx.status = InBlock
	return s.assign(stmt.Modes, true, s.tx.started(), s.rightsNow)
}

// endBlock is COMMIT or ROLLBACK. It returns the tag of the one that happened.
func (s *Session) endBlock(command string, chain bool) (string, error) {
	if s.tx.status == Idle {
		if chain {
			return "", onlyInBlock(command + " AND CHAIN")
		}
		s.warn(sqlerr.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	modes := s.modes()
	if command == "ROLLBACK" || s.tx.status == Failed {
		command = "ROLLBACK"
		s.rollback()
	} else if err := s.commit(); err != nil {
		return "", err
	}
	if !chain {
		return command, nil
	}
	s.begin()
	return command, s.beginBlock(&bind.Begin{Modes: modes})
}

// modes returns what makes another transaction like this one.
func (s *Session) modes() []bind.Assignment {
	if s.tx.status == Failed {
		return s.tx.modes
	}
	modes := []bind.Assignment{{Name: "transaction_isolation"}, {Name: "transaction_read_only"}, {Name: "transaction_deferrable"}}
	for i := range modes {
		modes[i].Value, _ = s.Setting(modes[i].Name) // it is declared, so it has one
	}
	return modes
}

func onlyInBlock(command string) error {
	return sqlerr.New(sqlerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", command)
}

func (s *Session) savepoint(name string) error {
	if s.tx.status == Idle {
		return onlyInBlock("SAVEPOINT")
	}
	s.mark(name)
	return nil
}

// findSavepoint returns the place among the marks of the latest savepoint of that name.
func (s *Session) findSavepoint(command, name string) (int, error) {
	if s.tx.status == Idle {
		return 0, onlyInBlock(command)
	}
	for i, m := range slices.Backward(s.tx.marks) {
		if i > 0 && m.name == name {
			return i, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidSavepoint, `savepoint "%s" does not exist`, name)
}

func (s *Session) release(name string) error {
	at, err := s.findSavepoint("RELEASE SAVEPOINT", name)
	if err == nil {
		s.tx.marks = s.tx.marks[:at]
	}
	return err
}

func (s *Session) rollbackTo(name string) error {
	at, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	tx := s.tx
	tx.status, tx.marks = InBlock, tx.marks[:at+1]
	s.returnTo(tx.marks[at])
	if tx.store != nil {
		tx.store.RollbackTo(tx.marks[at].store)
	}
	return nil
}
