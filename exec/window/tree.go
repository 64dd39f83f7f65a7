package window

import (
	"github.com/shoaldb/shoal/sql/value/vector"
)

// tree is a segment tree of an aggregate's results: for each row alone, for each
// treeFanout of those, and so on up. Any span is a few nodes of each level, merged.
type tree struct {
	merger *feeder
	levels []*reader
	spans  []span
}

const treeFanout = 4

// hasTree builds the tree when it is first wanted.
func (a *aggregation) hasTree() bool {
	if a.tree == nil && !a.treeless {
		// Nodes combine rows that may share no frame, so an error among them proves
		// nothing. One that is real comes up again without the tree.
		var err error
		a.tree, err = a.buildTree()
		a.treeless = err != nil
	}
	return !a.treeless
}

func (a *aggregation) buildTree() (*tree, error) {
	level, err := a.newLevel(a.direct, 1)
	if err != nil {
		return nil, err
	}
	t := &tree{merger: a.newFeeder(a.call.Aggregate.Merge, level, 1)}
	for err == nil && level.len() > 0 {
		t.levels = append(t.levels, a.newReader(level))
		t.merger.readFrom(t.levels[len(t.levels)-1])
		level, err = a.newLevel(t.merger, treeFanout)
	}
	return t, err
}

// newLevel returns a result for each full run of width rows that f can read.
func (a *aggregation) newLevel(f *feeder, width int32) (*pagedTable, error) {
	level := a.newPagedTable(a.call.Output.Type)
	return level, f.reduce(width, func(nodes *vector.Vector) error { return level.append(nodes.Len, nodes) })
}

func (a *aggregation) runTree() error {
	t := a.tree
	t.merger.begin(len(a.heads))
	for part := range len(frame{}) {
		t.spans = t.spans[:0]
		for group, row := range a.heads {
			t.spans, a.picks[row] = append(t.spans, a.frames[row][part]), int32(group)
		}
		t.climb()
	}
	return t.merger.emit(len(a.heads), a.results)
}

// climb feeds each group its span. It takes one edge of one level at a time, which reads the paged tables in order.
func (t *tree) climb() {
	for _, level := range t.levels {
		t.merger.readFrom(level)
		left := int32(0)
		for group, s := range t.spans {
			edge := span{s.from, min(s.to, (s.from+treeFanout-1)/treeFanout*treeFanout)}
			t.merger.feed(group, edge)
			t.spans[group].from, left = s.from+edge.len(), left|s.len()
		}
		if left == 0 {
			return
		}
		for group, s := range t.spans {
			t.merger.feed(group, span{max(s.from, s.to/treeFanout*treeFanout), s.to})
			t.spans[group] = span{s.from / treeFanout, s.to / treeFanout}
		}
	}
}
