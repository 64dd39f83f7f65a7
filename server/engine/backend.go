package engine

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/txn"
)

// Backend is one user's place on a node: their identity, settings and temporary relations, and the transaction that they have open.
// It belongs to one goroutine. Others may call only Terminate, and what functions reach through Env.Session.
type Backend struct {
	// Holding counts what the backend, its session and its connection keep between statements.
	Holding memory.Holding
	held    held

	engine    *Engine
	client    Client
	login     Login
	database  catalog.ID
	key       Key
	ctx       context.Context
	terminate context.CancelCauseFunc

	// settings is replaced, never modified, because workers read it through current_setting.
	settings   atomic.Pointer[settings.State]
	settingsMu sync.Mutex

	tx        *Transaction // nil between transactions
	temporary *txn.Temp
	locks     *txn.Locker
	onCommit  map[catalog.ID]statement.OnCommit
	drawn     drawn
	seat      seat
	// unnamedCursors counts those that routines have opened.
	unnamedCursors int
	// applies is set for an Applier's.
	applies bool

	// running is what a cancel request stops.
	running        atomic.Pointer[Execution]
	watchingClient atomic.Bool
	lastQueryID    string
	activity       activity
}

// Login is who connects, and with what settings.
type Login struct {
	// Role is the one that User has been found to be.
	Role     catalog.ID
	User     string
	Database string
	// Method is how the user has proved who they are, or empty if they did not have to.
	Method string
	// Client is where the connection comes from, and Server where it has come to.
	Client, Server netip.AddrPort
	// Options are applied in order.
	Options []Option
}

// Option is a setting's value at start-up.
type Option struct{ Name, Value string }

// Key is what a client needs to cancel a backend's statement from another connection.
type Key struct{ PID, Secret uint32 }

// Connect opens a backend for a user who has been authenticated. Work that has no client passes NoClient.
func (e *Engine) Connect(ctx context.Context, login Login, client Client) (*Backend, error) {
	probe, err := e.Transactions.Begin(ctx, txn.Options{Database: login.Database, User: login.User})
	if err != nil {
		return nil, sqlerr.From(err)
	}
	probe.Rollback()

	b := &Backend{
		engine: e, client: client, login: login, database: probe.DatabaseID(),
		temporary: e.Transactions.NewTemp(), onCommit: map[catalog.ID]statement.OnCommit{},
	}
	role, err := b.logIn(probe)
	if err != nil {
		return nil, err
	}
	b.activity.connected = time.Now()
	b.ctx, b.terminate = context.WithCancelCause(context.Background())
	if err := e.admit(b); err != nil {
		b.terminate(err)
		return nil, err
	}
	if err := e.checkConnectionLimit(ctx, role); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Key identifies the backend in a cancel request.
func (b *Backend) Key() Key { return b.key }

// Context ends when the backend must. Its cause is what to tell the client.
func (b *Backend) Context() context.Context { return b.ctx }

// Terminate stops the backend's work for good.
func (b *Backend) Terminate(cause error) { b.terminate(cause) }

// Close rolls back the transaction and frees everything. Every Execution must have been closed.
func (b *Backend) Close() {
	defer b.engine.dismiss(b)
	b.terminate(ErrDisconnected)
	if b.tx != nil {
		b.tx.Rollback()
	}
	b.locks.Close()
	b.temporary.Clear()
	b.Holding.Close()
}

// LogFailure records a text that failed before it could be started.
func (b *Backend) LogFailure(text string, err error) { b.finishEntry(b.beginEntry(text), err) }

func (b *Backend) beginEntry(text string) *querylog.Entry {
	user, _ := b.Setting(settings.SessionUserName) // it is declared, so it has one
	entry := b.engine.Log.Begin(querylog.Origin{
		Role: catalog.ID(b.values().Identity.SessionUser), User: user, DatabaseID: b.database, Database: b.login.Database,
		Application: b.values().ApplicationName, WorkloadGroup: b.workloadGroup().Name,
	}, text)
	b.publish(func(a *activity) { a.statement = entry })
	return entry
}

func (b *Backend) finishEntry(entry *querylog.Entry, err error) {
	record := entry.Finish(err)
	if b.values().QueryHistoryRetention > 0 {
		b.engine.System.History.Add(record)
	}
	b.lastQueryID = entry.ID()
	if failure := sqlerr.From(err); err != nil && (failure.Code == sqlerr.InternalError || failure.Code == sqlerr.DataCorrupted) {
		b.engine.Logger.Error("statement failed", "query_id", entry.ID(), "error", failure, "stack", failure.Stack)
	}
}
