package session

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/server/syscat"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/txn"
)

// bindContext returns what stmt is bound against, taking a snapshot if it needs one.
func (s *Session) bindContext(p *portal, stmt *prepared) (bind.Context, error) {
	ctx := bind.Context{Env: p.env, ParamTypes: stmt.parameters, Literals: stmt.literals, Prepared: s.parametersOf, Notify: s.notify}
	if !bind.ReadsCatalog(stmt.statement) {
		return ctx, nil
	}
	if s.Status() == Failed {
		return ctx, errAborted
	}
	if err := s.refresh(p.env.Context); err != nil {
		return ctx, err
	}
	if s.adoptSystemSettings() {
		p.env.Settings = *s.values()
	}
	store := s.tx.store.Frozen()
	if moment := p.env.Settings.SnapshotAt; moment != "" {
		var err error
		if store, err = store.At(p.env, moment); err != nil {
			return ctx, err
		}
	}
	p.env.Generation, p.env.NewMembers = store.Generation(), s.tx.store.NewMembers()
	if p.actor = s.actorIn(s.tx.store.Access()); p.deputy != 0 {
		p.actor.ID = p.deputy
	}
	ctx.Actor, ctx.Needs = new(p.actor), &p.needs
	database := s.databaseOf(p.env, store, p.actor)
	ctx.Catalog, ctx.SearchPath = database, database.SearchPath
	ctx.DescribeFiles = func(format plan.FileFormat, pattern string, options map[string]string) (*plan.Files, error) {
		return s.engine.Node.Files.Describe(p.env, format, pattern, options, database.ParseType)
	}
	p.env.Objects, p.env.Session = database, &view{Session: s, actor: p.actor, needs: &p.needs, deputed: p.deputy != 0, schemas: database.SearchPath, previous: s.lastQueryID, store: store, keys: &txn.Keys{}}
	// An enum may have been altered since the statement was prepared.
	for i, t := range stmt.parameters {
		if t.Enum != "" {
			current, err := bind.CurrentType(database, t.OID())
			if err != nil {
				return ctx, err
			}
			stmt.parameters[i] = current
		}
	}
	return ctx, nil
}

// databaseOf returns all that a statement can name: a frozen snapshot, the system schema and PostgreSQL's catalog.
func (s *Session) databaseOf(env *function.Env, store *txn.Txn, actor access.Actor) *pgcatalog.Database {
	scope := syscat.Scope{Context: env.Context, Settings: s.settings.Load(), Txn: store, Actor: actor}
	database := pgcatalog.New(pgcatalog.Config{
		Source: &snapshot{Source: store, system: s.engine.System, scope: scope},
		ID:     store.DatabaseID(), Database: s.login.Database, Actor: actor, Defaults: store.Defaults, Settings: scope.Settings,
		Named: s.named, Sessions: func() []pgcatalog.Session { return s.engine.System.Sessions(env.Context) },
	})
	database.ParseType = func(text string) (types.Type, error) {
		return bind.ParseType(bind.Context{Env: env, Catalog: database, SearchPath: database.SearchPath}, text)
	}
	wanted := env.Settings.SearchPath
	database.SearchPath = sync.OnceValue(func() (path []string) {
		for _, schema := range settings.Schemas(wanted, actor.Self().Name) {
			stored := actor.Child(s.database, schema)
			if usable := stored == nil || actor.Can(access.Usage, stored); usable && database.HasSchema(schema) && !slices.Contains(path, schema) {
				path = append(path, schema)
			}
		}
		return path
	})
	return database
}

func (s *Session) parametersOf(name string) ([]types.Type, bool) {
	if stmt := s.statements[name]; stmt != nil {
		return stmt.parameters, true
	}
	return nil, false
}

// arguments gives the values of a statement's parameters. It is called once there
// is a snapshot, since a value such as a regclass is looked up in it.
type arguments func() ([]types.Value, error)

func noArguments() ([]types.Value, error) { return nil, nil }

