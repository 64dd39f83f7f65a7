package syscat

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
)

type sessionRow = pgcatalog.Session

func inTransaction(r sessionRow) bool { return !r.TransactionStart.IsZero() }
func hasQueried(r sessionRow) bool    { return r.QueryID != "" }

var sessionColumns = []column[sessionRow]{
	integer("pid", func(r sessionRow) int { return r.PID }),
	text("node", func(r sessionRow) string { return r.Node }),
	text("user_name", func(r sessionRow) string { return r.User }),
	text("database_name", func(r sessionRow) string { return r.Database }),
	text("application_name", func(r sessionRow) string { return r.Application }),
	text("client_address", func(r sessionRow) string { return r.Client.String() }),
	text("state", func(r sessionRow) string { return r.State }),
	instant("connected_at", func(r sessionRow) time.Time { return r.Connected }),
	instant("transaction_started_at", func(r sessionRow) time.Time { return r.TransactionStart }).when(inTransaction),
	text("query_id", func(r sessionRow) string { return r.QueryID }).when(hasQueried),
	text("query", func(r sessionRow) string { return r.Query }),
	instant("query_started_at", func(r sessionRow) time.Time { return r.QueryStart }).when(hasQueried),
}

// Sessions lists the connections to every node.
func (s *Schema) Sessions(ctx context.Context) (all []pgcatalog.Session) {
	for _, response := range gather(ctx, s, listSessions, transport.None{}) {
		for _, session := range response.Reply {
			session.Node = response.Node.Name
			all = append(all, session)
		}
	}
	return all
}

func sessionsTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(sessionColumns, func(add func(sessionRow)) error {
		for _, session := range s.Sessions(scope.Context) {
			if scope.Actor.Monitors(session.Role) {
				add(session)
			}
		}
		return scope.Context.Err()
	})
}
