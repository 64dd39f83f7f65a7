package engine

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/shoaldb/shoal/exec/workload"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/system"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/storage/txn"
)

// view is the session as one statement's functions see it, from any goroutine.
type view struct {
	*Backend
	x     *Execution
	actor access.Actor
	// deputed is set if the statement runs for a role that the session has not chosen, and restricted if that role has not chosen it either.
	deputed, restricted bool
	previous            string
	// store is the statement's snapshot, and catalog all that it can name.
	store   *txn.Txn
	catalog *pgcatalog.Database
	// inPast is set if snapshot_at has chosen store, whatever the setting is by now.
	inPast bool
	// workload is set for the workers of a running plan, each of which holds a slot of its pool.
	workload *workload.Query

	// seen is when it was made. routineOwner is set within a routine, and is the execution whose turn that has.
	seen         moment
	routineOwner *Execution
	// mayCommit is set for the call of a procedure that may end the transaction.
	mayCommit bool
}

var _ system.Session = (*view)(nil)

func viewOf(env *function.Env) *view { return env.Session.(*view) }

func (v *view) User() string        { return v.actor.Self().Name }
func (v *view) Database() string    { return v.login.Database }
func (v *view) PID() int32          { return int32(v.key.PID) }
func (v *view) Schemas() []string   { return v.catalog.SearchPath() }
func (v *view) LastQueryID() string { return v.previous }

func (v *view) Addresses() (client, server netip.AddrPort) { return v.login.Client, v.login.Server }
func (v *view) Authenticated() (method, user string)       { return v.login.Method, v.login.User }
func (v *view) NodeStart() time.Time                       { return v.engine.Started }
func (v *view) Query() string                              { return v.x.request.Statement.Text }

// TransactionID needs no counter that nodes share. It is the microsecond at which the transaction began,
// and enough of the backend's random PID to part those that began together. It lasts until 2091.
func (v *view) TransactionID(assign bool) int64 {
	const pidBits, startOf2020 = 12, 1577836800_000000
	tx := v.x.tx
	if assign {
		tx.id.Store(max(tx.start.UnixMicro()-startOf2020, 1)<<pidBits | int64(v.key.PID)%(1<<pidBits))
	}
	return tx.id.Load()
}

func (v *view) SessionUser() string {
	return v.actor.As(catalog.ID(v.values().Identity.SessionUser)).Self().Name
}

func (v *view) Configure(name string, value *string, local bool) error {
	if v.restricted {
		return sqlerr.New(sqlerr.InsufficientPrivilege, `cannot set parameter "%s" within security-restricted operation`, name)
	} else if v.deputed && isIdentity(name) {
		return errDefinerIdentity(name)
	}
	assignment := statement.Assignment{Name: name, Default: value == nil}
	if value != nil {
		assignment.Value = *value
	}
	return v.assign([]statement.Assignment{assignment}, local, true, func() (access.Catalog, error) { return v.actor.Catalog, nil })
}

// forWorkers returns env as the workers of a plan see it.
func forWorkers(env function.Env, admitted *workload.Query) *function.Env {
	working := *viewOf(&env)
	working.workload, env.Session = admitted, &working
	return &env
}

func (v *view) Wait(wait func() error) error {
	if v.routineOwner != nil {
		v.routineOwner.slot.Release()
	}
	if v.workload == nil {
		return wait()
	}
	return v.workload.Pool.Until(v.x.ctx.Done()).Block(func() error { return v.workload.Pause(wait) })
}

var errOthersSession = sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to signal another user's session")

func (v *view) Signal(ctx context.Context, pid int32, terminate bool) (bool, error) {
	if !v.actor.IsSuperuser() && (pid != v.PID() || v.deputed) {
		sessions := v.engine.System.Sessions(ctx)
		if at := slices.IndexFunc(sessions, func(s pgcatalog.Session) bool { return s.PID == int(pid) }); at < 0 {
			return false, nil
		} else if !v.actor.MaySignal(sessions[at].Role) {
			return false, errOthersSession
		}
	}
	sig := signal{Kind: cancelStatement, Key: Key{PID: uint32(pid)}}
	if terminate {
		sig.Kind = terminateSession
	}
	return v.engine.send(ctx, sig), nil
}
