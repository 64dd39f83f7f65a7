// Package session runs statements for one connection: it parses, binds, optimizes
// and hands plans to the coordinator, and keeps what PostgreSQL keeps between
// statements: settings, the transaction, prepared statements and portals.
//
// A Session belongs to its connection's goroutine. Only Terminate, and what
// functions reach through Env.Session, may be called from others. After any method
// returns an error the caller must pass it to Fail, which aborts the transaction.
package session

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"log/slog"
	"math"
	"sync"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/server/admission"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/server/syscat"
	_ "github.com/shoaldb/shoal/sql/function/builtin" // every function
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

// Engine is what a node's sessions share. Set its fields before the first Connect.
type Engine struct {
	Transactions *txn.Manager
	Coordinator  *coordinator.Coordinator
	System       *syscat.Schema
	Log          *querylog.Log
	Node         *exec.Node
	Gate         *admission.Gate
	Logger       *slog.Logger
	// MaxSessions bounds the connections that are logged in at once.
	MaxSessions int

	mu       sync.Mutex
	sessions map[Key]*Session
}

// Sessions returns how many are open.
func (e *Engine) Sessions() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.sessions)
}

// admit gives a session its key. Keys are random, so they differ across the cluster.
func (e *Engine) admit(s *Session) error {
	var random [8]byte
	rand.Read(random[:])
	s.key = Key{PID: binary.BigEndian.Uint32(random[:])%math.MaxInt32 + 1, Secret: binary.BigEndian.Uint32(random[4:])}

	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.sessions) >= e.MaxSessions {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already")
	}
	if e.sessions == nil {
		e.sessions = map[Key]*Session{}
	}
	e.sessions[s.key] = s
	return nil
}

func (e *Engine) dismiss(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.sessions, s.key)
}

// Cancel stops the statement that a session of any node is running.
func (e *Engine) Cancel(ctx context.Context, key Key) {
	if !e.cancelHere(key) {
		e.Coordinator.AskAll(ctx, fmt.Sprintf(cancelQuestion, key.PID, key.Secret))
	}
}

const cancelQuestion = "cancel %d %d"

// Answer serves what the sessions of other nodes ask of this one.
func (e *Engine) Answer(_ context.Context, question string) ([]byte, error) {
	var key Key
	if _, err := fmt.Sscanf(question, cancelQuestion, &key.PID, &key.Secret); err == nil {
		e.cancelHere(key)
		return nil, nil
	}
	return e.System.Answer(question)
}

// cancelHere reports whether the session is this node's.
func (e *Engine) cancelHere(key Key) bool {
	e.mu.Lock()
	s := e.sessions[key]
	e.mu.Unlock()
	if s == nil {
		return false
	}
	if running := s.running.Load(); running != nil {
		running.cancel(errCanceled)
	}
	return true
}
