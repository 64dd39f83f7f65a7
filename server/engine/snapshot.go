package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/server/auth"
	"github.com/shoaldb/shoal/server/syscat"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/ddl"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/system"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/routine"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/txn"
)

// takeSnapshot returns what the request is bound against. A statement that reads no catalog gets none, and no rights.
func (x *Execution) takeSnapshot() (bind.Context, error) {
	if !bind.ReadsCatalog(x.request.Statement) {
		x.facts.Settings = *x.values()
		x.env = &function.Env{Facts: x.facts, Context: x.ctx}
		return bind.Context{Env: x.env, Actor: x.actorIn(access.System.Catalog), Host: host{x, x.env}}, nil
	}
	return x.readSnapshot()
}

func (x *Execution) readSnapshot() (bind.Context, error) {
	if !x.keepsSnapshot || !x.tx.HasSnapshot() {
		if err := x.tx.refresh(x.ctx); err != nil {
			return bind.Context{}, err
		}
	}
	if err := x.checkLocks(); err != nil {
		return bind.Context{}, err
	}
	x.adoptSystemSettings()
	x.facts.Settings = *x.values()
	store := x.tx.store.Frozen()
	if x.caller != nil && x.caller.snapshot != nil {
		store = x.caller.snapshot
	} else if moment := x.facts.Settings.SnapshotAt; moment != "" {
		var err error
		if store, err = store.At(&function.Env{Facts: x.facts, Context: x.ctx}, moment); err != nil {
			return bind.Context{}, err
		}
	}
	ctx := x.contextIn(store, 0)
	x.env, x.edited = ctx.Env, false
	return ctx, nil
}

