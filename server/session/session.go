package session

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

// Session is one connection's state.
type Session struct {
	engine    *Engine
	client    Client
	login     Login
	database  catalog.ID
	key       Key
	ctx       context.Context
	terminate context.CancelCauseFunc

	// settings is replaced, never modified, because workers read it through current_setting.
	settings   atomic.Pointer[settings.State]
	settingsMu sync.Mutex

	tx         *transaction // nil between transactions
	temporary  *txn.Temp
	onCommit   map[catalog.ID]bind.OnCommit
	statements map[string]*prepared
	recent     recentTexts
	portals    map[string]*portal
	// opened counts the portals so far.
	opened int64
	// running is what a cancel request stops.
	running        atomic.Pointer[portal]
	watchingClient atomic.Bool
	lastQueryID    string
	// source is the text that the offset of an error refers to.
	source   string
	activity activity
	drawn    drawn
}

// Connect opens a session for a user who has been authenticated.
func (e *Engine) Connect(ctx context.Context, login Login, client Client) (*Session, error) {
	probe, err := e.Transactions.Begin(ctx, txn.Options{Database: login.Database, User: login.User})
	if err != nil {
		return nil, sqlerr.From(err)
	}
	probe.Rollback()

	s := &Session{
		engine: e, client: client, login: login, database: probe.DatabaseID(),
		statements: map[string]*prepared{}, portals: map[string]*portal{},
		temporary: e.Transactions.NewTemp(), onCommit: map[catalog.ID]bind.OnCommit{},
	}
	role, err := s.logIn(probe)
	if err != nil {
		return nil, err
	}
	s.activity.connected = time.Now()
	s.ctx, s.terminate = context.WithCancelCause(context.Background())
	if err := e.admit(s); err != nil {
		s.terminate(err)
		return nil, err
	}
	if err := e.checkConnectionLimit(ctx, role); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Key identifies the session in a cancel request.
func (s *Session) Key() Key { return s.key }

// Context ends when the session must. Its cause is what to tell the client.
func (s *Session) Context() context.Context { return s.ctx }

// Terminate stops the session's work, and has its connection closed.
func (s *Session) Terminate(cause error) { s.terminate(cause) }

// Close rolls back the transaction and frees everything.
func (s *Session) Close() {
	defer s.engine.dismiss(s)
	s.terminate(errDisconnected)
	s.closePortals(everyPortal)
	s.rollback()
	s.temporary.Clear()
}

// Query runs the statements of a simple query, as one transaction unless they say otherwise.
func (s *Session) Query(text string) error {
	delete(s.statements, "")
	s.ClosePortal("")
	statements, err := s.split(text)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		s.client.Complete("")
		return s.Sync()
	}
	for i, statement := range statements {
		s.begin().batch = len(statements) > 1
		p := s.newPortal(&prepared{source: text, statement: statement})
		if err := s.open("", p, func() error { return s.bind(p) }); err != nil {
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

func (s *Session) split(text string) ([]parse.Statement, error) {
	s.source = text
	statements, err := s.recent.split(text)
	if err != nil {
		err = withoutSecret(text, sqlerr.From(err))
		s.finishEntry(s.beginEntry(text), err)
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

// Fail aborts the transaction. It returns the error for the client, and which character
// of the statement that points at, counting from 1.
func (s *Session) Fail(err error) (failure *sqlerr.Error, position int) {
	failure = sqlerr.From(err)
	if failure.Code == sqlerr.InternalError || failure.Code == sqlerr.DataCorrupted {
		s.engine.Logger.Error("statement failed", "query_id", s.lastQueryID, "error", failure, "stack", failure.Stack)
	}
	s.abort()
	if offset := failure.Offset - 1; offset >= 0 && offset <= len(s.source) {
		position = utf8.RuneCountInString(s.source[:offset]) + 1
	}
	return failure, position
}
