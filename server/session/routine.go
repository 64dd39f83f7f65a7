package session

import (
	"cmp"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/statement"
)

// keepCursor makes a cursor of a query that a routine has bound. That needs no block, since the routine can fetch from it.
func (s *Session) keepCursor(x *engine.Execution) error {
	batch := s.tx.batch
	defer func() { s.tx.batch = batch }()
	s.tx.batch = true
	return s.declare(&portal{Execution: x})
}

// nextTransaction is a procedure's COMMIT or ROLLBACK. The portal of its CALL goes on into the next.
func (s *Session) nextTransaction(next *statement.NextTransaction) (err error) {
	modes, commit := s.modes(), next.Commit
	if commit {
		err = s.holdCursors()
	}
	commit = commit && err == nil
	s.closePortals(func(p *portal) bool { return !p.executing && !p.held })
	err = cmp.Or(err, s.tx.Renew(commit))
	s.tx.marks = []mark{{Savepoint: s.tx.Initial(), portals: s.opened}}
	s.tx.stopTimer()
	s.tx.stopTimer = s.terminateAfter(s.Settings().Values().TransactionTimeout, errTransactionTimeout)
	if err == nil && next.Chain {
		err = s.Assign(modes, true, false)
	}
	return err
}
