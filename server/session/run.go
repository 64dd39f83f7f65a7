package session

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// outcome is how far a portal has run.
type outcome struct {
	tag       string
	suspended bool
}

func counted(command string, rows int64) string { return command + " " + strconv.FormatInt(rows, 10) }

// advance runs a portal. With last, nothing more will join an implicit transaction.
func (s *Session) advance(p *portal, limit int64, last bool) (done outcome, err error) {
	tx := s.begin()
	alone := last && tx.status == Idle && !tx.used
	defer func() { tx.used = true }()

	command := writeCommand(p.bound)
	if command != "" {
		if err := s.checkWritable(command); err != nil {
			return done, err
		}
	}
	switch {
	case p.columns != nil:
		return s.send(p, limit)
	case command != "" && alone:
		done.tag, err = s.autocommit(p)
	default:
		done.tag, err = s.perform(p)
	}
	return done, err
}

// writeCommand names a statement that writes, and is empty for any other.
func writeCommand(bound bind.Statement) string {
	switch stmt := bound.(type) {
	case *bind.Insert:
		return "INSERT"
	case *bind.CopyFrom:
		return "COPY FROM"
	case *bind.CreateSchema:
		return "CREATE SCHEMA"
	case *bind.CreateTable:
		return "CREATE TABLE"
	case *bind.CreateView:
		return "CREATE VIEW"
	case *bind.DropSchemas:
		return "DROP SCHEMA"
	case *bind.DropRelations:
		return stmt.Tag
	case *bind.Truncate:
		return "TRUNCATE TABLE"
	case *bind.Explain:
		if stmt.Analyze {
			return writeCommand(stmt.Statement)
		}
	}
	return ""
}

const maxConflictRetries = 10

// autocommit runs and commits a write that is a transaction by itself. If it loses to
// another it is bound and run again, unless it has consumed the client's input.
func (s *Session) autocommit(p *portal) (string, error) {
	_, copies := p.bound.(*bind.CopyFrom)
	for retries := 0; ; retries++ {
		tag, err := s.perform(p)
		if err == nil {
			err = s.tx.store.Autocommit(s.ctx)
		}
		s.tx.store.Rollback()
		s.tx.store = nil
		if !sqlerr.Is(err, sqlerr.SerializationFailure) || copies || retries == maxConflictRetries {
			return tag, err
		}
		time.Sleep(rand.N(time.Millisecond << min(retries, 6)))
		if err := s.bind(p); err != nil {
			return "", err
		}
	}
}

// perform runs a statement that returns no rows, and returns its tag.
func (s *Session) perform(p *portal) (string, error) {
	switch stmt := p.bound.(type) {
	case *bind.Nothing:
		return stmt.Tag, nil
	case *bind.Insert:
		rows, _, err := s.insert(p, stmt)
		return counted("INSERT 0", rows), err
	case *bind.CopyFrom:
		rows, err := s.copyFrom(p, stmt)
		return counted("COPY", rows), err
	case *bind.CopyTo:
		rows, err := s.copyTo(p, stmt)
		return counted("COPY", rows), err
	case *bind.CreateTable:
		return s.createTable(p, stmt)
	case *bind.CreateSchema, *bind.CreateView, *bind.DropSchemas, *bind.DropRelations, *bind.Truncate:
		return writeCommand(stmt), s.changeCatalog(p.env.Context, stmt)

	case *bind.Begin:
		return stmt.Tag, s.beginBlock(stmt)
	case *bind.Commit:
		return s.endBlock("COMMIT", stmt.Chain)
	case *bind.Rollback:
		return s.endBlock("ROLLBACK", stmt.Chain)
	case *bind.Savepoint:
		return "SAVEPOINT", s.savepoint(stmt.Name)
	case *bind.Release:
		return "RELEASE", s.release(stmt.Name)
	case *bind.RollbackTo:
		return "ROLLBACK", s.rollbackTo(stmt.Name)

	case *bind.Set:
		return stmt.Tag, s.set(stmt)
	case *bind.ResetAll:
		s.adjustSettings((*settings.State).ResetAll)
		return "RESET", nil
	case *bind.Prepare:
		return "PREPARE", s.prepare(p, stmt)
	case *bind.Deallocate:
		return s.deallocate(stmt.Name)
	case *bind.DeclareCursor:
		return "DECLARE CURSOR", s.declare(p, stmt)
	case *bind.Fetch:
		rows, err := s.fetch(p, stmt, discard)
		return counted("MOVE", rows), err
	case *bind.CloseCursor:
		return s.closeCursor(stmt.Name)
	case *bind.Discard:
		return "DISCARD " + stmt.What, s.discardState(stmt.What)
	default:
		return "", sqlerr.Internal("cannot run %T", stmt)
	}
}

// discardState has nothing to do for plans, sequences and temporary tables, of which none are kept.
func (s *Session) discardState(what string) error {
	if what != "ALL" {
		return nil
	}
	if s.tx.inBlock() {
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	s.closePortals(everyPortal)
	clear(s.statements)
	s.adjustSettings((*settings.State).ResetAll)
	return nil
}
