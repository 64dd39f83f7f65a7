package session

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// The reasons for which work is stopped from outside.
var (
	errCanceled           = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")
	errStatementTimeout   = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")
	errDisconnected       = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")
	errTransactionTimeout = sqlerr.New(sqlerr.TransactionTimeout, "terminating connection due to transaction timeout")
	errIdleInTransaction  = sqlerr.New(sqlerr.IdleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout")
	errIdleSession        = sqlerr.New(sqlerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
)

// hangUpInterval is how often a working session looks whether its client is still there.
const hangUpInterval = 50 * time.Millisecond

// watch does some of a portal's work, which a cancel request, statement_timeout
// or the client's hanging up will stop. A panic becomes the error.
func (s *Session) watch(p *portal, work func() error) (err error) {
	defer s.running.Store(s.running.Swap(p))
	defer after(s.values().StatementTimeout, p.cancel, errStatementTimeout)()
	s.watchClient()

	defer func() {
		if cause := context.Cause(p.env.Context); cause != nil && sqlerr.Is(err, sqlerr.QueryCanceled) {
			err = cause
		}
	}()
	defer sqlerr.Recover(&err)
	return work()
}

// watchClient looks at the client for as long as something runs. Statements that follow
// closely share its timer, since setting one wakes another thread.
func (s *Session) watchClient() {
	if s.watchingClient.Swap(true) {
		return
	}
	time.AfterFunc(hangUpInterval, func() {
		switch s.watchingClient.Store(false); {
		case s.running.Load() == nil:
		case s.client.Gone():
			s.terminate(errDisconnected)
		default:
			s.watchClient()
		}
	})
}

// WatchIdle marks the session as waiting for its client, under the idle timeouts, until stop is called.
func (s *Session) WatchIdle() (stop func()) {
	timeout, cause := s.values().IdleInTransactionTimeout, errIdleInTransaction
	if s.Status() == Idle {
		timeout, cause = s.values().IdleSessionTimeout, errIdleSession
	}
	s.publish(func(a *activity) { a.waiting = s.Status() })
	stopTimer := after(timeout, s.terminate, cause)
	return func() {
		stopTimer()
		s.publish(func(a *activity) { a.waiting = 0 })
	}
}

// after cancels with the cause once the timeout has passed, unless that is 0.
func after(timeout time.Duration, cancel context.CancelCauseFunc, cause error) (stop func()) {
	if timeout == 0 {
		return func() {}
	}
	timer := time.AfterFunc(timeout, func() { cancel(cause) })
	return func() { timer.Stop() }
}
