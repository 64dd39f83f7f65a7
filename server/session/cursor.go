package session

import (
	"context"
	"math"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

func (s *Session) declare(p *portal, stmt *bind.DeclareCursor) error {
	if !stmt.Hold && !s.tx.inBlock() {
		return onlyInBlock("DECLARE CURSOR")
	}
	if s.portals[stmt.Name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, stmt.Name)
	}
	cursor := s.newPortal(p.prepared)
	cursor.env.Facts, cursor.env.Session = p.env.Facts, p.env.Session
	cursor.bound, cursor.columns, cursor.hold = &bind.Select{Query: stmt.Query}, queryColumns(stmt.Query), stmt.Hold
	for i := range cursor.columns {
		cursor.columns[i].Binary = stmt.Binary
	}
	// The statement goes on for as long as its cursor does.
	cursor.entry, p.entry = p.entry, nil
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

// holdCursors runs to their end the queries of the cursors that outlive the transaction's snapshot.
func (s *Session) holdCursors() error {
	for _, cursor := range s.portals {
		if cursor.hold && cursor.held == nil && !cursor.spent {
			if err := s.watch(cursor, func() error { return s.holdRows(cursor) }); err != nil {
				s.finish(cursor, err)
				return err
			}
		}
	}
	return nil
}

func (s *Session) holdRows(cursor *portal) error {
	columns := make([]types.Type, len(cursor.columns))
	for i, column := range cursor.columns {
		columns[i] = column.Type
	}
	cursor.held = s.engine.Memory.Child("a held cursor", cursor.env.Settings.QueryMemoryLimit)
	rest := vector.NewTable(columns, cursor.held)
	_, err := s.take(cursor, math.MaxInt64, func(batch *vector.Batch) error {
		rest.Append(batch)
		return cursor.held.Require(0)
	})
	if err != nil {
		return err
	}
	s.finish(cursor, nil)
	cursor.rows = &stream{source: func(emit sink) error { return emit(rest.Batch()) }}
	return nil
}
