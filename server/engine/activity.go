package engine

import (
	"cmp"
	"sync"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
)

// activity is what other sessions may see of this one.
type activity struct {
	mu        sync.Mutex
	connected time.Time
	// idle is the state in which the backend waits for its client, or empty while it works.
	idle          string
	transaction   time.Time
	statement     *querylog.Entry
	load          *load
	temporaryUses []catalog.ID
}

func (b *Backend) publish(change func(*activity)) {
	b.activity.mu.Lock()
	defer b.activity.mu.Unlock()
	b.activity.transaction = time.Time{}
	if b.tx != nil {
		b.activity.transaction = b.tx.start
	}
	change(&b.activity)
}

// SetIdle shows the backend as waiting for its client, in the words of pg_stat_activity.state, or with none, as active.
func (b *Backend) SetIdle(state string) { b.publish(func(a *activity) { a.idle = state }) }

func (b *Backend) describeActivity() pgcatalog.Session {
	a := &b.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	described := pgcatalog.Session{
		PID: int(b.key.PID), Role: b.login.Role, User: b.login.User, Database: b.login.Database, Client: b.login.Client,
		Application: b.values().ApplicationName, State: cmp.Or(a.idle, "active"), Connected: a.connected, TransactionStart: a.transaction,
		Load: a.load.describe(), TemporaryUses: a.temporaryUses, WaitsFor: b.waitsFor(),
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
	all := make([]pgcatalog.Session, 0, len(e.backends))
	for _, b := range e.backends {
		all = append(all, b.describeActivity())
	}
	return all
}
