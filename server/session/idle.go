package session

import (
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

var (
	errTransactionTimeout = sqlerr.New(sqlerr.TransactionTimeout, "terminating connection due to transaction timeout")
	errIdleInTransaction  = sqlerr.New(sqlerr.IdleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout")
	errIdleSession        = sqlerr.New(sqlerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
)

// idleStates are pg_stat_activity's words.
var idleStates = map[Status]string{Idle: "idle", InBlock: "idle in transaction", Failed: "idle in transaction (aborted)"}

// WatchIdle marks the session as waiting for its client, under the idle timeouts, until stop is called.
func (s *Session) WatchIdle() (stop func()) {
	values := s.Settings().Values()
	timeout, cause := values.IdleInTransactionTimeout, errIdleInTransaction
	if s.Status() == Idle {
		timeout, cause = values.IdleSessionTimeout, errIdleSession
	}
	s.SetIdle(idleStates[s.Status()])
	stopTimer := s.terminateAfter(timeout, cause)
	return func() {
		stopTimer()
		s.SetIdle("")
	}
}

// terminateAfter ends the session once the timeout has passed, unless that is 0.
func (s *Session) terminateAfter(timeout time.Duration, cause error) (stop func()) {
	if timeout == 0 {
		return func() {}
	}
	timer := time.AfterFunc(timeout, func() { s.Terminate(cause) })
	return func() { timer.Stop() }
}
