package window

import (
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/vector"
)

// tree is a segment tree of an aggregate's results: for each row alone, for each
// treeFanout of those, and so on up. Any span is a few nodes of each level, merged.
type tree struct {
	feeder *feeder // merges nodes
	levels []int32 // where each starts among the nodes
}

const treeFanout = 4

func (a *aggregation) newTree(direct *feeder, account *memory.Account) (*tree, error) {
	nodes := vector.NewBuilder(a.call.Output.Type, account)
	if err := reduce(direct, span{0, int32(a.args.Len)}, 1, nodes); err != nil {
		return nil, err
	}
	t := &tree{feeder: a.newFeeder(a.call.Aggregate.Merge, nil, account), levels: []int32{0}}
	level := vector.NewBuilder(nodes.Type(), account)
	defer level.Free()
	for {
		t.feeder.args = []*vector.Vector{nodes.Vector()}
		top := span{t.levels[len(t.levels)-1], int32(nodes.Len())}
		if top.len() < treeFanout {
			return t, nil
		}
		level.Reset()
		if err := reduce(t.feeder, top, treeFanout, level); err != nil {
			return nil, err
		}
		t.levels = append(t.levels, top.to)
		nodes.AppendVector(level.Vector())
	}
}

// reduce appends a result for each full run of width rows.
func reduce(f *feeder, rows span, width int32, out *vector.Builder) error {
	for rows.len() >= width {
		groups := min(int(rows.len()/width), vector.BatchSize)
		f.begin(groups)
		for group := range groups {
			f.feed(group, span{rows.from, rows.from + width})
			rows.from += width
		}
		if err := f.emit(groups, out); err != nil {
			return err
		}
	}
	return nil
}

// feed passes on a span of one level as the fewest nodes, from left to right.
func (t *tree) feed(group, level int, nodes span) {
	base, parents := t.levels[level], span{(nodes.from + treeFanout - 1) / treeFanout, nodes.to / treeFanout}
	if parents.len() > 0 {
		t.feeder.feed(group, span{base + nodes.from, base + parents.from*treeFanout})
		t.feed(group, level+1, parents)
		nodes.from = parents.to * treeFanout
	}
	t.feeder.feed(group, span{base + nodes.from, base + nodes.to})
}
