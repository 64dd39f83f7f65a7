package txn

import (
	"context"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// lineage is what a snapshot knows of those before it.
type lineage struct {
	// horizon is the first snapshot that may be read, or 0 for all. A transaction that began before it cannot commit.
	horizon uint64
	// arrivals has the segments that records after the horizon brought, whether or not they are still in a table.
	arrivals *list[arrival]
	// changed is the last record that did more than move the horizon, or a later one.
	changed uint64
	// inherited counts the commits of the stores that this one is a backup of.
	inherited uint64
}

type arrival struct {
	Record uint64 `json:"record"`
	Path   string `json:"path"`
}

// generation is the snapshot's number, counted on from where its store was backed up, since the files keep their names.
func (s *snapshot) generation() uint64 { return s.inherited + s.number }

func (s *snapshot) noteArrival(path string) {
	if path != "" {
		s.arrivals = s.arrivals.with(arrival{s.number, path})
	}
}

func (s *snapshot) moveHorizon(to uint64) {
	s.horizon = max(s.horizon, to)
	s.arrivals = listOf(slices.DeleteFunc(s.arrivals.oldestFirst(), func(a arrival) bool { return a.Record <= s.horizon }))
}

// Retention returns history_retention, as far as this node has read the log.
func (m *Manager) Retention() time.Duration { return m.KnownSystemSettings().Values().HistoryRetention }

var errBehindHorizon = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access because the snapshot is too old").
	WithDetail("This node could not renew its lease in time, and files that the transaction needs may have been deleted.").
	WithHint("The transaction might succeed if retried.")

func errTooOld(horizon uint64) *sqlerr.Error {
	return sqlerr.New(sqlerr.SnapshotTooOld, "snapshot too old").WithDetail("History starts at commit %d.", max(horizon, 1))
}

// Explain returns a statement's error, unless that is a missing file which clean-up was free to delete: then it returns 72000.
func (m *Manager) Explain(ctx context.Context, generation uint64, err error) error {
	if !sqlerr.Is(err, sqlerr.DataCorrupted) {
		return err
	}
	if s, unread := m.latest(ctx); unread == nil && generation < s.inherited+s.horizon {
		return errTooOld(s.horizon)
	}
	return err
}
