package txn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/state"
)

// catchUp reads on to the first absent record, and publishes what it finds.
// Several goroutines may fetch at once, but each record is decoded and applied only once.
func (m *Manager) catchUp(ctx context.Context) error {
	if m.loss.found.Load() {
		// The records after a loss may not follow from the snapshot.
		if err := m.checkEnd(ctx, m.Head(), beforeReading); err != nil {
			return err
		}
	}
	for read := 0; read < checkpointInterval; {
		width, start := min(m.probes.width()+read/2, commitlog.MaxReadAhead, checkpointInterval-read), time.Now()
		found, fetchErr := m.log.Fetch(ctx, m.Head().Number+1, width)
		m.probes.observe(time.Since(start), len(found))
		err := m.applyRecords(ctx, found)
		if errors.Is(err, errTombstone) {
			break
		} else if err != nil || len(found) < width {
			return cmp.Or(err, fetchErr)
		}
		read += len(found)
	}
	return m.catchUpFromAfar(ctx)
}

// applyRecords takes consecutive records, of which the first is at most one after the head.
func (m *Manager) applyRecords(ctx context.Context, records []commitlog.Sealed[state.Transaction]) error {
	if len(records) == 0 {
		return nil
	}
	if err := m.reading.lock(ctx); err != nil {
		return err
	}
	defer m.reading.unlock()
	for _, sealed := range records {
		s := m.Head()
		if sealed.Number <= s.Number {
			continue
		}
		r, err := sealed.Open()
		if err != nil {
			return err
		} else if r.IsTombstone() {
			return errTombstone
		}
		s, err = s.After(r)
		if err != nil {
			return err
		}
		m.publish(s)
	}
	return nil
}

// catchUpFromAfar is catchUp by way of checkpoints.
func (m *Manager) catchUpFromAfar(ctx context.Context) error {
	if err := m.reading.lock(ctx); err != nil {
		return err
	}
	defer m.reading.unlock()
	for {
		s, err := m.skipAhead(ctx, m.Head(), math.MaxUint64)
		if err != nil {
			return err
		}
		last := s.Number + checkpointInterval
		s, err = m.replay(ctx, s, last)
		if err != nil {
			return err
		}
		m.publish(s)
		if s.Number < last {
			return nil
		}
	}
}

// publish makes s the head, unless that is further on.
func (m *Manager) publish(s *state.Snapshot) {
	for head := m.Head(); head.Number < s.Number && !m.head.CompareAndSwap(head, s); {
		head = m.Head()
	}
	m.chargeHead()
}

var errTombstone = errors.New("the record is a tombstone")

// replay applies the records that follow s, up to last or the end of the log. Where
// they are tombstones it takes a checkpoint, and if that has to be one beyond last, so is the result.
func (m *Manager) replay(ctx context.Context, s *state.Snapshot, last uint64) (*state.Snapshot, error) {
	for stuck := 0; ; {
		var wanted uint64
		err := m.log.Scan(ctx, s.Number+1, last, func(r *state.Record) (err error) {
			wanted = r.Checkpoint
			if r.IsTombstone() {
				return errTombstone
			}
			s, err = s.After(r)
			return err
		})
		if !errors.Is(err, errTombstone) {
			return s, err
		}
		// Clean-up may replace a checkpoint between its being listed and read, so there are several tries.
		reached := s.Number
		if s, err = m.skipAhead(ctx, s, []uint64{last, math.MaxUint64}[min(stuck, 1)]); err != nil {
			return nil, err
		} else if s.Number > reached {
			stuck = 0
		} else {
			stuck++
			if stuck == 4 {
				return nil, envelope.Damaged(commitlog.CheckpointName(wanted), "It cannot be read, and the records before it are no longer kept.")
			}
		}
	}
}

// replayTo is replay where the log is known to reach last.
func (m *Manager) replayTo(ctx context.Context, s *state.Snapshot, last uint64) (*state.Snapshot, error) {
	s, err := m.replay(ctx, s, last)
	if err == nil && s.Number < last {
		return nil, envelope.Missing(commitlog.Name(s.Number + 1))
	}
	return s, err
}
