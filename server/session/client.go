package session

import (
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Client is the other end of a session. Its methods are called by one goroutine at
// a time, except Gone. Those that return no error only queue a message.
type Client interface {
	engine.Stream
	// Describe announces the columns of the rows that follow.
	Describe(columns []Column)
	// RowWriter returns a function that sends rows, and blocks while the client is not reading.
	RowWriter(env *function.Env, columns []Column) func(*vector.Batch) error
	// Complete ends a statement with its tag, which is empty if the statement was.
	Complete(tag string)
	// Suspend ends an Execute that reached its row limit.
	Suspend()
}

// Column is a column of a result. A statement that returns no rows has nil columns.
type Column struct {
	statement.Column
	Binary bool
}

func columnsOf(described []statement.Column, binary bool) []Column {
	if described == nil {
		return nil
	}
	columns := make([]Column, len(described))
	for i, column := range described {
		columns[i] = Column{column, binary}
	}
	return columns
}

// Status is whether a session is in a transaction block, as the protocol spells it.
type Status byte

// The statuses.
const (
	Idle    Status = 'I'
	InBlock Status = 'T'
	Failed  Status = 'E'
)
