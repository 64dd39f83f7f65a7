package engine

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// The reasons for which work is stopped from outside.
var (
	errCanceled         = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")
	errStatementTimeout = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")
	// ErrDisconnected ends a backend whose client has gone.
	ErrDisconnected = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")
)

// hangUpInterval is how often a working backend looks whether its client is still there.
const hangUpInterval = 50 * time.Millisecond

// Watch does some of a statement's work, which a cancel request, statement_timeout
// or the client's hanging up will stop. A panic becomes the error.
func (x *Execution) Watch(work func() error) (err error) {
	defer x.running.Store(x.running.Swap(x))
	if timeout := x.workloadGroup().Timeout(x.values().StatementTimeout); timeout > 0 {
		defer time.AfterFunc(timeout, func() { x.cancel(errStatementTimeout) }).Stop()
	}
	x.watchClient()

	defer func() {
		if cause := context.Cause(x.ctx); cause != nil && sqlerr.Is(err, sqlerr.QueryCanceled) {
			err = cause
		}
	}()
	defer sqlerr.Recover(&err)
	return work()
}

// watchClient looks at the client for as long as something runs. Statements that follow
// closely share its timer, since setting one wakes another thread.
func (b *Backend) watchClient() {
	if b.watchingClient.Swap(true) {
		return
	}
	time.AfterFunc(hangUpInterval, func() {
		b.watchingClient.Store(false)
		switch {
		case b.running.Load() == nil:
		case b.client.Gone():
			b.terminate(ErrDisconnected)
		default:
			b.watchClient()
		}
	})
}
