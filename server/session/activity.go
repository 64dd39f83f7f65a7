package session

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/shoaldb/shoal/cluster/transport"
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
	Kind signalKind
	Key  Key
}

type signalKind int

const (
	cancelWithSecret signalKind = iota // from a connection that has not logged in
	cancelStatement
	terminateSession
)

// signalSession replies whether the node has the session.
var signalSession = transport.Method[signal, bool]{Name: "session.Signal"}

// ErrTerminated ends a session at an administrator's wish.
var ErrTerminated = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

// Cancel stops the statement that a session of any node is running.
func (e *Engine) Cancel(ctx context.Context, key Key) { e.send(ctx, signal{cancelWithSecret, key}) }

// send reports whether some node has the session.
func (e *Engine) send(ctx context.Context, sig signal) bool {
	if e.deliver(sig) {
		return true
	}
	delivered := func(r transport.Response[bool]) bool { return r.Reply }
	return slices.ContainsFunc(signalSession.CallAll(ctx, e.Transport, sig), delivered)
}

// HandleCalls lets other nodes signal this one's sessions. It must come before the transport serves.
func (e *Engine) HandleCalls() {
	signalSession.Handle(e.Transport, func(_ context.Context, sig signal) (bool, error) { return e.deliver(sig), nil })
}

// deliver reports whether the session is this node's.
func (e *Engine) deliver(sig signal) bool {
	e.mu.Lock()
	s := e.sessions[sig.Key.PID]
	e.mu.Unlock()
	if s == nil || sig.Kind == cancelWithSecret && sig.Key != s.key {
		return false
	}
	if sig.Kind == terminateSession {
		s.terminate(ErrTerminated)
	} else if running := s.running.Load(); running != nil {
		running.cancel(errCanceled)
	}
	return true
}
