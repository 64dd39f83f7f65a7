package syscat

import (
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/sql/catalog"
)

// Session describes a connection, and the statement that it is running or ran last.
type Session struct {
	PID                                 int
	User, Database, Application, Client string
	State                               string
	QueryID, Query                      string
	// TransactionStart is zero between transactions.
	Connected, TransactionStart, QueryStart time.Time
}

type sessionRow struct {
	node string
	Session
}

func (r sessionRow) inTransaction() bool { return !r.TransactionStart.IsZero() }
func (r sessionRow) hasQueried() bool    { return r.QueryID != "" }

var sessionColumns = []column[sessionRow]{
	integer("pid", func(r sessionRow) int { return r.PID }),
	text("node", func(r sessionRow) string { return r.node }),
	text("user_name", func(r sessionRow) string { return r.User }),
	text("database_name", func(r sessionRow) string { return r.Database }),
	text("application_name", func(r sessionRow) string { return r.Application }),
	text("client_address", func(r sessionRow) string { return r.Client }),
	text("state", func(r sessionRow) string { return r.State }),
	instant("connected_at", func(r sessionRow) time.Time { return r.Connected }),
	instant("transaction_started_at", func(r sessionRow) time.Time { return r.TransactionStart }).when(sessionRow.inTransaction),
	text("query_id", func(r sessionRow) string { return r.QueryID }).when(sessionRow.hasQueried),
	text("query", func(r sessionRow) string { return r.Query }),
	instant("query_started_at", func(r sessionRow) time.Time { return r.QueryStart }).when(sessionRow.hasQueried),
}

func sessionsTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(sessionColumns, func(add func(sessionRow)) error {
		return s.askAll(scope.Context, askSessions, func(node member.Member, answer *report) {
			for _, session := range answer.Sessions {
				add(sessionRow{node.Name, session})
			}
		})
	})
}
