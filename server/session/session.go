// Package session keeps what PostgreSQL keeps for a connection between statements: prepared statements,
// portals and cursors, and the transaction block. It runs no statement itself. Each goes to
// package engine, which hands back those steps that concern the session, such as SET and FETCH.
//
// A Session belongs to its connection's goroutine; only Terminate may be called from others.
// After any method returns an error the caller must pass it to Fail, which aborts the transaction.
package session

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Session is one connection's state.
type Session struct {
	*engine.Backend
	client Client

	tx         *transaction // nil between transactions
	statements map[string]*prepared
	recent     recentTexts
	portals    map[string]*portal
	// opened counts the portals so far.
	opened int64
	// source is the text that the offset of an error refers to.
	source string
}

// Connect opens a session for a user who has been authenticated.
func Connect(ctx context.Context, e *engine.Engine, login engine.Login, client Client) (_ *Session, err error) {
	s := &Session{client: client, statements: map[string]*prepared{}, portals: map[string]*portal{}}
	if s.Backend, err = e.Connect(ctx, login, servant{client, s}); err != nil {
		return nil, err
	}
	return s, nil
}

// Close rolls back the transaction and frees everything.
func (s *Session) Close() {
	s.Terminate(engine.ErrDisconnected)
	s.closePortals(everyPortal)
	s.rollback()
	s.Backend.Close()
}

// Query runs the statements of a simple query, as one transaction unless they say otherwise.
func (s *Session) Query(text string) error {
	s.CloseStatement("")
	s.ClosePortal("")
	text, err := fromClient(s.Settings().Values(), text)
	if err != nil {
		return err
	}
	statements, err := s.split(text)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		s.client.Complete("")
		return s.Sync()
	}
	for i, parsed := range statements {
		s.begin().batch = len(statements) > 1
		p, err := s.open("", text, engine.Request{Prepared: &engine.Prepared{Statement: parsed}})
		if err != nil {
			return err
		}
		if p.columns != nil {
			s.client.Describe(p.columns)
		}
		if err := s.execute(p, 0, i == len(statements)-1); err != nil {
			return err
		}
		s.ClosePortal("")
	}
	return nil
}

func (s *Session) split(text string) (statements []parse.Statement, err error) {
	s.source = text
	if len(text) <= parse.LongText {
		statements, err = s.recent.split(text)
	} else {
		err = s.Interruptibly(func(ctx context.Context) (err error) {
			statements, err = parse.SplitUntil(ctx, text)
			return err
		})
	}
	if err != nil {
		err = withoutSecret(text, sqlerr.From(err))
		s.LogFailure(text, err)
	}
	return statements, err
}

// withoutSecret keeps the grammar from quoting a password. The error loses its place too, or psql would print the line.
func withoutSecret(text string, failure *sqlerr.Error) error {
	if querylog.SecretAt(text) < 0 {
		return failure
	}
	complaint, _, _ := strings.Cut(failure.Message, " at or near ")
	return sqlerr.New(failure.Code, "%s", complaint).WithDetail("The statement holds a password, so it is not quoted.")
}

// Rest lets go of the last statement's text, which may be long. No error may be left to report.
func (s *Session) Rest() { s.source = "" }

// Fail aborts the transaction. It returns the error for the client, and which character
// of the statement that points at, counting from 1.
func (s *Session) Fail(err error) (failure *sqlerr.Error, position int) {
	failure = sqlerr.From(err)
	s.abort()
	if offset := failure.Offset - 1; offset >= 0 && offset <= len(s.source) {
		position = utf8.RuneCountInString(s.source[:offset]) + 1
	}
	return failure, position
}
