// Package scan is the Scan operator.
//
// It prunes segments and blocks by their bounds, or by key runs, and deals the rest to workers. A worker narrows
// each batch of a block by the cheapest tests first, and touches the columns that
// no test needs only for the rows that are left, or not at all.
package scan

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/exec/dynfilter"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// Run is the operator for a stored table. It reads this node's shares, less what is ceded from backlog meanwhile.
func Run(task *pipeline.Task, node *plan.Scan, shares []plan.Share, backlog *Backlog, blocks *block.Reader, registry *dynfilter.Registry, out pipeline.Sink) error {
	s := &scanning{task: task, node: node, blocks: blocks, registry: registry, wanted: wantedColumns(task.Env, node)}
	assigned, err := s.assigned(shares)
	if err != nil || len(assigned) == 0 {
		return err
	}
	if err := s.awaitFilters(); err != nil {
		return err
	}
	assigned, err = s.lookUp(assigned)
	if err != nil || len(assigned) == 0 {
		return err
	}
	s.bestFirst(assigned)
	s.ahead.start(assigned)
	defer s.ahead.close()
	backlog.open(assigned, task.Stats)
	defer backlog.close()
	morsels, rows := s.cut(assigned)
	return task.Morsels(task.WorkersFor(rows), len(morsels), out, func(next pipeline.LocalSink) func(int) error {
		r := newReader(s, next)
		return func(i int) error {
			if backlog.claim(morsels[i]) {
				return r.read(morsels[i])
			}
			s.ahead.finish(morsels[i], false)
			return nil
		}
	})
}

type scanning struct {
	task     *pipeline.Task
	node     *plan.Scan
	blocks   *block.Reader
	registry *dynfilter.Registry
	ahead    readAhead
	wanted   []block.Wanted // for each of the node's Read
}

// morsel is rows [from, to) of a block.
type morsel struct {
	segment  *catalog.Segment
	index    *block.Index
	place    int
	from, to int
	deleted  *catalog.Deleted // nil if the block has lost no rows
	// turn is the block's place among those of the scan.
	turn int
	// further is set in all but the first of a block's morsels.
	further bool
}

// assigned returns the blocks that are left after static pruning.
func (s *scanning) assigned(shares []plan.Share) (blocks []morsel, _ error) {
	var pruned Volume
	var opened []plan.Share
	var segments []*catalog.Segment
	for _, share := range shares {
		if share.Whole && s.task.Env.Settings.EnableBlockPruning && !MayMatch(s.node, share.Segment) {
			pruned = pruned.Plus(VolumeOf(share.Segment))
		} else {
			opened, segments = append(opened, share), append(segments, share.Segment)
		}
	}
	s.blocks.OpenAll(s.task.Env.Context, segments)
	for _, share := range opened {
		index, err := s.blocks.Index(s.task.Env.Context, share.Segment)
		if err != nil {
			return nil, err
		}
		places := share.Blocks
		if share.Whole {
			places = vector.AllRows(len(index.Blocks))
			if s.task.Env.Settings.EnableBlockPruning {
				places = Prune(s.node, index)
			}
			pruned = pruned.Plus(VolumeOf(share.Segment).Minus(VolumeAt(index, places...)))
		}
		for _, place := range places {
			info := &index.Blocks[place]
			blocks = append(blocks, morsel{segment: share.Segment, index: index, place: int(place), to: info.Rows, deleted: share.Segment.DeletedFrom(info.Number)})
		}
	}
	metric := "blocks_assigned"
	if len(shares) > 0 && shares[0].Ceded {
		metric = "blocks_taken_over"
	}
	s.task.Stats.Add(metric, int64(len(blocks)))
	s.task.Stats.Add("rows_to_read", rowsOf(blocks))
	pruned.Count("pruned", s.task.Stats.Add)
	Volume{}.Count("read", s.task.Stats.Add)
	return blocks, nil
}

// awaitFilters waits a while for the filters that other nodes have a part in.
// Those that come later are picked up when they do.
func (s *scanning) awaitFilters() error {
	for _, target := range s.node.Dynamic {
		if !s.registry.Entry(target.ID).Awaited() {
			continue
		}
		patience, stop := context.WithTimeout(s.task.Env.Context, s.task.Env.Settings.DynamicFilterWaitTimeout)
		defer stop()
		return s.task.Wait(pipeline.ForDynamicFilter, func() error {
			for _, target := range s.node.Dynamic {
				if entry := s.registry.Entry(target.ID); entry.Awaited() {
					select {
					case <-entry.Ready:
					case <-patience.Done():
					}
				}
			}
			return s.task.Err()
		})
	}
	return nil
}

// bestFirst puts first the blocks that a top-N above wants most, so that its cutoff prunes the others.
func (s *scanning) bestFirst(blocks []morsel) {
	for _, target := range s.node.Dynamic {
		key := s.registry.Entry(target.ID).Cutoff
		if key == nil {
			continue
		}
		best := func(b morsel) types.Value {
			x, known := pruner{s.node, b.index}.extentOf(target.Key, b.place)
			if !known {
				return types.Null
			} else if key.Descending {
				return x.greatest
			}
			return x.least
		}
		slices.SortStableFunc(blocks, func(a, b morsel) int {
			left, right := best(a), best(b)
			if left.Null || right.Null {
				return vector.Bit(left.Null) - vector.Bit(right.Null)
			}
			return types.Compare(target.Key.Type, left, right) * (1 - 2*vector.Bit(key.Descending))
		})
		return
	}
}

// cut splits blocks when there are too few to keep every worker busy to the end.
// Without the cache each piece would decode its whole block, so then it does not.
func (s *scanning) cut(blocks []morsel) (morsels []morsel, rows int) {
	const morselsPerWorker, leastRows = 8, 4 * vector.BatchSize
	for _, b := range blocks {
		rows += b.to - b.from
	}
	if s.task.Workers() == 1 || !s.task.Env.Settings.EnableBlockCache {
		return blocks, rows
	}
	size := max(leastRows, rows/(morselsPerWorker*s.task.Workers())/vector.BatchSize*vector.BatchSize)
	for _, b := range blocks {
		for from := b.from; from < b.to; from += size {
			morsels = append(morsels, morsel{b.segment, b.index, b.place, from, min(from+size, b.to), b.deleted, b.turn, from > b.from})
		}
	}
	return morsels, rows
}