// importSnapshot begins the transaction on one that pg_export_snapshot has named, on any node. That lets it see no more than snapshot_at would.
func (x *Execution) importSnapshot(name string) error {
	var generation uint64
	_, err := fmt.Sscanf(name, system.SnapshotName, &generation)
	switch level := x.values().Isolation; {
	case x.tx.HasSnapshot():
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	case level != settings.RepeatableRead && level != settings.Serializable:
		return sqlerr.New(sqlerr.FeatureNotSupported, "a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case strings.Trim(name, "0123456789ABCDEF-") != "":
		return sqlerr.New(sqlerr.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name)
	case err != nil:
		return sqlerr.New(sqlerr.UndefinedObject, `snapshot "%s" does not exist`, name)
	}
	if err := x.tx.refresh(x.ctx); err != nil {
		return err
	}
	x.tx.queried = true
	return x.tx.store.Adopt(x.env, generation)
}

// stepEnv returns what a step runs with: the catalog as the earlier ones have left it, and unless role is 0, that role's rights.
func (x *Execution) stepEnv(role catalog.ID) *function.Env {
	if x.edited {
		x.env, x.edited = x.contextIn(x.tx.store.Frozen(), 0).Env, false
	}
	if role == 0 {
		return x.env
	}
	return x.contextIn(viewOf(x.env).store, role).Env
}

// contextIn returns a frozen snapshot as a role sees it, or for 0, the request's.
func (x *Execution) contextIn(store *txn.Txn, role catalog.ID) bind.Context {
	env := &function.Env{Facts: x.facts, Context: x.ctx}
	env.Generation, env.InlineFull, env.NewMembers = store.Generation(), store.InlineFull(), x.tx.store.NewMembers()
	env.StoreFormat = store.Format()
	if x.applies { // a label comes with the rows that have it
		env.NewMembers = nil
	}
	actor, deputy := x.actorIn(x.tx.store.Access()), cmp.Or(role, x.request.Role)
	actor.ID = cmp.Or(deputy, actor.ID)
	var present catalog.Catalog
	inPast := x.facts.Settings.SnapshotAt != "" || x.caller != nil && x.caller.inPast
	if inPast {
		present = x.databaseOf(env, x.tx.store.Frozen(), actor)
	}
	if rights, old := store.PastAccess(); old || present != nil {
		actor.Past = rights
	}
	database := x.databaseOf(env, store, actor)
	env.Objects = database
	env.Session = &view{Backend: x.Backend, x: x, actor: actor, deputed: deputy != 0, catalog: database, previous: x.lastQueryID, store: store, inPast: inPast}
	viewOf(env).seen, viewOf(env).restricted = x.now(), role != 0 || deputy != 0 && (x.caller == nil || x.caller.restricted)
	ctx := namesIn(env, database, store, actor)
	ctx.Present, ctx.Host, ctx.Define, ctx.Link = present, host{x, env}, ddl.Bind, routine.Link
	return ctx
}

// namesIn returns what it takes to resolve names.
func namesIn(env *function.Env, database *pgcatalog.Database, store *txn.Txn, actor access.Actor) bind.Context {
	return bind.Context{
		Env: env, Catalog: database, SearchPath: database.SearchPath, Actor: actor,
		Collation: store.Collation(), Extensions: sync.OnceValue(store.Extensions),
	}
}

// databaseOf returns all that a statement can name: a frozen snapshot, the system schema and PostgreSQL's catalog.
func (b *Backend) databaseOf(env *function.Env, store *txn.Txn, actor access.Actor) *pgcatalog.Database {
	scope := syscat.Scope{Context: env.Context, Settings: b.settings.Load(), Txn: store, Actor: actor}
	var version pgcatalog.Version
	if record, committed := store.Defined(); committed {
		version = pgcatalog.Version{Database: store.DatabaseID(), Record: record}
	}
	database := pgcatalog.New(pgcatalog.Config{
		Source:  &snapshot{Source: store, system: b.engine.System, scope: scope},
		Version: version, Cache: &b.engine.catalogs,
		ID: store.DatabaseID(), Database: b.login.Database, Actor: actor, Defaults: store.Defaults, Settings: scope.Settings,
		Subscriptions: store.Subscriptions,
		SubscriptionStatuses: func() map[catalog.ID]catalog.SubscriptionStatus {
			return b.engine.System.SubscriptionStatuses(env.Context)
		},
		Locks: func() []pgcatalog.Lock { return b.describeLocks(env.Context) },
		Named: b.client.Named, Sessions: func() []pgcatalog.Session { return b.engine.System.Sessions(env.Context) },
	})
	wanted := env.Settings.SearchPath
	database.SearchPath = sync.OnceValue(func() (path []string) {
		for _, schema := range settings.Schemas(wanted, actor.Self().Name) {
			stored := actor.Child(b.database, schema)
			if usable := stored == nil || actor.Can(access.Usage, stored); usable && database.HasSchema(schema) && !slices.Contains(path, schema) {
				path = append(path, schema)
			}
		}
		return path
	})
	ctx := namesIn(env, database, store, actor)
	database.ParseType = func(text string) (types.Type, error) { return bind.ParseType(ctx, text) }
	database.Views = bind.ViewInspector{Context: &ctx}
	// SQL that cannot be spelled is shown as it is stored, so that one broken definition does not hide the whole catalog.
	database.SpellView = func(view *catalog.View) string {
		text, _ := bind.SpellView(ctx, view)
		return cmp.Or(text, view.Query)
	}
	database.SpellExpression = func(table *catalog.Header, stored string, reads []catalog.ColumnID) string {
		text, _ := bind.SpellExpression(ctx, table, bind.Expression{Text: stored, Reads: reads})
		return cmp.Or(text, stored)
	}
	database.SpellPolicy = func(table *catalog.Header, stored access.Condition) string {
		text, _ := bind.SpellPolicy(ctx, table, stored)
		return cmp.Or(text, stored.Text)
	}
	database.Verifier = func(role *access.Role) (string, error) { return auth.Verifier(env.Context, store.Store(), role) }
	return database
}

// snapshot is the stored catalog with the system schema laid over it. That schema is
// not listed, or pg_dump would take it for the user's.
type snapshot struct {
	pgcatalog.Source
	system *syscat.Schema
	scope  syscat.Scope
}

func (c *snapshot) HasSchema(name string) bool {
	return name == syscat.Name || c.Source.HasSchema(name)
}

func (c *snapshot) Relation(name catalog.Name) catalog.Relation {
	if name.Schema == syscat.Name {
		return c.system.Relation(name.Name, c.scope)
	}
	if stored := c.Source.Relation(name); stored != nil {
		return stored
	}
	return c.system.ExtensionView(name, c.scope)
}
