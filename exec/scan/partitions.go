package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// wantedPartitions returns, in order, the ids of the partitions in which a row may pass the scan's filter.
// It leaves the default partition to its blocks' bounds.
func wantedPartitions(node *plan.Scan) (ids []catalog.ID) {
	table := node.Table()
	bounded := table.Partitioning.Partitions
	if fallback := table.Partitioning.Default(); fallback != nil {
		ids, bounded = append(ids, fallback.ID), bounded[:len(bounded)-1]
	}
	if table.Partitioning.Strategy == catalog.ByRange {
		bisect(bounded, func(run []*catalog.Partition) bool {
			return mayHoldKey(node, extent{least: run[0].Bound.From, greatest: run[len(run)-1].Bound.To, open: true, hasValues: true})
		}, func(p *catalog.Partition) { ids = append(ids, p.ID) })
	} else {
		bisect(table.ListedKeys(), func(run []catalog.ListedKey) bool {
			return mayHoldKey(node, extentsOfKeys(run)...)
		}, func(key catalog.ListedKey) { ids = append(ids, key.Partition) })
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// bisect visits the items that mayHold accepts, and passes over each run of them that it rejects as a whole.
func bisect[T any](items []T, mayHold func(run []T) bool, visit func(T)) {
	switch {
	case len(items) == 0 || !mayHold(items):
	case len(items) == 1:
		visit(items[0])
	default:
		bisect(items[:len(items)/2], mayHold, visit)
		bisect(items[len(items)/2:], mayHold, visit)
	}
}

// extentsOfKeys describes all the columns of one key, or the first column of several that are in order.
func extentsOfKeys(run []catalog.ListedKey) (columns []extent) {
	between := func(least, greatest types.Value) extent {
		return extent{least: least, greatest: greatest, hasNulls: least.Null, hasValues: !greatest.Null}
	}
	if len(run) > 1 {
		return []extent{between(run[0].Values[0], run[len(run)-1].Values[0])}
	}
	for _, value := range run[0].Values {
		columns = append(columns, between(value, value))
	}
	return columns
}

// mayHoldKey tests the scan's filter against what is known of the first columns of the partition key.
func mayHoldKey(node *plan.Scan, key ...extent) bool {
	table := node.Table()
	return extents(func(e *expr.Expr) (extent, bool) {
		column, isColumn := storedColumn(node, e)
		at := slices.IndexFunc(table.Partitioning.Columns, func(position int) bool { return table.Columns[position].ID == column.ID })
		if !isColumn || at < 0 || at >= len(key) {
			return extent{}, false
		}
		return key[at], true
	}).mayHold(node.Filter)
}
