package syscat

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

type logRow = *querylog.Record

func failed(r logRow) bool { return r.ErrorCode != "" }

func measured(r logRow) bool { return !r.Concealed }

var logColumns = []column[logRow]{
	text("query_id", func(r logRow) string { return r.ID }),
	text("node", func(r logRow) string { return r.Node }),
	text("user_name", func(r logRow) string { return r.User }),
	text("application_name", func(r logRow) string { return r.Application }),
	text("query", func(r logRow) string { return r.Text }),
	text("state", func(r logRow) querylog.State { return r.State }),
	instant("started_at", func(r logRow) time.Time { return r.Started }),
	milliseconds("queued_ms", func(r logRow) time.Duration { return r.Queued }),
	milliseconds("duration_ms", func(r logRow) time.Duration { return r.Duration }),
	bigint("row_count", func(r logRow) int64 { return r.Rows }),
	bigint("peak_memory_bytes", func(r logRow) int64 { return r.PeakMemory }).when(measured),
	bigint("spill_bytes", func(r logRow) int64 { return r.Spilled }).when(measured),
	integer("attempts", func(r logRow) int { return max(r.Attempts, 1) }),
	text("error_code", func(r logRow) sqlerr.Code { return r.ErrorCode }).when(failed),
	text("error_message", func(r logRow) string { return r.ErrorMessage }).when(failed),
}

func (s *Schema) eachStatement(scope Scope, filter statementFilter, visit func(logRow)) error {
	for _, response := range gather(scope.Context, s, listStatements, filter) {
		for i := range response.Reply {
			statement := &response.Reply[i]
			statement.Concealed = statement.Concealed && !scope.Actor.IsSuperuser()
			if statement.Concealed {
				statement.Usage = querylog.Usage{Attempts: statement.Attempts, Concealed: true}
			}
			if scope.Actor.Oversees(statement.Role) {
				visit(statement)
			}
		}
	}
	return scope.Context.Err()
}

// Statements returns, without their profiles, those of every node that a user may see.
func (s *Schema) Statements(ctx context.Context, user access.Actor) (all []querylog.Record) {
	_ = s.eachStatement(Scope{Context: ctx, Actor: user}, statementFilter{Text: true}, func(r logRow) { all = append(all, *r) }) // only ctx fails it
	return all
}

// Statement returns one with its profile, or nil if there is none that the user may see.
func (s *Schema) Statement(ctx context.Context, user access.Actor, id string) (found *querylog.Record) {
	_ = s.eachStatement(Scope{Context: ctx, Actor: user}, statementFilter{ID: &id, Text: true, Profile: true}, func(r logRow) { found = r }) // only ctx fails it
	return found
}

func queryLogTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(logColumns, func(add func(logRow)) error { return s.eachStatement(scope, statementFilter{Text: true}, add) })
}

type profileRow struct {
	query string
	*explain.Measurement
	metric string
}

var profileColumns = []column[profileRow]{
	text("query_id", func(r profileRow) string { return r.query }),
	text("node", func(r profileRow) string { return r.Node }),
	integer("fragment", func(r profileRow) int { return int(r.Fragment) }),
	integer("operator_id", func(r profileRow) int { return r.OperatorID }),
	text("operator", func(r profileRow) string { return r.Operator }),
	text("detail", func(r profileRow) string { return r.Detail }),
	text("metric", func(r profileRow) string { return r.metric }),
	bigint("value", func(r profileRow) int64 { return r.Metrics[r.metric] }),
}

func queryProfileTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(profileColumns, func(add func(profileRow)) error {
		return s.eachStatement(scope, statementFilter{Profile: true}, func(statement logRow) {
			for _, operator := range statement.Profile {
				for _, metric := range slices.Sorted(maps.Keys(operator.Metrics)) {
					add(profileRow{statement.ID, &operator, metric})
				}
			}
		})
	})
}
