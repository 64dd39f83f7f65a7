package session

import (
	"context"
	"math"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// portal is one run of a statement, from binding to its last row. A cursor is a portal too.
type portal struct {
	*prepared
	arguments arguments
	// number orders the session's portals, so that a rollback can close the later ones.
	number int64
	env    *function.Env
	cancel context.CancelCauseFunc
	// declared is set once a cursor has taken env and cancel over, to go on where its DECLARE ends.
	declared bool
	// entry is nil once the outcome has been logged.
	entry *querylog.Entry

	bound   bind.Statement
	columns []Column
	// actor is who the statement was bound for, and needs what it takes to go on.
	actor access.Actor
	needs []access.Need
	// deputy, unless 0, takes the user's place for a part of the statement.
	deputy catalog.ID
	// rows is nil until the first are asked for.
	rows *stream
	// tag is that of a statement that has been performed.
	tag string
	// ran is the plan as it was last run, and planning the time that optimizing it took.
	ran      explain.Plan
	planning time.Duration
	// spent is set once a statement without rows has run, or any has failed.
	spent bool
	// executing defers the end of the entry, so that a failed commit is logged with its statement.
	executing bool

	// hold marks a cursor that outlives its transaction. Once its rows have been set aside, freeHeld drops them.
	hold     bool
	freeHeld func()
}

func (s *Session) newPortal(stmt *prepared) *portal {
	facts := function.Facts{TransactionStart: s.begin().start, StatementStart: time.Now()}
	facts.Settings = *s.values()
	if !s.tx.used {
		facts.StatementStart = facts.TransactionStart
	}
	s.opened++
	s.source = stmt.source
	p := &portal{prepared: stmt, arguments: noArguments, number: s.opened, env: &function.Env{Facts: facts}}
	p.env.Context, p.cancel = context.WithCancelCause(s.ctx)
	return p
}

// open registers a new portal, if setUp succeeds. It replaces the unnamed one.
func (s *Session) open(name string, p *portal, setUp func() error) (err error) {
	if name == "" {
		s.ClosePortal("")
	}
	p.entry = s.beginEntry(p.statement.Text)
	p.env.QueryID = p.entry.ID()
	if s.portals[name] != nil {
		err = sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, name)
	} else {
		err = s.watch(p, setUp)
	}
	if err != nil {
		p.cancel(nil)
		s.finish(p, err)
		return err
	}
	s.portals[name] = p
	return nil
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
	if s.Status() == Failed && p.columns != nil {
		return nil, errAborted
	}
	return p.columns, nil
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

func (s *Session) execute(p *portal, limit int64, last bool) (err error) {
	if err := s.checkAborted(p.bound); err != nil {
		return err
	}
	if p.spent {
		return errSpent
	}
	if limit <= 0 {
		limit = math.MaxInt64
	}
	s.source, p.executing = p.source, true
	defer func() { p.executing = false }()

	var done outcome
	err = s.watch(p, func() (err error) {
		if p.rows != nil {
			if err := s.recheck(p.env.Context, p); err != nil {
				return err
			}
		}
		if done, err = s.advance(p, limit, last); err == nil && last && !done.suspended {
			err = s.Sync()
		}
		return err
	})
	if done.suspended && err == nil {
		s.client.Suspend()
		return nil
	}
	s.finish(p, err)
	if p.spent = err != nil || p.columns == nil && done.tag != ""; err == nil {
		s.client.Complete(done.tag)
	}
	return err
}

var errSpent = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the portal cannot be run")

// ClosePortal stops a portal's query and forgets it, if there is one.
func (s *Session) ClosePortal(name string) {
	p := s.portals[name]
	if p == nil {
		return
	}
	delete(s.portals, name)
	if !p.declared {
		p.cancel(errCanceled)
	}
	if p.rows != nil {
		p.rows.close()
	}
	if p.freeHeld != nil {
		p.freeHeld()
	}
	if !p.executing {
		s.finish(p, nil)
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

func (s *Session) beginEntry(text string) *querylog.Entry {
	user, _ := s.Setting(settings.SessionUserName) // it is declared, so it has one
	entry := s.engine.Log.Begin(catalog.ID(s.values().Identity.SessionUser), user, s.values().ApplicationName, text)
	s.publish(func(a *activity) { a.statement = entry })
	return entry
}

func (s *Session) finishEntry(entry *querylog.Entry, err error) {
	if entry != nil {
		entry.Finish(err)
		s.lastQueryID = entry.ID()
	}
}

func (s *Session) finish(p *portal, err error) {
	s.finishEntry(p.entry, err)
	p.entry = nil
}
