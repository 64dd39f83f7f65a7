package engine

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/txn"
)

// watchReads is given a plan before it is optimized, and its result is called afterwards. That has a serializable transaction rely on
// what each scan's filter keeps. Where the optimizer has done without a scan, it may have gone by the table's rows, so all of those count.
func (x *Execution) watchReads(env *function.Env, query *plan.Query) (note func()) {
	if env.Settings.Isolation != settings.Serializable || x.tx.store == nil {
		return func() {}
	}
	written := scansOf(query)
	return func() {
		kept := scansOf(query)
		for table, scans := range written {
			if len(kept[table]) < len(scans) {
				x.tx.store.Relies(table, nil)
			}
		}
		for table, scans := range kept {
			for _, scan := range scans {
				x.tx.store.Relies(table, x.unaffected(env, query.IDs, scan))
			}
		}
	}
}

func scansOf(query *plan.Query) map[catalog.ID][]*plan.Scan {
	scans := map[catalog.ID][]*plan.Scan{}
	plan.Walk(query.Root, func(node plan.Node) {
		if scan, isScan := node.(*plan.Scan); isScan && scan.Table() != nil {
			scans[scan.Table().ID] = append(scans[scan.Table().ID], scan)
		}
	})
	return scans
}

// unaffected returns nil for a scan that keeps every row. A row never changes under its id, so the ids tell all.
func (x *Execution) unaffected(env *function.Env, ids *plan.IDs, scan *plan.Scan) txn.Unaffected {
	if scan.Filter == nil {
		return nil
	}
	id := plan.ScanColumn{Column: ids.Column(catalog.RowID.Name, catalog.RowID.Type), Stored: catalog.RowID}
	read := slices.DeleteFunc(slices.Clone(scan.Read), func(c plan.ScanColumn) bool { return !scan.Filter.Columns().Has(c.ID) })
	if at := slices.IndexFunc(read, func(c plan.ScanColumn) bool { return c.Stored.ID == catalog.RowID.ID }); at >= 0 {
		id = read[at]
	} else {
		read = append(read, id)
	}
	table, filter := scan.Table(), scan.Filter
	rowsKept := func(ctx context.Context, contents *catalog.Contents) (*roaring64.Bitmap, error) {
		rows, later := roaring64.New(), *env
		later.Context = ctx
		again := &plan.Scan{Source: &plan.Stored{Table: table, Contents: contents}, Read: read, Filter: filter, Output: []expr.Column{id.Column}}
		err := x.runUnqueued(later, &plan.Query{Root: again, IDs: ids}, func(batch *vector.Batch) error {
			for _, row := range vector.Values[int64](batch.Columns[0])[:batch.Len] {
				rows.Add(uint64(row))
			}
			return nil
		})
		return rows, err
	}
	return func(ctx context.Context, was, now *catalog.Contents) bool {
		before, err := rowsKept(ctx, was)
		if err != nil {
			return false
		}
		after, err := rowsKept(ctx, now)
		return err == nil && before.Equals(after)
	}
}
