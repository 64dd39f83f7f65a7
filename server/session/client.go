package session

import (
	"context"
	"io"
	"net/netip"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Client is the other end of a session. Its methods are called by one goroutine at
// a time, except Gone. Those that return no error only queue a message.
type Client interface {
	// Describe announces the columns of the rows that follow.
	Describe(columns []Column)
	// RowWriter returns a function that sends rows, and blocks while the client is not reading.
	RowWriter(env *function.Env, columns []Column) func(*vector.Batch) error
	// Complete ends a statement with its tag, which is empty if the statement was.
	Complete(tag string)
	// Suspend ends an Execute that reached its row limit.
	Suspend()
	Notice(severity string, notice *sqlerr.Error)

	// CopyIn asks for the data of a COPY. The reader may be used by another goroutine;
	// it fails once ctx ends, and Close waits for a Read to return.
	CopyIn(ctx context.Context, columns int, binary bool) (io.ReadCloser, error)
	// CopyOut starts sending the data of a COPY, one row to each Write. Close marks it complete.
	CopyOut(columns int, binary bool) io.WriteCloser

	// Gone reports, without waiting, whether the client has hung up.
	Gone() bool
}

// Column is a column of a result. A statement that returns no rows has nil columns.
type Column struct {
	Name   string
	Type   types.Type
	Binary bool
	Origin bind.Origin
}

// Login is who connects, and with what settings.
type Login struct {
	// Role is the one that User has been found to be.
	Role     catalog.ID
	User     string
	Database string
	// Client is where the connection comes from.
	Client netip.AddrPort
	// Options are applied in order.
	Options []Option
}

// Option is a setting's value at start-up.
type Option struct{ Name, Value string }

// Key is what a client needs to cancel a session's statement from another connection.
type Key struct{ PID, Secret uint32 }

// Status is whether a session is in a transaction block, as the protocol spells it.
type Status byte

// The statuses.
const (
	Idle    Status = 'I'
	InBlock Status = 'T'
	Failed  Status = 'E'
)
