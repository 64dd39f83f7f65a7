// Package session runs statements for one connection: it parses, binds, optimizes
// and hands plans to the coordinator, and keeps what PostgreSQL keeps between
// statements: settings, the transaction, prepared statements and portals.
//
// A Session belongs to its connection's goroutine. Only Terminate, and what
// functions reach through Env.Session, may be called from others. After any method
// returns an error the caller must pass it to Fail, which aborts the transaction.
package session

import (
	"crypto/rand"
	"encoding/binary"
	"log/slog"
	"math"
	"sync"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/cluster/upkeep"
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
	Transport    *transport.Transport
	Coordinator  *coordinator.Coordinator
	Upkeep       *upkeep.Service
	System       *syscat.Schema
	Log          *querylog.Log
	Node         *exec.Node
	Gate         *admission.Gate
	Logger       *slog.Logger
	// MaxSessions bounds the connections that are logged in at once.
	MaxSessions int

	mu       sync.Mutex
	sessions map[uint32]*Session // by PID
}

// Sessions returns how many are open.
func (e *Engine) Sessions() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.sessions)
}

// admit gives a session its key. Keys are random, so they differ across the cluster.
func (e *Engine) admit(s *Session) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.sessions) >= e.MaxSessions {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already")
	}
	if e.sessions == nil {
		e.sessions = map[uint32]*Session{}
	}
	for s.key.PID == 0 || e.sessions[s.key.PID] != nil {
		var random [8]byte
		rand.Read(random[:])
		s.key = Key{PID: binary.BigEndian.Uint32(random[:]) & math.MaxInt32, Secret: binary.BigEndian.Uint32(random[4:])}
	}
	e.sessions[s.key.PID] = s
	return nil
}

func (e *Engine) dismiss(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.sessions, s.key.PID)
}
