package scan

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// PruneTablets returns the scan's contents without the partitions and buckets in
// which no row can pass its filter. It opens no segment.
func PruneTablets(node *plan.Scan) *catalog.Contents {
	contents, partitioning := node.Contents(), &node.Table().Partitioning
	if node.Filter == nil {
		return contents
	}
	if partitioning.Strategy != catalog.Unpartitioned {
		if ids := wantedPartitions(node); len(ids) < partitioning.Leaves() {
			contents = contents.InPartitions(ids)
		}
	}
	hashes := pinnedHashes(node)
	if hashes == nil {
		return contents
	}
	bucketCount := node.Table().BucketCounts()
	wanted := map[int][]bool{} // by the number of buckets, then by bucket
	return contents.Keeping(func(t catalog.Tablet) bool {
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
		keys *= len(constants)
		if keys == 0 || keys > vector.BatchSize {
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
