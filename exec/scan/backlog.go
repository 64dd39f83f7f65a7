package scan

import (
	"sync"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/plan"
)

// Backlog is the blocks of a running scan that no worker has begun, and which a peer may take over (work stealing).
// The zero value is empty. It is safe for concurrent use.
type Backlog struct {
	mu    sync.Mutex
	stats *pipeline.Stats
	// blocks is in the order of their turns. The first begun of them have been, since began.
	blocks []morsel
	begun  int
	began  time.Time
}

func (b *Backlog) open(blocks []morsel, stats *pipeline.Stats) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stats, b.blocks, b.begun, b.began = stats, blocks, 0, time.Now()
}

func (b *Backlog) close() { b.open(nil, nil) }

// claim reports whether a morsel is still this node's, which its block then stays.
func (b *Backlog) claim(m morsel) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if m.turn >= len(b.blocks) {
		return false
	}
	b.begun = max(b.begun, m.turn+1)
	return true
}

// Cede gives up the later half of the backlog, if at the pace so far all of it would take longer than patience.
// The caller must have those shares read.
func (b *Backlog) Cede(patience time.Duration) (shares []plan.Share) {
	b.mu.Lock()
	defer b.mu.Unlock()
	left := len(b.blocks) - b.begun
	if left == 0 || time.Since(b.began)*time.Duration(left) < patience*time.Duration(max(b.begun, 1)) {
		return nil
	}
	kept := b.begun + left/2
	for _, m := range b.blocks[kept:] {
		if len(shares) == 0 || shares[len(shares)-1].Segment != m.segment {
			shares = append(shares, plan.Share{Segment: m.segment, Ceded: true})
		}
		last := &shares[len(shares)-1]
		last.Blocks = append(last.Blocks, int32(m.place))
	}
	b.stats.Add("blocks_ceded", int64(len(b.blocks)-kept))
	b.stats.Add("rows_to_read", -rowsOf(b.blocks[kept:]))
	b.blocks = b.blocks[:kept]
	return shares
}
