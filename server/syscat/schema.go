// Package syscat is the schema named system: tables that describe the cluster.
//
// A table is computed when it is read. One whose rows are spread over the nodes asks
// each live node for its rows; a node that does not answer is left out, so that the
// tables stay readable when they are needed most.
package syscat

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/server/admission"
	"github.com/shoaldb/shoal/server/history"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/txn"
)

// Name is the schema's name.
const Name = "system"

// Schema is the system schema of one node. It is safe for concurrent use once its fields are set.
type Schema struct {
	Members      *member.Cluster
	Transport    *transport.Transport
	Node         *exec.Node
	Transactions *txn.Manager
	Cache        *cache.Cache
	Gate         *admission.Gate
	Log          *querylog.Log
	History      *history.History
	// OwnSessions lists the connections to this node.
	OwnSessions func() []pgcatalog.Session
	// SubscriptionStatuses has one for each subscription.
	SubscriptionStatuses func(context.Context) map[catalog.ID]catalog.SubscriptionStatus
}

// Scope is the statement that reads a table.
type Scope struct {
	Context  context.Context
	Settings *settings.State
	// Actor is shown only the statements that it monitors, and the tables that it may read.
	Actor access.Actor
	// Txn is frozen, so that any worker may read it.
	Txn *txn.Txn
}

// table makes the relation that one statement reads.
type table func(s *Schema, scope Scope) *catalog.Virtual

var tables = map[string]table{
	"settings":        settingsTable,
	"nodes":           nodesTable,
	"sessions":        sessionsTable,
	"blocks":          blocksTable,
	"workload_groups": workloadGroupsTable,
	"commits":         commitsTable,
	"subscriptions":   subscriptionsTable,

	"query_log":             statementRows.ofLogs(querylog.Selection{}),
	"query_progress":        progressRows.ofLogs(querylog.Selection{UnderWay: true}),
	"query_plan":            planRows.ofLogs(querylog.Selection{}),
	"query_profile":         profileRows.ofLogs(querylog.Selection{}),
	"query_history":         statementRows.ofHistory,
	"query_history_plan":    planRows.ofHistory,
	"query_history_profile": profileRows.ofHistory,
}

// Relation returns a table, or nil if there is none by that name.
func (s *Schema) Relation(name string, scope Scope) catalog.Relation {
	build := tables[name]
	if build == nil {
		return nil
	}
	relation := build(s, scope)
	relation.Name = catalog.Name{Schema: Name, Name: name}
	return relation
}

// column is a column of a table whose rows are R.
type column[R any] struct {
	name  string
	typ   types.Type
	value func(R) types.Value
}

// virtual returns the relation of the rows that list passes to add.
func virtual[R any](columns []column[R], list func(add func(R)) error) *catalog.Virtual {
	relation := relationOf(columns)
	relation.Fill = func(rows *vector.Table, _ catalog.Preselect) error {
		return list(func(row R) { appendRow(rows, columns, row) })
	}
	return relation
}

func appendRow[R any](rows *vector.Table, columns []column[R], row R) {
	for i, c := range columns {
		rows.Columns[i].AppendValue(c.value(row))
	}
	rows.Len++
}

// relationOf returns one that has no rows yet.
func relationOf[R any](columns []column[R]) *catalog.Virtual {
	relation := &catalog.Virtual{}
	for i, c := range columns {
		relation.Columns = append(relation.Columns, catalog.Column{ID: catalog.ColumnID(i + 1), Name: c.name, Type: c.typ})
	}
	return relation
}

func text[R any, T ~string](name string, get func(R) T) column[R] {
	return column[R]{name, types.Text, func(row R) types.Value { return types.Value{Bytes: string(get(row))} }}
}

func integer[R any](name string, get func(R) int) column[R] {
	return column[R]{name, types.Int4, func(row R) types.Value { return types.Value{Int: int64(get(row))} }}
}

func bigint[R any](name string, get func(R) int64) column[R] {
	return column[R]{name, types.Int8, func(row R) types.Value { return types.Value{Int: get(row)} }}
}

func boolean[R any](name string, get func(R) bool) column[R] {
	return column[R]{name, types.Bool, func(r R) types.Value {
		if get(r) {
			return types.Value{Int: 1}
		}
		return types.Value{}
	}}
}

func instant[R any](name string, get func(R) time.Time) column[R] {
	return column[R]{name, types.TimestampTZ, func(row R) types.Value { return types.Value{Int: get(row).UnixMicro()} }}
}

func milliseconds[R any](name string, get func(R) time.Duration) column[R] {
	return column[R]{name, types.Float8, func(row R) types.Value { return types.Value{Float: float64(get(row).Microseconds()) / 1000} }}
}

// when makes the column null in the rows for which known is false.
func (c column[R]) when(known func(R) bool) column[R] {
	value := c.value
	c.value = func(row R) types.Value {
		if !known(row) {
			return types.Null
		}
		return value(row)
	}
	return c
}
