// Package pgwire speaks version 3.0 of PostgreSQL's protocol.
//
// Each connection has one goroutine, which reads a message, calls its session and
// buffers the replies. The package knows messages and their order; what a statement
// or a portal means is the session's business. Rows go straight from vectors into the
// socket's buffer, so a client that does not read holds its query back.
package pgwire

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/server/auth"
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Config is what a Server needs.
type Config struct {
	Engine *engine.Engine
	Logins *auth.Logins
	// TLS, unless nil, is offered to clients. It must have GetCertificate.
	TLS *tls.Config
	// RequireTLS refuses a client that is not on loopback and does not ask for TLS.
	RequireTLS bool
	// LoginTimeout closes a connection that has not logged in by then.
	LoginTimeout time.Duration
	Logger       *slog.Logger
}

// Server accepts connections from one listener.
type Server struct {
	Config
	listener net.Listener
	running  sync.WaitGroup
	open     atomic.Int64

	// draining ends when no new transaction may start, and closing when none may go on.
	draining, closing context.Context
	drain, close      context.CancelFunc
}

// Serve starts accepting connections. The Server owns the listener, which is for TCP.
func Serve(listener net.Listener, config Config) *Server {
	s := &Server{Config: config, listener: listener}
	s.closing, s.close = context.WithCancel(context.Background())
	s.draining, s.drain = context.WithCancel(s.closing)
	s.running.Go(s.accept)
	return s
}

func (s *Server) accept() {
	for {
		socket, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			// Usually the process is out of file descriptors, until some connection ends.
			s.Logger.Warn("cannot accept a connection", "error", err)
			time.Sleep(100 * time.Millisecond)
		case s.open.Load() >= int64(s.Engine.MaxSessions)+maxLoggingIn:
			newConn(s, socket).turnAway()
		default:
			s.open.Add(1)
			s.running.Go(func() {
				defer s.open.Add(-1)
				newConn(s, socket).serve()
			})
		}
	}
}

// maxLoggingIn is how many sockets may be open beyond the most sessions, to log in or to cancel.
const maxLoggingIn = 500

// turnAway refuses a connection unread, so that those which never log in cannot use up the process's files.
func (c *conn) turnAway() {
	defer c.socket.Close()
	c.sayFatal(sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already"))
}

// Shutdown refuses new connections and ends each open one as soon as it is between
// transactions, or when ctx ends. It returns when all are closed.
func (s *Server) Shutdown(ctx context.Context) {
	_ = s.listener.Close() // it fails only if already closed
	s.drain()
	defer s.close()
	defer context.AfterFunc(ctx, s.close)()
	s.running.Wait()
}
