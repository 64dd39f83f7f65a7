package engine

import (
	"context"
	"io"

	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Client is the session for which a backend works. Its methods are called by one goroutine at a time, except Gone.
type Client interface {
	Stream
	// Prepared returns a prepared statement, and Cursor a cursor's columns or nil.
	Prepared(name string) (*Prepared, error)
	Cursor(name string) []statement.Column
	// Named lists both.
	Named() pgcatalog.Named
	// Act takes a step that concerns the session itself.
	Act(x *Execution, action statement.Action, emit Sink) (Acted, error)
}

// Stream is the part of a Client that a connection provides.
type Stream interface {
	Notice(severity string, notice *sqlerr.Error)
	// CopyIn asks for the data of a COPY. The reader may be used by another goroutine;
	// it fails once ctx ends, and Close waits for a Read to return.
	CopyIn(ctx context.Context, columns int, binary bool) (io.ReadCloser, error)
	// CopyOut starts sending the data of a COPY, one row to each Write. Close marks it complete.
	CopyOut(columns int, binary bool) (io.WriteCloser, error)
	// Gone reports, without waiting, whether the client has hung up.
	Gone() bool
}

// Acted is what an action has to say for the command tag.
type Acted struct {
	Rows int64
	// Tag, unless empty, replaces the statement's.
	Tag string
}

// Sink is given batches, each borrowed until it returns.
type Sink = func(*vector.Batch) error

// Discard is the Sink of rows that nobody wants.
func Discard(*vector.Batch) error { return nil }

// NoClient is the Client of work that has none. It drops notices, and refuses what only a session can do.
type NoClient struct{}

var errNoClient = sqlerr.Unsupported("this statement outside a client's session")

func (NoClient) Notice(string, *sqlerr.Error)                             {}
func (NoClient) CopyIn(context.Context, int, bool) (io.ReadCloser, error) { return nil, errNoClient }
func (NoClient) CopyOut(int, bool) (io.WriteCloser, error)                { return nil, errNoClient }
func (NoClient) Gone() bool                                               { return false }
func (NoClient) Prepared(string) (*Prepared, error)                       { return nil, errNoClient }
func (NoClient) Cursor(string) []statement.Column                         { return nil }
func (NoClient) Named() pgcatalog.Named                                   { return pgcatalog.Named{} }

func (NoClient) Act(*Execution, statement.Action, Sink) (Acted, error) { return Acted{}, errNoClient }
