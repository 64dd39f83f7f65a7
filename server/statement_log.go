package server

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/shoaldb/shoal/server/history"
	"github.com/shoaldb/shoal/server/querylog"
)

// statementEnded counts a statement, and logs it if an operator would want to know. Its text and its
// error's message may hold anyone's data, so they stay in system.query_log, under the id that is logged.
func (n *Node) statementEnded(r *querylog.Record) {
	n.metrics.Observe(r)
	level, message := slog.LevelDebug, "statement ended"
	switch code := string(r.ErrorCode); {
	case strings.HasPrefix(code, "53"), strings.HasPrefix(code, "58"):
		level, message = slog.LevelWarn, "statement failed for want of a resource or a node"
	case n.config.SlowStatement > 0 && r.Duration >= n.config.SlowStatement:
		level, message = slog.LevelInfo, "statement was slow"
	}
	n.config.Logger.LogAttrs(context.Background(), level, message,
		slog.String("query_id", r.ID), slog.String("user", r.User), slog.String("state", string(r.State)),
		slog.String("error_code", string(r.ErrorCode)), slog.Int64("duration_ms", r.Duration.Milliseconds()),
		slog.Int64("queued_ms", r.Queued.Milliseconds()), slog.Int64("rows", r.Rows), slog.Int("attempts", r.Attempts),
		slog.Int64("peak_memory_bytes", r.PeakMemory), slog.Int64("spill_bytes", r.Spilled))
}

// startHistory leaves the deleting to the node that also cleans up: the first of those alive.
func (n *Node) startHistory() *history.History {
	transactions := n.engine.Transactions
	return history.Start(history.Config{
		Store: n.exec.Store, Run: n.engine.Log.Run(), Logger: n.config.Logger,
		Retention: func() time.Duration { return transactions.KnownSystemSettings().Values().QueryHistoryRetention },
		Sweeps: func(ctx context.Context) bool {
			if n.members.Live()[0].ID != n.ID() {
				return false
			}
			_, err := transactions.SystemSettings(ctx)
			return err == nil
		},
	})
}
