package engine

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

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
	b := e.backends[sig.Key.PID]
	e.mu.Unlock()
	if b == nil || sig.Kind == cancelWithSecret && sig.Key != b.key {
		return false
	}
	if sig.Kind == terminateSession {
		b.terminate(ErrTerminated)
	} else if running := b.running.Load(); running != nil {
		running.Cancel()
	}
	return true
}
