package state

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// finished returns r as a version of its own.
func (r Rows) finished() *Rows { return r.finishedAfter(&gathering{}) }

// gathering is how a version's Contents come about: from those of an earlier one, if only writes lie between.
type gathering struct {
	earlier *gathered
	// changes has those writes, and count their number.
	changes *list[segmentChange]
	count   int
	done    atomic.Pointer[gathered]
}

type gathered struct {
	*catalog.Contents
	// surveyed is how many rows there were when the statistics were last worked out in full, and widened counts the writes since.
	surveyed int64
	widened  int
}

// segmentChange is an append to a segment, or a delete that leaves it some rows.
type segmentChange struct {
	segment int64
	// added counts the rows of an append, and inline has them unless they are in files.
	added  int64
	inline block.Inline
}

// followedBy returns the gathering of the next version.
func (g *gathering) followedBy(change segmentChange) *gathering {
	switch done := g.done.Load(); {
	case done != nil:
		return &gathering{earlier: done, changes: listOf([]segmentChange{change}), count: 1}
	case g.earlier != nil && g.count < maxRecentWrites:
		return &gathering{earlier: g.earlier, changes: g.changes.with(change), count: g.count + 1}
	default:
		return &gathering{}
	}
}

func (r Rows) finishedAfter(g *gathering) *Rows {
	r.gathering, r.Contents = g, sync.OnceValue(r.gather)
	return &r
}

func (r *Rows) gather() *catalog.Contents {
	g, now := r.gathering, &gathered{Contents: &catalog.Contents{}}
	if g.earlier == nil {
		for _, h := range r.All() {
			now.Put(h.Described())
		}
	} else {
		now.Segments, now.Rows, now.Blocks = slices.Clone(g.earlier.Segments), g.earlier.Rows, g.earlier.Blocks
		for _, change := range g.changes.oldestFirst() {
			now.Put(r.get(change.segment).Described())
		}
		now.Stats, now.surveyed, now.widened = g.widenedStats(now.Rows), g.earlier.surveyed, g.earlier.widened+g.count
	}
	if now.Stats == nil {
		now.Stats, now.surveyed, now.widened = r.WholeSummary().Stats(now.Rows), now.Rows, 0
	}
	g.done.Store(now)
	return now.Contents
}

// widenedStats returns the earlier statistics with bounds that hold the rows added since, or nil if more than the bounds may
// have changed much. A table that is read after each write of one row would otherwise spend most of its time on sketches.
func (g *gathering) widenedStats(rows int64) map[catalog.ColumnID]catalog.ColumnStats {
	const tolerance = 8 // the rows may change by an eighth
	drift := max(rows-g.earlier.surveyed, g.earlier.surveyed-rows)
	if drift*tolerance > g.earlier.surveyed || g.earlier.widened+g.count > maxRecentWrites {
		return nil
	}
	stats := g.earlier.Stats
	for c := g.changes; c != nil && stats != nil; c = c.earlier {
		if c.value.added == 1 && c.value.inline != nil {
			stats = c.value.inline.Widen(stats)
		} else if c.value.added > 0 {
			return nil
		}
	}
	return stats
}
