package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// maxLookUps is the most values of a key that a scan looks up. More would leave few blocks unread.
const maxLookUps = 256

// lookUp narrows blocks to the rows that may pass, if the filters allow only a few values of a unique key.
func (s *scanning) lookUp(blocks []morsel) ([]morsel, error) {
	values := &s.task.Env.Settings
	if len(s.node.Keys) == 0 || !values.EnableBlockPruning || !values.EnableBlockCache {
		return blocks, nil
	}
	key, hashes := s.wantedKeys()
	if hashes == nil {
		return blocks, nil
	}
	var rows, unindexed int
	blocks = slices.DeleteFunc(blocks, s.outOfBounds())
	for _, b := range blocks {
		rows += b.to
		if !s.blocks.HasRun(b.index, b.place, key) {
			unindexed += b.to
		}
	}
	if len(blocks) == 0 || !s.blocks.HasRoomForRuns(rows) {
		return blocks, nil
	}
	err := s.task.Each(s.task.WorkersFor(unindexed), len(blocks), func() func(int) error {
		return func(i int) (err error) {
			b := &blocks[i]
			b.from, b.to, err = s.blocks.Locate(s.task.Env.Context, b.index, b.place, key, hashes)
			return err
		}
	})
	found := slices.DeleteFunc(blocks, func(b morsel) bool { return b.from == b.to })
	s.task.Stats.Add("key_blocks_pruned", int64(len(blocks)-len(found)))
	return found, err
}

// outOfBounds returns a test for the blocks that the dynamic filters rule out as they are, which need no run.
func (s *scanning) outOfBounds() func(morsel) bool {
	var tests []*dynamicTest
	for _, target := range s.node.Dynamic {
		tests = append(tests, &dynamicTest{entry: s.registry.Entry(target.ID), expr: target.Key})
	}
	return func(m morsel) bool {
		out := slices.ContainsFunc(tests, func(d *dynamicTest) bool { return !d.mayMatch(pruner{s.node, m.index}, m.place) })
		if out {
			s.task.Stats.Add("dynamic_filter_blocks_pruned", 1)
		}
		return out
	}
}

// wantedKeys returns a key, and the hash of each of its values that the filters allow. Those are nil if every key has many.
func (s *scanning) wantedKeys() (key []catalog.Column, hashes []uint64) {
	for _, ids := range s.node.Keys {
		key, hashes = nil, []uint64{0}
		for _, id := range ids {
			var allowed, mixed []uint64
			if at := slices.IndexFunc(s.node.Read, func(c plan.ScanColumn) bool { return c.Stored.ID == id }); at >= 0 {
				key, allowed = append(key, s.node.Read[at].Stored), s.allowedHashes(s.node.Read[at])
			}
			for i := 0; i < len(hashes) && len(hashes)*len(allowed) <= maxLookUps; i++ {
				for _, hash := range allowed {
					mixed = append(mixed, block.MixHash(hashes[i], hash))
				}
			}
			hashes = mixed
		}
		if hashes != nil {
			return key, hashes
		}
	}
	return nil, nil
}

// allowedHashes returns those of the values that a column may have, or nil if it may have any.
func (s *scanning) allowedHashes(column plan.ScanColumn) (hashes []uint64) {
	var hasher vector.Hasher
	if constants := s.node.Filter.Pinned(column.ID); constants != nil && len(constants) <= maxLookUps {
		for _, constant := range constants {
			hashes = append(hashes, hasher.Hash([]*vector.Vector{vector.FromValues(constant.Type.Base(), constant.Value)}, 1)[0])
		}
		slices.Sort(hashes)
		return slices.Compact(hashes)
	}
	for _, target := range s.node.Dynamic {
		if filter := s.registry.Entry(target.ID).Filter(); hashes == nil && filter != nil && target.Key.Uncast().Column == column.ID {
			hashes = filter.Listed()
		}
	}
	return hashes
}
