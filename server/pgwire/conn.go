package pgwire

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/session"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// conn is one client's connection. It implements session.Client.
type conn struct {
	output
	in     input
	server *Server
	socket net.Conn // beneath any TLS
	// secure is nil without TLS, and certificate is the one that its handshake has shown.
	secure      *tls.Conn
	certificate *x509.Certificate
	// reported is the value of each setting that the client was last told.
	reported   map[string]string
	reportedOf *settings.State
	// idle is set from ReadyForQuery until the next message.
	idle bool
	// resting is set while the connection waits for a new transaction.
	resting atomic.Bool
	// skipping is set from an error in the extended protocol until Sync.
	skipping bool
}

// errGoodbye ends a connection that has nothing more to be told.
var errGoodbye = errors.New("the client has finished")

func newConn(server *Server, socket net.Conn) *conn {
	return &conn{output: output{writer: socket}, in: newInput(socket), server: server, socket: socket, reported: map[string]string{}}
}

func (c *conn) serve() {
	defer c.hangUp()
	var fatal *sqlerr.Error
	if !errors.As(c.run(), &fatal) {
		return
	}
	if fatal.Stack != "" {
		c.server.Logger.Error("connection failed", "error", fatal, "stack", fatal.Stack)
	}
	c.sayFatal(fatal)
}

func (c *conn) sayFatal(fatal *sqlerr.Error) {
	c.interrupt()
	c.send(c.errorResponse("FATAL", fatal))
	_ = c.flush() // there is nobody left to tell
}

// interrupt wakes a read at once, and gives writes a moment to say why.
func (c *conn) interrupt() {
	_ = c.socket.SetReadDeadline(time.Now())
	_ = c.socket.SetWriteDeadline(time.Now().Add(time.Second))
}

// run returns why the connection must end.
func (c *conn) run() (err error) {
	defer sqlerr.Recover(&err)
	if c.session, err = c.start(); err != nil {
		return err
	}
	defer c.session.Close()
	c.in.holding = &c.session.Holding
	alive := c.session.Context()
	defer context.AfterFunc(alive, c.interrupt)()
	defer context.AfterFunc(c.server.closing, c.shutDown)()
	defer context.AfterFunc(c.server.draining, c.shutDownIfResting)()
	for err = c.greet(); err == nil && alive.Err() == nil; {
		err = c.step()
	}
	if cause := context.Cause(alive); cause != nil {
		return cause
	}
	return err
}

func (c *conn) shutDown() { c.session.Terminate(engine.ErrTerminated) }

func (c *conn) shutDownIfResting() {
	if c.resting.Load() && c.server.draining.Err() != nil {
		c.shutDown()
	}
}

// step handles one message. Only an error that ends the connection is returned.
func (c *conn) step() error {
	kind, err := c.await()
	if err != nil {
		return err
	}
	switch {
	case kind == 'X':
		return errGoodbye
	case kind == 'S':
		c.skipping = false
		return c.finish(c.session.Sync())
	case c.skipping, kind == 'd', kind == 'c', kind == 'f':
		return nil // COPY messages are left over from one that failed
	case kind == 'H':
		return c.flush()
	case kind == 'Q':
		var query pgproto3.Query
		if err := c.in.decode(&query, maxStatementMessage); sqlerr.Is(err, sqlerr.OutOfMemory) {
			return c.finish(err)
		} else if err != nil {
			return err
		}
		return c.finish(c.session.Query(query.String))
	case kind == 'F':
		return c.finish(sqlerr.Unsupported("the fast-path function call"))
	default:
		return c.stepExtended(kind)
	}
}

// await reads the next header. The wait is the time at which an idle connection may be ended.
func (c *conn) await() (byte, error) {
	if c.idle {
		c.idle = false
		defer c.session.WatchIdle()()
		c.resting.Store(c.session.Status() == session.Idle)
		defer c.resting.Store(false)
		c.shutDownIfResting()
	}
	return c.in.header()
}

// finish reports the outcome of a Query or a Sync, and that the next may follow.
func (c *conn) finish(failure error) error {
	if failure != nil {
		if err := c.fail(failure); err != nil {
			return err
		}
	}
	c.session.Rest()
	c.reportSettings()
	return c.ready()
}

func (c *conn) ready() error {
	c.idle = true
	c.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.session.Status())})
	return c.flush()
}

// fail aborts the transaction and tells the client why.
func (c *conn) fail(err error) error {
	failure, position := c.session.Fail(err)
	if cause := context.Cause(c.session.Context()); cause != nil {
		return cause
	}
	response := c.errorResponse("ERROR", failure)
	response.Position = int32(position)
	c.send(response)
	return c.flush()
}

func (c *conn) reportSettings() {
	state := c.session.Settings()
	if state == c.reportedOf {
		return
	}
	c.reportedOf = state
	for _, setting := range settings.All() {
		if setting.Flags&settings.Reported == 0 {
			continue
		}
		value, _ := state.Show(setting.Name) // it is declared, so it has one
		if old, told := c.reported[setting.Name]; !told || old != value {
			c.reported[setting.Name] = value
			c.send(&pgproto3.ParameterStatus{Name: setting.Name, Value: c.encoded(value)})
		}
	}
}

// Gone implements session.Client.
func (c *conn) Gone() bool { return hungUp(c.socket) }
