package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// PruneTablets returns the scan's contents without the partitions and buckets in
// which no row can pass its filter. It opens no segment.
func PruneTablets(node *plan.Scan) *catalog.Contents {
	if node.Filter == nil {
		return node.Contents()
	}
	excluded, hashes := excludedPartitions(node), pinnedHashes(node)
	if len(excluded) == 0 && hashes == nil {
		return node.Contents()
	}
	bucketCount := node.Table().BucketCounts()
	wanted := map[int][]bool{} // by the number of buckets, then by bucket
	return node.Contents().Keeping(func(t catalog.Tablet) bool {
		if excluded[t.Partition] || hashes == nil {
			return !excluded[t.Partition]
		}
		count := bucketCount(t)
		if wanted[count] == nil {
			wanted[count] = make([]bool, count)
			for _, hash := range hashes {
				wanted[count][hash%uint64(count)] = true
			}
		}
		return wanted[count][t.Bucket]
	})
}

// excludedPartitions leaves the default partition to its blocks' bounds.
func excludedPartitions(node *plan.Scan) map[catalog.ID]bool {
	partitioning := &node.Table().Partitioning
	var key []extent
	p := extents(func(e *expr.Expr) (extent, bool) {
		column, isColumn := storedColumn(node, e)
		at := slices.IndexFunc(partitioning.Columns, func(position int) bool { return node.Table().Columns[position].ID == column.ID })
		if !isColumn || at < 0 {
			return extent{}, false
		}
		return key[at], true
	})
	mayHoldKey := func(values []types.Value) bool {
		key = key[:0]
		for _, value := range values {
			key = append(key, extent{least: value, greatest: value, hasNulls: value.Null, hasValues: !value.Null})
		}
		return p.mayHold(node.Filter)
	}
	excluded := map[catalog.ID]bool{}
	for _, partition := range partitioning.Partitions {
		switch bound := partition.Bound; {
		case bound.Default:
		case partitioning.Strategy == catalog.ByRange:
			key = append(key[:0], extent{least: bound.From, greatest: bound.To, open: true, hasValues: true})
			excluded[partition.ID] = !p.mayHold(node.Filter)
		default:
			excluded[partition.ID] = !slices.ContainsFunc(bound.Keys, mayHoldKey)
		}
	}
	return excluded
}

// pinnedHashes returns the hash of every distribution key that the filter allows, or nil if there are many.
func pinnedHashes(node *plan.Scan) []uint64 {
	var choices [][]*expr.Expr
	keys := 1
	for _, position := range node.Table().Distribution.Columns {
		column, read := node.ColumnAt(position)
		if !read {
			return nil
		}
		constants := node.Filter.Pinned(column.ID)
		if keys *= len(constants); keys == 0 || keys > vector.BatchSize {
			return nil
		}
		choices = append(choices, constants)
	}
	if choices == nil {
		return nil
	}
	var columns []*vector.Vector
	stride := 1
	for _, constants := range choices {
		// The constants of one column may be integers of several widths, which hash alike.
		values := vector.NewBuilder(constants[0].Type.Base(), nil)
		if values.Type().IsInteger() {
			values = vector.NewBuilder(types.Int8, nil)
		}
		for key := range keys {
			values.AppendValue(constants[key/stride%len(constants)].Value)
		}
		columns, stride = append(columns, values.Vector()), stride*len(constants)
	}
	return new(vector.Hasher).Hash(columns, keys)
}
