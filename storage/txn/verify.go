package txn

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// verifyDefault refuses a new partition whose keys the default partition has rows of.
func (t *Txn) verifyDefault(ctx context.Context, blocks *block.Reader, added *catalog.Table) error {
	fallback := added.Parent.Partitioning.Default()
	if fallback == nil || fallback.ID == added.ID {
		return nil
	}
	fits, err := t.holdsOnlyItsOwn(ctx, blocks, added.Parent, fallback.ID)
	if err != nil || fits {
		return err
	}
	return sqlerr.New(sqlerr.CheckViolation, `updated partition constraint for default partition "%s" would be violated by some row`, fallback.Name.Name)
}

// holdsOnlyItsOwn reports whether each row of a partition would be routed to it.
func (t *Txn) holdsOnlyItsOwn(ctx context.Context, blocks *block.Reader, table *catalog.Table, partition catalog.ID) (bool, error) {
	contents, partitioning := t.Contents(partition), &table.Partitioning
	if contents.Rows == 0 {
		return true, nil
	}
	router := catalog.NewRouter(table)
	place := slices.IndexFunc(partitioning.Partitions, func(p *catalog.Partition) bool { return p.ID == partition })
	contiguous := partitioning.Strategy == catalog.ByRange && !partitioning.Partitions[place].Bound.Default
	r := rule{}
	for _, position := range partitioning.Columns {
		r.columns = append(r.columns, table.Columns[position])
	}
	r.proven = func(index *block.Index, b int) bool {
		var least, greatest []types.Value
		for _, column := range r.columns {
			bounds := index.Bounds(column)
			low, high := bounds.Min.Peek(b), bounds.Max.Peek(b)
			if bounds.Nulls[b] > 0 || low.Null || high.Null || !contiguous && types.Compare(column.Type, low, high) != 0 {
				return false
			}
			least, greatest = append(least, low), append(greatest, high)
		}
		return router.Find(least) == place && router.Find(greatest) == place
	}
	r.broken = func(keys []*vector.Vector) []bool {
		places, marks := make([]int32, keys[0].Len), make([]bool, keys[0].Len)
		router.Route(keys, places)
		for row := range marks {
			marks[row] = int(places[row]) != place
		}
		return marks
	}
	return r.holds(ctx, blocks, contents)
}

func (t *Txn) verifyNotNull(ctx context.Context, blocks *block.Reader, table *catalog.Table, column catalog.Column) error {
	holds, err := rule{
		columns: []catalog.Column{column},
		proven:  func(index *block.Index, b int) bool { return index.Bounds(column).Nulls[b] == 0 },
		broken:  func(columns []*vector.Vector) []bool { return columns[0].Nulls },
	}.holds(ctx, blocks, t.Contents(table.ID))
	if err != nil || holds {
		return err
	}
	return sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column.Name, table.Name.Name)
}

// rule is something that must be true of some columns in every row.
type rule struct {
	columns []catalog.Column
	// proven reports whether a block's bounds show that it is. Only the other blocks are read.
	proven func(index *block.Index, b int) bool
	// broken marks the rows of which it is not.
	broken func(columns []*vector.Vector) []bool
}

func (r rule) holds(ctx context.Context, blocks *block.Reader, contents *catalog.Contents) (bool, error) {
	for _, segment := range contents.Segments {
		index, err := blocks.Index(ctx, segment)
		if err != nil {
			return false, err
		}
		for b, info := range index.Blocks {
			if r.proven(index, b) {
				continue
			}
			if holds, err := r.holdsIn(ctx, blocks, index, b, segment.DeletedFrom(info.Number)); !holds {
				return false, err
			}
		}
	}
	return true, nil
}

func (r rule) holdsIn(ctx context.Context, blocks *block.Reader, index *block.Index, b int, deleted *catalog.Deleted) (_ bool, err error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	var columns []*vector.Vector
	for _, column := range r.columns {
		pinned, err := blocks.Column(ctx, index, b, column, false)
		if err != nil {
			return false, err
		}
		defer pinned.Release()
		columns = append(columns, pinned.Vector)
	}
	var gone []bool
	if deleted != nil {
		if gone, err = block.MarkDeleted(deleted, 0, index.Blocks[b].Rows, nil); err != nil {
			return false, err
		}
	}
	for row, broken := range r.broken(columns) {
		if broken && (gone == nil || !gone[row]) {
			return false, nil
		}
	}
	return true, nil
}
