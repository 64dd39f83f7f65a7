package session

import (
	"math"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// portal is a statement that has been started, and the rows that it has yet to give. A cursor is a portal too.
type portal struct {
	*engine.Execution
	// source is the whole text of which the statement was a part.
	source string
	// number orders the session's portals, so that a rollback can close the later ones.
	number  int64
	columns []Column
	// endsFailure is set for the statements that a failed block accepts.
	endsFailure bool
	// rows is nil until the first are asked for.
	rows *stream
	// spent is set once a statement without rows has run, or any has failed.
	spent bool
	// executing defers the end of the log's entry, so that a failed commit is logged with its statement.
	executing bool
	// declared is set once a cursor has taken the execution over, to go on where its DECLARE ends.
	declared bool
	// hold marks a cursor that outlives its transaction, and held says that its rows have been set aside.
	hold, held bool
	size       memory.Part
	position
}

// open starts a statement as a new portal. It replaces the unnamed one.
func (s *Session) open(name, source string, request engine.Request) (*portal, error) {
	s.source = source
	if name == "" {
		s.ClosePortal("")
	}
	p := &portal{source: source, endsFailure: bind.EndsFailure(request.Statement)}
	err := s.checkAborted(p.endsFailure)
	if s.portals[name] != nil {
		err = errDuplicateCursor(name)
	}
	if err != nil {
		s.LogFailure(request.Statement.Text, err)
		return nil, err
	}
	if p.Execution, err = s.begin().Start(request); err != nil {
		return nil, err
	}
	p.columns = columnsOf(p.Statement.Columns, false)
	return p, s.register(name, p)
}

// register keeps a portal even if it fails, for the rollback to close.
func (s *Session) register(name string, p *portal) error {
	s.opened++
	p.number, s.portals[name] = s.opened, p
	if name == "" { // there is only one
		return nil
	}
	return s.Holding.Resize(&p.size, len(name)+p.Size())
}

func errDuplicateCursor(name string) error {
	return sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, name)
}

func (s *Session) portal(kind, name string) (*portal, error) {
	if p := s.portals[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, `%s "%s" does not exist`, kind, name)
}

// DescribePortal returns the columns of a portal or a cursor.
func (s *Session) DescribePortal(name string) ([]Column, error) {
	p, err := s.portal("portal", name)
	if err != nil {
		return nil, err
	}
	return p.columns, s.checkAborted(p.columns == nil)
}

// Execute runs a portal until it has sent limit rows, if that is positive. Set last if
// Sync follows at once: the statement can then commit before it is reported complete.
func (s *Session) Execute(name string, limit int64, last bool) error {
	p, err := s.portal("portal", name)
	if err != nil {
		return err
	}
	return s.execute(p, limit, last)
}

var errSpent = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the portal cannot be run")

func (s *Session) execute(p *portal, limit int64, last bool) error {
	if err := s.checkAborted(p.endsFailure); err != nil {
		return err
	} else if p.spent {
		return errSpent
	} else if limit <= 0 {
		limit = math.MaxInt64
	}
	s.source, p.executing = p.source, true
	defer func() { p.executing = false }()

	var sent int64
	err := p.Watch(func() (err error) {
		sent, err = s.advance(p, limit, last)
		if err == nil && last && sent < limit {
			err = s.Sync()
		}
		return err
	})
	if err == nil && sent == limit {
		s.client.Suspend()
		return nil
	}
	tag := p.Tag(sent)
	p.spent = err != nil || p.columns == nil && tag != ""
	if !p.declared {
		p.Log(err)
	}
	if err == nil {
		s.client.Complete(tag)
	}
	return err
}

// advance runs a portal, and sends up to limit of its rows. With last, nothing more will join an implicit transaction.
func (s *Session) advance(p *portal, limit int64, last bool) (sent int64, _ error) {
	place := s.begin().placeOfNext(last)
	s.tx.used = true
	switch {
	case p.columns != nil:
		return s.forward(p, place, limit, s.client.RowWriter(s.printing(p), p.columns))
	case p.Statement.Cursor != nil:
		return 0, s.declare(p)
	}
	return 0, p.Run(place, engine.Discard)
}

// take passes on up to limit more of a portal's rows, starting its statement if need be.
func (s *Session) take(p *portal, place engine.Place, limit int64, emit engine.Sink) (int64, error) {
	if p.rows == nil {
		p.rows = &stream{source: func(emit engine.Sink) error { return p.Run(place, emit) }}
	} else if err := p.Recheck(s.Context()); err != nil {
		return 0, err
	}
	return p.rows.take(limit, emit)
}

// printing returns a portal's env with the settings of now, which for a cursor may not be those of its query.
func (s *Session) printing(p *portal) *function.Env {
	env, now := p.Env(), s.Settings().Values()
	for _, step := range p.Statement.Steps {
		if fetch, fetches := step.(*statement.Fetch); fetches && s.portals[fetch.Name] != nil {
			env = new(*env)
			env.Objects = s.portals[fetch.Name].Env().Objects
		}
	}
	if env.Settings != *now {
		env = new(*env)
		env.Settings = *now
	}
	return env
}

// ClosePortal stops a portal's statement and forgets it, if there is one.
func (s *Session) ClosePortal(name string) {
	p := s.portals[name]
	delete(s.portals, name)
	if p == nil || p.declared {
		return
	}
	s.Holding.Set(&p.size, 0)
	p.Cancel()
	if p.rows != nil {
		p.rows.close()
	}
	p.Close()
	if !p.executing {
		p.Log(nil)
	}
}

func everyPortal(*portal) bool { return true }

func (s *Session) closePortals(chosen func(*portal) bool) {
	for name, p := range s.portals {
		if chosen(p) {
			s.ClosePortal(name)
		}
	}
}
