package txn

import (
	"context"
	"log/slog"
	"slices"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/state"
)

const (
	// checkpointInterval is the fewest records between checkpoints. Whoever writes a multiple of it considers one.
	checkpointInterval = 256
	// definitionInterval is how many definitions call for one too, since a few records may hold any number.
	definitionInterval = 1024
	// recordWeight is the bytes of checkpoint that each record pays for, which keeps the cost of a commit constant.
	recordWeight = 4 << 10
	// definitionWeight is more, since a table takes longer to replay than a row.
	definitionWeight = 32 << 10
)

// skipAhead returns the newest checkpoint between s and the record last, or else s.
// It passes over damaged ones, since the log may have all that they do.
func (m *Manager) skipAhead(ctx context.Context, s *state.Snapshot, last uint64) (*state.Snapshot, error) {
	entries, err := m.log.Checkpoints(ctx, s.Number)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.Backward(entries) {
		if entry.Number > last {
			continue
		}
		c, err := m.log.ReadCheckpoint(ctx, entry.Number)
		if sqlerr.Is(err, sqlerr.DataCorrupted) {
			slog.Warn("ignoring a checkpoint", "error", err)
			continue
		} else if err != nil {
			return nil, err
		}
		m.noteCheckpoint(entry)
		return c.Load()
	}
	return s, nil
}

func (m *Manager) noteCheckpoint(entry commitlog.Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry.Number > m.lastCheckpoint.Number {
		m.lastCheckpoint = entry
	}
}

// considerCheckpoint is given each snapshot that this node commits.
func (m *Manager) considerCheckpoint(s *state.Snapshot) {
	if !m.claimCheckpoint(s) {
		return
	}
	m.inBackground("writing a checkpoint", func(ctx context.Context) error {
		defer m.checkpointing.Add(-1)
		return m.writeCheckpoint(ctx, s)
	})
}

// claimCheckpoint reports whether a checkpoint of s is due, and if so counts it as begun.
func (m *Manager) claimCheckpoint(s *state.Snapshot) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	last := m.lastCheckpoint
	if s.Number <= last.Number {
		return false
	}
	// The count starts again whenever the node skips ahead to a checkpoint.
	m.checkpointedDefinitions = min(m.checkpointedDefinitions, s.Definitions)
	defined := s.Definitions - m.checkpointedDefinitions
	byRecords := s.Number%checkpointInterval == 0 && int64(s.Number-last.Number)*recordWeight >= last.Size
	byDefinitions := defined >= definitionInterval && defined*definitionWeight >= last.Size && m.checkpointing.Load() == 0
	if !byRecords && !byDefinitions {
		return false
	}
	m.checkpointedDefinitions = s.Definitions
	m.checkpointing.Add(1)
	return true
}

// Checkpoint writes a checkpoint now. It commits a record first, since only its writer knows that one to be durable.
func (m *Manager) Checkpoint(ctx context.Context) error {
	s, err := m.Propose(ctx, "checkpoint", state.Proposal{})
	if err != nil {
		return err
	}
	return m.writeCheckpoint(ctx, s)
}

func (m *Manager) writeCheckpoint(ctx context.Context, s *state.Snapshot) error {
	entry, err := m.log.WriteCheckpoint(ctx, s.Format, s.Number, s.Checkpoint())
	if err == nil {
		m.noteCheckpoint(entry)
	}
	return err
}

// TrimLog writes a checkpoint of s, which must not be after the horizon, and shrinks the records before it to tombstones. It returns how many.
func (m *Manager) TrimLog(ctx context.Context, s *state.Snapshot) (int64, error) {
	return m.log.Trim(ctx, s.Format, s.Number, s.Checkpoint())
}