// bind gives a portal its meaning as of now.
func (s *Session) bind(p *portal) (err error) {
	if p.bound, err = s.bindStatement(p, p.prepared, p.arguments, 0); err != nil {
		return err
	}
	p.columns = s.columnsOf(p.bound)
	return s.checkAborted(p.bound)
}

// maxExecuteDepth stops a prepared EXECUTE that leads back to itself.
const maxExecuteDepth = 16

// bindStatement returns a statement in which any EXECUTE has been replaced by what it names.
func (s *Session) bindStatement(p *portal, stmt *prepared, args arguments, depth int) (bind.Statement, error) {
	if stmt.statement.Tree == nil {
		return &bind.Nothing{}, nil
	}
	ctx, err := s.bindContext(p, stmt)
	if err != nil {
		return nil, err
	}
	if ctx.ParamValues, err = args(); err != nil {
		return nil, err
	}
	bound, err := bind.Bind(stmt.statement, ctx)
	if err != nil {
		return nil, err
	}
	place := &bound
	if explain, ok := bound.(*bind.Explain); ok {
		place = &explain.Statement
	}
	if execute, ok := (*place).(*bind.Execute); ok {
		if *place, err = s.bindExecute(p, execute, depth); err != nil {
			return nil, err
		}
	}
	same := func(a, b Column) bool {
		return a.Name == b.Name && a.Type.OID() == b.Type.OID() && a.Type.Mod == b.Type.Mod
	}
	if now := s.columnsOf(bound); stmt.columns != nil && now != nil && !slices.EqualFunc(stmt.columns, now, same) {
		return nil, ErrStalePlan
	}
	return bound, nil
}

func (s *Session) bindExecute(p *portal, execute *bind.Execute, depth int) (bind.Statement, error) {
	stmt, err := s.statement(execute.Name)
	if err != nil {
		return nil, err
	}
	if depth == maxExecuteDepth {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded")
	}
	values := make([]types.Value, len(execute.Args))
	for i, argument := range execute.Args {
		if values[i], err = expr.EvalConstant(p.env, argument); err != nil {
			return nil, err
		}
	}
	bound, err := s.bindStatement(p, stmt, func() ([]types.Value, error) { return values, nil }, depth+1)
	if failure := sqlerr.From(err); failure != nil && failure.Offset != 0 {
		unplaced := *failure
		unplaced.Offset = 0 // it points into another text
		return nil, &unplaced
	}
	return bound, err
}

// columnsOf returns the columns of a statement's result, in a slice that the caller may change.
func (s *Session) columnsOf(bound bind.Statement) []Column {
	switch stmt := bound.(type) {
	case *bind.Select:
		columns := queryColumns(stmt.Query)
		for i, origin := range stmt.Origins {
			columns[i].Origin = origin
		}
		return columns
	case *bind.Returning:
		columns := queryColumns(stmt.Rows)
		return columns[len(columns)-len(stmt.Names):]
	case *bind.WithWrites:
		return s.columnsOf(stmt.Main)
	case *bind.Explain:
		if stmt.JSON {
			return []Column{{Name: "QUERY PLAN", Type: types.JSON}}
		}
		return textColumns("QUERY PLAN")
	case *bind.Show:
		if stmt.Name == "all" {
			return textColumns("name", "setting", "description")
		}
		if setting := settings.Lookup(stmt.Name); setting != nil {
			return textColumns(setting.Name)
		}
		return textColumns(stmt.Name)
	case *bind.Execute:
		if named := s.statements[stmt.Name]; named != nil {
			return slices.Clone(named.columns)
		}
	case *bind.Fetch:
		if cursor := s.portals[stmt.Name]; cursor != nil && !stmt.Move {
			return slices.Clone(cursor.columns)
		}
	}
	return nil
}

func queryColumns(query *plan.Query) []Column {
	columns := make([]Column, len(query.Names))
	for i, column := range query.Root.Columns() {
		columns[i] = Column{Name: query.Names[i], Type: column.Type}
	}
	return columns
}

func textColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Type: types.Text}
	}
	return columns
}
