package txn

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Retention returns history_retention, as far as this node has read the log.
func (m *Manager) Retention() time.Duration { return m.KnownSystemSettings().Values().HistoryRetention }

func errTooOld(horizon uint64) *sqlerr.Error {
	return sqlerr.New(sqlerr.SnapshotTooOld, "snapshot too old").WithDetail("History starts at commit %d.", max(horizon, 1))
}

// Explain returns a statement's error, unless that is a missing file which clean-up was free to delete: then it returns 72000.
func (m *Manager) Explain(ctx context.Context, generation uint64, err error) error {
	if !sqlerr.Is(err, sqlerr.DataCorrupted) {
		return err
	}
	if s, unread := m.Latest(ctx); unread == nil && generation < s.Inherited+s.Horizon {
		return errTooOld(s.Horizon)
	}
	return err
}
