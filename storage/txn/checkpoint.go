package txn

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
)

const (
	// checkpointInterval is the fewest records between checkpoints. Whoever writes a multiple of it considers one.
	checkpointInterval = 256
	// recordWeight is the bytes of checkpoint that each record pays for, which keeps the cost of a commit constant.
	recordWeight = 4 << 10
)

// checkpoint is the stored form of a snapshot. An entry comes after its parent, and a partition after its table.
type checkpoint struct {
	Number    uint64            `json:"number"`
	Time      time.Time         `json:"time"`
	NextID    catalog.ID        `json:"next_id"`
	Entries   []storedEntry     `json:"entries"`
	Defaults  []catalog.Default `json:"defaults,omitempty"`
	Horizon   uint64            `json:"horizon,omitempty"`
	Arrivals  []arrival         `json:"arrivals,omitempty"`
	Inherited uint64            `json:"inherited,omitempty"`
}

type storedEntry struct {
	Definition *definition `json:"definition"`
	stamps
	Counter     *counter        `json:"counter,omitempty"`
	Segments    []storedSegment `json:"segments,omitempty"`
	Open        []int64         `json:"open,omitempty"`
	Summary     block.Summary   `json:"summary,omitempty"`
	NextSegment int64           `json:"next_segment,omitempty"`
	NextBlock   int64           `json:"next_block,omitempty"`
}

func (s *snapshot) checkpoint() *checkpoint {
	c := &checkpoint{Number: s.number, Time: s.time, NextID: s.nextID, Defaults: s.liveDefaults()}
	c.Horizon, c.Arrivals, c.Inherited = s.horizon, s.arrivals.oldestFirst(), s.inherited
	var partitions []storedEntry
	for queue := append(s.children(roleFolder), s.children(0)...); len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if queue = append(queue, s.children(e.ID)...); e.partition != nil {
			partitions = append(partitions, e.stored())
		} else {
			c.Entries = append(c.Entries, e.stored())
		}
	}
	c.Entries = append(c.Entries, partitions...)
	return c
}

func (e *entry) stored() storedEntry {
	stored := storedEntry{Definition: e.definition, stamps: e.stamps, Counter: e.counter}
	if r := e.rows; r != nil {
		stored.Summary, stored.NextSegment, stored.NextBlock = r.wholeSummary(), r.nextSegment, r.nextBlock
		stored.Open = valuesOf(r.open)
		for _, h := range valuesOf(r.segments) {
			stored.Segments = append(stored.Segments, h.whole())
		}
	}
	return stored
}

func (c *checkpoint) snapshot() (_ *snapshot, err error) {
	defer blameObject(commitlog.CheckpointName(c.Number), &err)
	s := emptySnapshot()
	s.number, s.time, s.nextID = c.Number, c.Time, c.NextID
	s.defaults = newDefaults(c.Defaults)
	s.lineage = lineage{horizon: c.Horizon, arrivals: listOf(c.Arrivals), changed: c.Number, inherited: c.Inherited}
	for _, stored := range c.Entries {
		e, err := s.newEntry(stored.Definition)
		if sqlerr.Is(err, sqlerr.FeatureNotSupported) {
			return nil, err
		} else if err != nil {
			return nil, envelope.Damaged(commitlog.CheckpointName(c.Number), "Its contents are inconsistent: %s.", err)
		}
		if e.stamps, e.counter = stored.stamps, stored.Counter; e.rows != nil {
			e.rows = stored.rows()
		}
		s.add(e)
	}
	return s, nil
}

func (e *storedEntry) rows() *rows {
	r, open := rows{nextSegment: e.NextSegment, nextBlock: e.NextBlock}.emptied(), map[int64]bool{}
	for _, number := range e.Open {
		open[number] = true
	}
	for _, segment := range e.Segments {
		if r.set(hold(segment, nil)); open[segment.Segment] {
			r.open, _, _ = r.open.Insert(tabletKey(segment.Tablets[0]), segment.Segment)
		}
	}
	r.summary = e.Summary
	return r.finished()
}

// skipAhead returns the newest checkpoint between s and the record last, or else s.
// It passes over damaged ones, since the log may have all that they do.
func (m *Manager) skipAhead(ctx context.Context, s *snapshot, last uint64) (*snapshot, error) {
	entries, err := m.log.Checkpoints(ctx, s.number)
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
		return c.snapshot()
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
func (m *Manager) considerCheckpoint(s *snapshot) {
	m.mu.Lock()
	last := m.lastCheckpoint
	m.mu.Unlock()
	if s.number%checkpointInterval != 0 || s.number <= last.Number || int64(s.number-last.Number)*recordWeight < last.Size {
		return
	}
	m.inBackground("writing a checkpoint", func(ctx context.Context) error { return m.writeCheckpoint(ctx, s) })
}

// Checkpoint writes a checkpoint now. It commits a record first, since only its writer knows that one to be durable.
func (m *Manager) Checkpoint(ctx context.Context) error {
	r := &request{transaction: transaction{Summary: "checkpoint"}}
	if err := m.commit(ctx, r); err != nil {
		return err
	}
	return m.writeCheckpoint(ctx, r.after)
}

func (m *Manager) writeCheckpoint(ctx context.Context, s *snapshot) error {
	entry, err := m.log.WriteCheckpoint(ctx, s.number, s.checkpoint())
	if err == nil {
		m.noteCheckpoint(entry)
	}
	return err
}
