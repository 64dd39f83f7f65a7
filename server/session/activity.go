package session

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// activity is what other sessions may see of this one.
type activity struct {
	mu        sync.Mutex
	connected time.Time
	// waiting is the status in which the session waits for its client, or 0 while it works.
	waiting       Status
	transaction   time.Time
	statement     *querylog.Entry
	load          *loadProgress
	temporaryUses []catalog.ID
}

func (s *Session) publish(change func(*activity)) {
	s.activity.mu.Lock()
	defer s.activity.mu.Unlock()
	if s.activity.transaction = (time.Time{}); s.tx != nil {
		s.activity.transaction = s.tx.start
	}
	change(&s.activity)
}

// states are pg_stat_activity's words.
var states = map[Status]string{0: "active", Idle: "idle", InBlock: "idle in transaction", Failed: "idle in transaction (aborted)"}

func (s *Session) describeActivity() pgcatalog.Session {
	a := &s.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	described := pgcatalog.Session{
		PID: int(s.key.PID), Role: s.login.Role, User: s.login.User, Database: s.login.Database, Client: s.login.Client,
		Application: s.values().ApplicationName, State: states[a.waiting], Connected: a.connected, TransactionStart: a.transaction,
		Load: a.load.describe(), TemporaryUses: a.temporaryUses,
	}
	if a.statement != nil {
		record := a.statement.Record()
		described.QueryID, described.Query, described.QueryStart = record.ID, record.Text, record.Started
	}
	return described
}

// Activity describes this node's sessions.
func (e *Engine) Activity() []pgcatalog.Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	all := make([]pgcatalog.Session, 0, len(e.sessions))
	for _, s := range e.sessions {
		all = append(all, s.describeActivity())
	}
	return all
}

// signal is a request to stop a session's work, which may be on any node.
type signal struct {
	kind signalKind
	key  Key
}

type signalKind int

const (
	cancelWithSecret signalKind = iota // from a connection that has not logged in
	cancelStatement
	terminateSession
)

const signalFormat = "signal %d %d %d"

// ErrTerminated ends a session at an administrator's wish.
var ErrTerminated = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

// Cancel stops the statement that a session of any node is running.
func (e *Engine) Cancel(ctx context.Context, key Key) { e.send(ctx, signal{cancelWithSecret, key}) }

// send reports whether some node has the session.
func (e *Engine) send(ctx context.Context, sig signal) bool {
	if e.deliver(sig) {
		return true
	}
	for _, reply := range e.Coordinator.AskAll(ctx, fmt.Sprintf(signalFormat, sig.kind, sig.key.PID, sig.key.Secret)) {
		if len(reply.Answer) > 0 {
			return true
		}
	}
	return false
}

// Answer serves what the sessions of other nodes ask of this one.
func (e *Engine) Answer(_ context.Context, question string) ([]byte, error) {
	var sig signal
	if _, err := fmt.Sscanf(question, signalFormat, &sig.kind, &sig.key.PID, &sig.key.Secret); err != nil {
		return e.System.Answer(question)
	}
	if e.deliver(sig) {
		return []byte("delivered"), nil
	}
	return nil, nil
}

// deliver reports whether the session is this node's.
func (e *Engine) deliver(sig signal) bool {
	e.mu.Lock()
	s := e.sessions[sig.key.PID]
	e.mu.Unlock()
	if s == nil || sig.kind == cancelWithSecret && sig.key != s.key {
		return false
	}
	if sig.kind == terminateSession {
		s.terminate(ErrTerminated)
	} else if running := s.running.Load(); running != nil {
		running.cancel(errCanceled)
	}
	return true
}
