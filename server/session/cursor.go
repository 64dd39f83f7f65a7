package session

import (
	"math"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/statement"
)

// declare makes a cursor of a portal, whose query runs as its rows are fetched.
func (s *Session) declare(p *portal) error {
	declared := p.Statement.Cursor
	if !declared.Hold && !s.tx.inBlock() {
		return onlyInBlock("DECLARE CURSOR")
	} else if s.portals[declared.Name] != nil {
		return errDuplicateCursor(declared.Name)
	}
	p.declared = true
	return s.register(declared.Name, &portal{Execution: p.Execution, source: p.source, columns: columnsOf(declared.Columns, declared.Binary), hold: declared.Hold})
}

// fetch moves a cursor, and passes on the rows that were asked for. Canceling x, the FETCH, cancels the cursor.
func (s *Session) fetch(x *engine.Execution, fetch *statement.Fetch, emit engine.Sink) (int64, error) {
	cursor, err := s.portal("cursor", fetch.Name)
	if err != nil {
		return 0, err
	} else if cursor.spent || cursor.columns == nil || cursor.Execution == x {
		return 0, errSpent
	}
	if cursor.rows == nil || cursor.scrolls() {
		if err := cursor.Recheck(s.Context()); err != nil {
			return 0, err
		}
	}
	defer cursor.Follow(x)()
	rows, err := s.move(cursor, fetch, emit)
	cursor.spent = err != nil
	if cursor.pastEnd || err != nil {
		cursor.Log(err)
	}
	return rows, err
}

func (s *Session) closeCursor(name string) error {
	if name == "" {
		s.closePortals(everyPortal)
		return nil
	}
	_, err := s.portal("cursor", name)
	s.ClosePortal(name)
	return err
}

// holdCursors runs to their end the queries of the cursors that outlive the transaction's snapshot.
func (s *Session) holdCursors() error {
	for _, cursor := range s.portals {
		if !cursor.hold || cursor.held || cursor.spent {
			continue
		}
		rest := cursor.spool()
		err := cursor.Watch(func() error {
			_, err := s.take(cursor, engine.InBlock, math.MaxInt64, rest.Append)
			return err
		})
		cursor.Log(err)
		if err != nil {
			return err
		}
		cursor.held = true
		if !cursor.scrolls() {
			cursor.rows = &stream{source: rest.Drain}
		}
	}
	return nil
}
