package txn

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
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
	segments := t.Contents(partition).Segments
	if len(segments) == 0 {
		return true, nil
	}
	v := verifier{blocks: blocks, table: table, router: catalog.NewRouter(table)}
	v.place = slices.IndexFunc(table.Partitioning.Partitions, func(p *catalog.Partition) bool { return p.ID == partition })
	for _, segment := range segments {
		index, err := blocks.Index(ctx, segment)
		if err != nil {
			return false, err
		}
		for b := range index.Blocks {
			if v.boundsProve(index, b) {
				continue
			}
			if fits, err := v.rowsFit(ctx, index, b); !fits {
				return false, err
			}
		}
	}
	return true, nil
}

// verifier tests whether the rows of blocks all belong in the partition at one place.
type verifier struct {
	blocks *block.Reader
	table  *catalog.Table
	router *catalog.Router
	place  int
}

func (v *verifier) boundsProve(index *block.Index, b int) bool {
	partitioning := &v.table.Partitioning
	contiguous := partitioning.Strategy == catalog.ByRange && !partitioning.Partitions[v.place].Bound.Default
	var least, greatest []types.Value
	for _, position := range partitioning.Columns {
		column := v.table.Columns[position]
		bounds := index.Bounds(column)
		low, high := bounds.Min.Peek(b), bounds.Max.Peek(b)
		if bounds.Nulls[b] > 0 || low.Null || high.Null || !contiguous && types.Compare(column.Type, low, high) != 0 {
			return false
		}
		least, greatest = append(least, low), append(greatest, high)
	}
	return v.router.Find(least) == v.place && v.router.Find(greatest) == v.place
}

func (v *verifier) rowsFit(ctx context.Context, index *block.Index, b int) (bool, error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	var keys []*vector.Vector
	for _, position := range v.table.Partitioning.Columns {
		column, err := v.blocks.Column(ctx, index, b, v.table.Columns[position], false)
		if err != nil {
			return false, err
		}
		defer column.Release()
		keys = append(keys, column.Vector)
	}
	places := make([]int32, index.Blocks[b].Rows)
	v.router.Route(keys, places)
	return !slices.ContainsFunc(places, func(place int32) bool { return int(place) != v.place }), nil
}
