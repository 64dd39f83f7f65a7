package session

import (
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// servant is the session as its backend sees it: an engine.Client.
type servant struct {
	engine.Stream
	s *Session
}

func (v servant) Prepared(name string) (*engine.Prepared, error) {
	stmt, err := v.s.statement(name)
	if err != nil {
		return nil, err
	}
	return &stmt.Prepared, nil
}

func (v servant) Cursor(name string) (columns []statement.Column) {
	if cursor := v.s.portals[name]; cursor != nil && cursor.Statement.Cursor != nil {
		return cursor.Statement.Cursor.Columns
	} else if cursor != nil {
		return cursor.Statement.Columns
	}
	return nil
}

func (v servant) Named() pgcatalog.Named { return v.s.named() }

func (v servant) Act(x *engine.Execution, action statement.Action, emit engine.Sink) (acted engine.Acted, err error) {
	s := v.s
	switch a := action.(type) {
	case *statement.Begin:
		err = s.beginBlock(a.Modes)
	case *statement.End:
		acted.Tag, err = s.endBlock(a)
	case *statement.Savepoint:
		err = s.savepoint(a.Name)
	case *statement.Release:
		err = s.release(a.Name)
	case *statement.RollbackTo:
		err = s.rollbackTo(a.Name)
	case *statement.Set:
		err = s.set(a)
	case *statement.ResetAll:
		s.ResetAll()
	case *statement.Show:
		err = s.show(x.Env().Context, a.Name, emit)
	case *statement.Prepare:
		err = s.prepare(a)
	case *statement.Deallocate:
		err = s.deallocate(a.Name)
	case *statement.Fetch:
		acted.Rows, err = s.fetch(x, a, emit)
	case *statement.KeepCursor:
		err = s.keepCursor(x)
	case *statement.NextTransaction:
		err = s.nextTransaction(a)
	case *statement.CloseCursor:
		err = s.closeCursor(a.Name)
	case *statement.Discard:
		err = s.discard(x, a)
	default:
		err = sqlerr.Internal("cannot take the action %T", action)
	}
	return acted, err
}

func (s *Session) discard(x *engine.Execution, what *statement.Discard) error {
	if what.All {
		s.closePortals(func(p *portal) bool { return p.Execution != x })
		s.closeStatements()
		s.UnlockAll()
		s.ResetAll()
		if err := s.set(&statement.Set{Assignments: []statement.Assignment{{Name: settings.SessionUserName, Default: true}}}); err != nil {
			return err
		}
	}
	if what.Sequences {
		s.ForgetSequences()
	}
	if what.Temporary {
		return s.tx.DropTemporary(x.Env().Context)
	}
	return nil
}
