package syscat

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

type blockRow struct {
	table   *catalog.Table
	segment *catalog.Segment
	block.Info
}

func (r blockRow) partition() *catalog.Partition { return r.table.Partitioning.Partition(r.Partition) }
func (r blockRow) partitioned() bool             { return r.partition() != nil }

func (r blockRow) deleted() int64 {
	if deleted := r.segment.DeletedFrom(r.Number); deleted != nil {
		return int64(deleted.Count)
	}
	return 0
}

// inFile is false for the rows of small writes, which the commit log holds.
func (r blockRow) inFile() bool { return r.Path != "" }

var blockColumns = []column[blockRow]{
	text("table_schema", func(r blockRow) string { return r.table.Name.Schema }),
	text("table_name", func(r blockRow) string { return r.table.Name.Name }),
	text("partition_name", func(r blockRow) string { return r.partition().Name.Name }).when(blockRow.partitioned),
	integer("bucket", func(r blockRow) int { return r.Bucket }),
	bigint("segment", func(r blockRow) int64 { return r.segment.Number }),
	bigint("block", func(r blockRow) int64 { return r.Number }),
	bigint("row_count", func(r blockRow) int64 { return int64(r.Rows) - r.deleted() }),
	bigint("deleted_row_count", blockRow.deleted),
	bigint("byte_count", func(r blockRow) int64 { return r.Bytes }),
	text("path", func(r blockRow) string { return r.Path }).when(blockRow.inFile),
}

func blocksTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(blockColumns, func(add func(blockRow)) error {
		for _, relation := range scope.Txn.Relations() {
			// A partition's blocks are listed with its table's.
			if table, ok := relation.(*catalog.Table); ok && table.Parent == nil && scope.mayRead(table) {
				if err := s.listBlocks(scope, table, add); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (scope Scope) mayRead(table *catalog.Table) bool {
	o := access.OfRelation(scope.Actor.Catalog, table)
	schema := scope.Actor.Object(o.Parent)
	return scope.Actor.ReadsAll(o) && scope.Actor.CheckPastUsage(o) == nil && (schema == nil || scope.Actor.Can(access.Usage, schema))
}

func (s *Schema) listBlocks(scope Scope, table *catalog.Table, add func(blockRow)) error {
	for _, segment := range scope.Txn.Contents(table.ID).Segments {
		index, err := s.Node.Blocks.Index(scope.Context, segment)
		if err != nil {
			return err
		}
		for _, info := range index.Blocks {
			add(blockRow{table, segment, info})
		}
	}
	return nil
}
