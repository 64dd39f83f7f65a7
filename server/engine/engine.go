// Package engine runs statements. There is one path, whoever asks and whatever the statement:
//
//	snapshot → bind → authorize → lock tables → check read-only → for each step (optimize → admit → execute → lock) → commit or retry → log
//
// Transaction.Run is that path, and Start and Execution.Run are its two halves. A step is a plan, which the coordinator
// runs; an edit, which goes to the store's transaction; or an action, which goes back to the Client. So work that has no
// client can run any statement that is not about a session.
//
// A statement that fails may leave some of its steps in the transaction. The caller must roll back, at least to a savepoint.
package engine

import (
	"crypto/rand"
	"encoding/binary"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/cluster/upkeep"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/server/admission"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/server/syscat"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

// Engine is what a node's backends share. Set its fields before the first Connect.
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
	Started     time.Time

	catalogs pgcatalog.Cache

	mu       sync.Mutex
	backends map[uint32]*Backend // by PID
}

// Sessions returns how many are open.
func (e *Engine) Sessions() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.backends)
}

// admit gives a backend its key. Keys are random, so they differ across the cluster.
func (e *Engine) admit(b *Backend) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.backends) >= e.MaxSessions {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already")
	}
	if e.backends == nil {
		e.backends = map[uint32]*Backend{}
	}
	for b.key.PID == 0 || e.backends[b.key.PID] != nil {
		var random [8]byte
		rand.Read(random[:])
		b.key = Key{PID: binary.BigEndian.Uint32(random[:]) & math.MaxInt32, Secret: binary.BigEndian.Uint32(random[4:])}
	}
	b.locks = e.Transactions.NewLocker(int32(b.key.PID), b.database, waiter{b})
	e.backends[b.key.PID] = b
	return nil
}

func (e *Engine) dismiss(b *Backend) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.backends, b.key.PID)
}
