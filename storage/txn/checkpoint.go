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
)

const (
	// checkpointInterval is the fewest records between checkpoints. Whoever writes a multiple of it considers one.
	checkpointInterval = 256
	// recordWeight is the bytes of checkpoint that each record pays for, which keeps the cost of a commit constant.
	recordWeight = 4 << 10
)

// checkpoint is the stored form of a snapshot. Parents come before their children.
type checkpoint struct {
	Number  uint64        `json:"number"`
	Time    time.Time     `json:"time"`
	NextID  catalog.ID    `json:"next_id"`
	Entries []storedEntry `json:"entries"`
}

type storedEntry struct {
	Definition *definition `json:"definition"`
	Defined    uint64      `json:"defined"`
	Written    uint64      `json:"written,omitempty"`
	Rows       *storedRows `json:"rows,omitempty"`
}

type storedRows struct {
	Closed      []storedSegment `json:"closed,omitempty"`
	Summary     block.Summary   `json:"summary,omitempty"`
	Open        *storedSegment  `json:"open,omitempty"`
	NextSegment int64           `json:"next_segment"`
	NextBlock   int64           `json:"next_block"`
}

type storedSegment struct {
	Segment    int64 `json:"segment"`
	FirstBlock int64 `json:"first_block"`
	block.Written
}

func storedSegmentOf(s *catalog.Segment) *storedSegment {
	return &storedSegment{s.Number, s.FirstBlock, block.Written{Blocks: s.Blocks, Rows: s.Rows, Bytes: s.Bytes, Path: s.Path, Inline: s.Inline}}
}

func (s *storedSegment) segment() *catalog.Segment {
	return &catalog.Segment{
		Number: s.Segment, FirstBlock: s.FirstBlock, Blocks: s.Blocks, Rows: s.Rows,
		Bytes: max(s.Bytes, int64(len(s.Inline))), Path: s.Path, Inline: s.Inline,
	}
}

func (s *snapshot) checkpoint() *checkpoint {
	c := &checkpoint{Number: s.number, Time: s.time, NextID: s.nextID}
	for queue := s.children(0); len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		c.Entries = append(c.Entries, storedEntry{e.definition, e.defined, e.written, e.rows.stored()})
		queue = append(queue, s.children(e.ID)...)
	}
	return c
}

func (r *rows) stored() *storedRows {
	if r == nil {
		return nil
	}
	stored := &storedRows{Summary: r.summary, NextSegment: r.nextSegment, NextBlock: r.nextBlock}
	for _, segment := range r.closed.oldestFirst() {
		stored.Closed = append(stored.Closed, *storedSegmentOf(segment))
	}
	if r.open != nil {
		stored.Open = storedSegmentOf(r.open.whole())
	}
	return stored
}

func (c *checkpoint) snapshot() (*snapshot, error) {
	s := emptySnapshot()
	s.number, s.time, s.nextID = c.Number, c.Time, c.NextID
	for _, stored := range c.Entries {
		e, err := s.newEntry(stored.Definition)
		if err != nil {
			return nil, err
		}
		if e.defined, e.written = stored.Defined, stored.Written; stored.Rows != nil {
			e.rows = stored.Rows.rows()
		}
		s.add(e)
	}
	return s, nil
}

func (s *storedRows) rows() *rows {
	r := rows{summary: s.Summary, nextSegment: s.NextSegment, nextBlock: s.NextBlock}
	for _, stored := range s.Closed {
		r.closed = r.closed.with(stored.segment())
	}
	if s.Open != nil {
		r.open = &openBlock{segment: *s.Open.segment()}
	}
	return r.finished()
}

// skipAhead returns the newest checkpoint between s and the record last, or else s.
// It passes over damaged ones, since the log has all that they do.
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
	m.inBackground("writing a checkpoint", func(ctx context.Context) error {
		entry, err := m.log.WriteCheckpoint(ctx, s.number, s.checkpoint())
		if err == nil {
			m.noteCheckpoint(entry)
		}
		return err
	})
}
