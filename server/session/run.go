package session

import (
	"strconv"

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
func (s *Session) advance(p *portal, limit int64, last bool) (_ outcome, err error) {
	tx := s.begin()
	alone := last && tx.status == Idle && !tx.used
	defer func() { tx.used = true }()

	writes := s.asWrite(p, p.bound) != nil
	if explain, is := p.bound.(*bind.Explain); (writes || is && explain.Analyze) && p.rows == nil {
		if err := s.rebindIfStale(p); err != nil {
			return outcome{}, err
		}
	}
	switch {
	case p.columns != nil && (!writes || p.rows != nil):
	case alone && writes:
		p.tag, err = s.autocommit(p)
	default:
		p.tag, err = s.perform(p)
	}
	if err != nil || p.columns == nil {
		return outcome{tag: p.tag}, err
	}
	return s.send(p, limit)
}

// perform runs a statement that returns no rows, and returns its tag.
func (s *Session) perform(p *portal) (string, error) {
	if w := s.asWrite(p, p.bound); w != nil {
		return s.runWrite(p.bound, w)
	}
	switch stmt := p.bound.(type) {
	case *bind.Nothing:
		return stmt.Tag, nil
	case *bind.Optimize:
		return stmt.Tag, s.optimize(p, stmt)
	case *bind.CopyTo:
		rows, err := s.copyTo(p, stmt)
		return counted("COPY", rows), err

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
		return "DISCARD " + stmt.What, s.discardState(p, stmt.What)
	default:
		return "", sqlerr.Internal("cannot run %T", stmt)
	}
}

func (s *Session) discardState(p *portal, what string) error {
	switch {
	case what == "TEMP":
		return s.dropTemporary(p.env.Context)
	case what == "PLANS":
		return nil // none are kept
	case what == "SEQUENCES":
		s.drawn.forget()
		return nil
	case s.tx.inBlock():
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	s.closePortals(func(other *portal) bool { return other != p })
	clear(s.statements)
	s.drawn.forget()
	s.adjustSettings((*settings.State).ResetAll)
	if err := s.set(&bind.Set{Assignments: []bind.Assignment{{Name: settings.SessionUserName, Default: true}}}); err != nil {
		return err
	}
	return s.dropTemporary(p.env.Context)
}
