package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// asObjectWrite is the part of asWrite for sequences, indexes, types, and the names of schemas and databases.
func (s *Session) asObjectWrite(p *portal, bound bind.Statement) *write {
	ctx := p.env.Context
	// As in PostgreSQL, these stand alone.
	alone := func(command string, run func() error) *write {
		return ddl(command, func() error {
			if s.tx.inBlock() {
				return sqlerr.New(sqlerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
			}
			return run()
		})
	}
	switch stmt := bound.(type) {
	case *bind.Steps:
		return ddl(stmt.Tag, func() error { return s.runSteps(p, stmt) })
	case *bind.Create:
		return ddl(stmt.Tag, func() error { return s.create(ctx, stmt.Relations) })
	case *bind.RenameSchema:
		return ddl("ALTER SCHEMA", func() error { return s.renameSchema(ctx, stmt) })
	case *bind.CreateDatabase:
		return alone("CREATE DATABASE", func() error {
			s.tx.store.ActAs(cmp.Or(stmt.Owner, p.actor.ID))
			return s.tx.store.CreateDatabase(ctx, stmt.Name)
		})
	case *bind.DropDatabase:
		return alone("DROP DATABASE", func() error { return s.dropDatabase(ctx, stmt) })
	case *bind.RenameDatabase:
		return ddl("ALTER DATABASE", func() error { return s.renameDatabase(ctx, stmt) })
	default:
		return nil
	}
}

// modify runs a write that may delete, or be an upsert, whose keys it then claims.
func (s *Session) modify(p *portal, stmt *bind.Modify) (int64, error) {
	rows, err := s.insert(p, &stmt.Insert)
	if err != nil || rows == 0 {
		return rows, err
	}
	return rows, s.tx.store.Claim(stmt.Table.ID, p.env.Session.(*view).keys)
}

func (s *Session) runSteps(p *portal, steps *bind.Steps) error {
	if err := s.runPart(p, steps.First); err != nil {
		return err
	}
	p.deputy = steps.As
	defer func() { p.deputy = 0 }()
	ctx, err := s.bindContext(p, p.prepared)
	if err != nil {
		return err
	}
	next, err := steps.Next(ctx)
	if err != nil {
		return err
	}
	return s.runPart(p, next)
}

// runPart runs one part of a write, which may be nil or have nothing to do.
func (s *Session) runPart(p *portal, part bind.Statement) (err error) {
	if w := s.asWrite(p, part); w != nil {
		_, err = w.run()
	}
	return err
}

func (s *Session) create(ctx context.Context, relations []catalog.Relation) error {
	for _, relation := range relations {
		if err := checkStorable(relation.Describe().Name.Schema); err != nil {
			return err
		}
		if err := s.tx.store.Create(ctx, relation); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) restart(ctx context.Context, restarts []bind.Restart) error {
	for _, r := range restarts {
		if err := s.tx.store.Restart(ctx, r.Sequence, r.Value); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) renameSchema(ctx context.Context, stmt *bind.RenameSchema) error {
	schemas := s.tx.store.Schemas()
	at := slices.IndexFunc(schemas, func(schema catalog.Schema) bool { return schema.Name == stmt.From })
	if at < 0 {
		return checkStorable(stmt.From)
	}
	if err := s.tx.store.Rename(schemas[at].ID, stmt.To); err != nil {
		return err
	}
	return s.replace(ctx, stmt.Followers)
}

func (s *Session) databaseID(name string) (catalog.ID, error) {
	for _, database := range s.tx.store.Databases() {
		if database.Name == name {
			return database.ID, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

func (s *Session) dropDatabase(ctx context.Context, stmt *bind.DropDatabase) error {
	id, err := s.databaseID(stmt.Name)
	switch {
	case err != nil && stmt.MissingOK:
		s.notify(bind.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	case err != nil:
		return err
	case stmt.Name == s.login.Database:
		return sqlerr.New(sqlerr.ObjectInUse, "cannot drop the currently open database")
	}
	if err := s.vacate(ctx, stmt.Name, stmt.Force); err != nil {
		return err
	}
	_, err = s.tx.store.Drop([]catalog.ID{id}, true)
	return err
}

func (s *Session) renameDatabase(ctx context.Context, stmt *bind.RenameDatabase) error {
	id, err := s.databaseID(stmt.From)
	switch {
	case err != nil:
		return err
	case stmt.From == s.login.Database:
		return sqlerr.New(sqlerr.FeatureNotSupported, "current database cannot be renamed")
	}
	if err := s.vacate(ctx, stmt.From, false); err != nil {
		return err
	}
	return s.tx.store.Rename(id, stmt.To)
}

// leavingTime is how long a database's sessions have to go. A client that has just disconnected is not noticed at once.
const leavingTime = 2 * time.Second

// vacate fails if a database still has sessions, on any node, after they have had time to leave. With force they are told to.
func (s *Session) vacate(ctx context.Context, database string, force bool) error {
	for deadline := time.Now().Add(leavingTime); ; time.Sleep(leavingTime / 50) {
		sessions := slices.DeleteFunc(s.engine.System.Sessions(ctx), func(other pgcatalog.Session) bool { return other.Database != database })
		if len(sessions) == 0 || ctx.Err() != nil {
			return context.Cause(ctx)
		} else if !force && time.Now().After(deadline) {
			return sqlerr.New(sqlerr.ObjectInUse, `database "%s" is being accessed by other users`, database).
				WithDetail("There are %d other sessions using the database.", len(sessions))
		}
		for i := 0; force && i < len(sessions); i++ {
			if !s.actorIn(s.tx.store.Access()).Oversees(sessions[i].Role) {
				return errOthersSession
			}
			s.engine.send(ctx, signal{Kind: terminateSession, Key: Key{PID: uint32(sessions[i].PID)}})
		}
	}
}
