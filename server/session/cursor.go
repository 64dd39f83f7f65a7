package session

import (
	"context"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (s *Session) declare(p *portal, stmt *bind.DeclareCursor) error {
	if !stmt.Hold && !s.tx.inBlock() {
		return onlyInBlock("DECLARE CURSOR")
	}
	if s.portals[stmt.Name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, stmt.Name)
	}
	s.opened++
	cursor := &portal{
		prepared: p.prepared, number: s.opened, env: p.env, cancel: p.cancel, needs: p.needs,
		bound: &bind.Select{Query: stmt.Query}, columns: queryColumns(stmt.Query), hold: stmt.Hold,
	}
	for i := range cursor.columns {
		cursor.columns[i].Binary = stmt.Binary
	}
	// The statement goes on for as long as its cursor does.
	cursor.entry, p.entry, p.declared = p.entry, nil, true
	s.portals[stmt.Name] = cursor
	return nil
}

// fetch passes on a cursor's next rows. Canceling p, the FETCH, cancels the cursor.
func (s *Session) fetch(p *portal, stmt *bind.Fetch, emit sink) (int64, error) {
	cursor, err := s.portal("cursor", stmt.Name)
	if err != nil {
		return 0, err
	}
	if _, selects := cursor.bound.(*bind.Select); !selects || cursor.spent {
		return 0, errSpent
	}
	if err := s.recheck(p.env.Context, cursor); err != nil {
		return 0, err
	}
	defer follow(p, cursor)()
	rows, err := s.take(cursor, stmt.Count, emit)
	if cursor.spent = err != nil; rows < stmt.Count || err != nil {
		s.finish(cursor, err)
	}
	return rows, err
}

// follow cancels the cursor if the leader is canceled before stop is called.
func follow(leader, cursor *portal) (stop func() bool) {
	return context.AfterFunc(leader.env.Context, func() { cursor.cancel(context.Cause(leader.env.Context)) })
}

func (s *Session) closeCursor(name string) (tag string, err error) {
	if name == "" {
		s.closePortals(everyPortal)
		return "CLOSE CURSOR ALL", nil
	}
	_, err = s.portal("cursor", name)
	s.ClosePortal(name)
	return "CLOSE CURSOR", err
}
