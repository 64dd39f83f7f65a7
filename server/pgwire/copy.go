package pgwire

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func copyFormats(columns int, binary bool) (overall byte, each []uint16) {
	if binary {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// CopyIn implements session.Client.
func (c *conn) CopyIn(ctx context.Context, columns int, binary bool) (io.ReadCloser, error) {
	overall, each := copyFormats(columns, binary)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	if err := c.flush(); err != nil {
		return nil, err
	}
	r := &copyReader{conn: c, interrupted: make(chan struct{})}
	r.ctx, r.stop = context.WithCancel(ctx)
	context.AfterFunc(r.ctx, func() {
		_ = c.socket.SetReadDeadline(time.Now())
		close(r.interrupted)
	})
	return r, nil
}

// copyReader joins the bodies of CopyData messages into one stream.
type copyReader struct {
	conn        *conn
	ctx         context.Context
	stop        context.CancelFunc
	interrupted chan struct{}

	mu     sync.Mutex // held while the socket is read
	err    error
	closed bool
}

func (r *copyReader) Read(p []byte) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.err == nil && r.conn.in.unread == 0 {
		r.err = r.advance()
	}
	if r.err == nil {
		n, err = r.conn.in.Read(p)
		r.err = r.explain(err)
	}
	return n, r.err
}

// advance moves to the next message, and returns io.EOF if that is CopyDone.
func (r *copyReader) advance() error {
	kind, err := r.conn.in.header()
	if err != nil {
		return r.explain(err)
	}
	switch kind {
	case 'd':
		return nil
	case 'c':
		return io.EOF
	case 'H', 'S': // a driver sends these after Execute, before it knows of the COPY
		_, err := r.conn.in.body(0)
		return err
	case 'f':
		var reason pgproto3.CopyFail
		if err := r.conn.in.decode(&reason, maxOtherMessage); err != nil {
			return r.explain(err)
		}
		return sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", reason.Message)
	default:
		failure := violation("unexpected message type 0x%02X during COPY from stdin", kind)
		r.conn.session.Terminate(failure)
		return failure
	}
}

// explain describes a failed read. Above all, a lost connection must not pass for the end of the data.
func (r *copyReader) explain(err error) error {
	var known *sqlerr.Error
	switch {
	case err == nil, errors.As(err, &known):
		return err
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	default:
		return sqlerr.New(sqlerr.ConnectionFailure, "unexpected EOF on client connection with an open transaction")
	}
}

// Close gives the socket back to the connection's goroutine. It may be called twice.
func (r *copyReader) Close() error {
	r.stop()
	<-r.interrupted
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil
	}
	r.closed, r.err = true, context.Canceled
	return r.conn.socket.SetReadDeadline(time.Time{})
}

// CopyOut implements session.Client.
func (out *output) CopyOut(columns int, binary bool) (io.WriteCloser, error) {
	overall, each := copyFormats(columns, binary)
	out.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyWriter{out: out}, nil
}

type copyWriter struct {
	out     *output
	message pgproto3.CopyData
}

func (w *copyWriter) Write(row []byte) (int, error) {
	w.message.Data = row
	w.out.send(&w.message)
	return len(row), w.out.flushIfFull()
}

func (w *copyWriter) Close() error {
	w.out.send(&pgproto3.CopyDone{})
	return w.out.err
}
