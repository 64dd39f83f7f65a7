package session

import (
	"slices"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// transaction is a transaction block, or the implicit transaction of one Query or of all up to a Sync.
type transaction struct {
	*engine.Transaction
	// status is Idle while the transaction is implicit.
	status Status
	// batch is set in a Query of several statements, which is something like a block.
	batch bool
	// used is set once a statement has run.
	used bool
	// marks are the start of the transaction, and then its savepoints.
	marks     []mark
	stopTimer func()
	// modes are those of a failed block, whose settings have been undone already.
	modes []statement.Assignment
}

// mark is a point to which a transaction can return.
type mark struct {
	engine.Savepoint
	name    string
	portals int64 // how many the session had opened
}

func (tx *transaction) inBlock() bool { return tx.status != Idle || tx.batch }
func (tx *transaction) started() bool { return tx.HasSnapshot() || len(tx.marks) > 1 }

// placeOfNext is for the statement that is about to run. last says that no other will follow it before Sync.
func (tx *transaction) placeOfNext(last bool) engine.Place {
	switch {
	case tx.inBlock():
		return engine.InBlock
	case last && !tx.used:
		return engine.Alone
	}
	return engine.Implicit
}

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
		s.tx = &transaction{Transaction: s.Begin(), status: Idle}
		s.tx.marks = []mark{{Savepoint: s.tx.Initial(), portals: s.opened}}
		s.tx.stopTimer = s.terminateAfter(s.Settings().Values().TransactionTimeout, errTransactionTimeout)
	}
	return s.tx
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
	if err == nil {
		err = s.tx.Commit()
	}
	if err != nil {
		s.rollback()
		return err
	}
	s.tx.stopTimer()
	s.tx = nil
	return nil
}

func (s *Session) rollback() {
	if s.tx == nil {
		return
	}
	s.returnTo(s.tx.marks[0])
	s.tx.Rollback()
	s.tx.stopTimer()
	s.tx = nil
}

// returnTo undoes what the session has done since the mark.
func (s *Session) returnTo(m mark) {
	s.closePortals(func(p *portal) bool { return p.number > m.portals })
	s.tx.RollbackTo(m.Savepoint)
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

// checkAborted fails in a failed block, unless what is asked for is allowed there.
func (s *Session) checkAborted(allowed bool) error {
	if s.Status() == Failed && !allowed {
		return errAborted
	}
	return nil
}

func (s *Session) beginBlock(modes []statement.Assignment) error {
	if s.tx.status == InBlock {
		s.warn(sqlerr.ActiveSQLTransaction, "there is already a transaction in progress")
	}
	s.tx.status = InBlock
	return s.Assign(modes, true, s.tx.started())
}

// endBlock is COMMIT or ROLLBACK. It returns the tag of the one that happened.
func (s *Session) endBlock(end *statement.End) (tag string, _ error) {
	tag = "ROLLBACK"
	if end.Commit && s.tx.status != Failed {
		tag = "COMMIT"
	}
	if s.tx.status == Idle && end.Chain {
		return "", onlyInBlock(tag + " AND CHAIN")
	} else if s.tx.status == Idle {
		s.warn(sqlerr.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	modes := s.modes()
	if !end.Commit || s.tx.status == Failed {
		s.rollback()
	} else if err := s.commit(); err != nil {
		return "", err
	}
	if !end.Chain {
		return tag, nil
	}
	s.begin()
	return tag, s.beginBlock(modes)
}

// modes returns what makes another transaction like this one.
func (s *Session) modes() []statement.Assignment {
	if s.tx.status == Failed {
		return s.tx.modes
	}
	modes := []statement.Assignment{{Name: "transaction_isolation"}, {Name: "transaction_read_only"}, {Name: "transaction_deferrable"}}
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
	point, err := s.tx.SavepointAfter(s.tx.marks[len(s.tx.marks)-1].Savepoint)
	if err == nil {
		s.tx.marks = append(s.tx.marks, mark{point, name, s.opened})
	}
	return err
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
	return nil
}
