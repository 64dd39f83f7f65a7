package distribute

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// targetTablets estimates how many tablets one statement writes, and names the source
// of the estimate, which is empty if there is none.
func (p *planner) targetTablets(write *plan.Write) (tablets int, source string) {
	table := write.Table
	switch {
	case len(write.Partitions) > 0:
		for _, id := range write.Partitions {
			tablets += tabletsIn(table.Partitioning.Partition(id))
		}
		return tablets, "explicit partitions"
	case table.Parent != nil:
		return tabletsIn(table.Parent.Partitioning.Partition(table.ID)), "explicit partitions"
	case table.Partitioning.Strategy == catalog.Unpartitioned:
		return max(table.Distribution.Buckets, 1), "unpartitioned table"
	}
	from := trace(write.Input, write.PartitionKeys())
	if keys, constant := p.constantKeys(from); constant {
		return tabletsOfKeys(table, keys), "constant keys"
	}
	if tablets, known := tabletsByStatistics(table, from, write.Input.Info().Rows); known {
		return tablets, "statistics"
	}
	return 0, ""
}

// tabletsIn counts the buckets of the leaves among some partitions and beneath them.
func tabletsIn(partitions ...*catalog.Partition) (tablets int) {
	for _, partition := range partitions {
		if partition.IsLeaf() {
			tablets += partition.Buckets
		}
		tablets += tabletsIn(partition.Partitioning.Partitions...)
	}
	return tablets
}

// origin is where a write's partition keys come from: expressions over the output of node.
type origin struct {
	node plan.Node
	keys []*expr.Expr
	// condition is what the filters on the way demand.
	condition *expr.Expr
}

func (o origin) substitute(output []expr.Column, values []*expr.Expr) origin {
	with := make(map[expr.ColumnID]*expr.Expr, len(output))
	for i, column := range output {
		with[column.ID] = values[i]
	}
	o.keys, o.condition = slices.Clone(o.keys), o.condition.Substitute(with)
	for i, key := range o.keys {
		o.keys[i] = key.Substitute(with)
	}
	return o
}

func (o origin) columns() (read expr.ColumnSet) {
	for _, key := range o.keys {
		read = read.Union(key.Columns())
	}
	return read
}

// trace follows keys down to the node that makes their columns.
func trace(node plan.Node, keys []*expr.Expr) origin {
	o := origin{node, keys, expr.True}
	for {
		switch node := o.node.(type) {
		case *plan.Project:
			o = o.substitute(node.Output, node.Values)
		case *plan.Filter:
			o.condition = expr.And(o.condition, node.Condition)
		case *plan.Scan:
			o.condition = expr.And(o.condition, node.Filter)
		}
		read, inputs := o.columns(), o.node.Inputs()
		at := slices.IndexFunc(inputs, func(input *plan.Node) bool { return read.SubsetOf(expr.SetOf((*input).Columns())) })
		if at < 0 || read.IsEmpty() {
			return o
		}
		o.node = *inputs[at]
	}
}

// constantKeys returns every key that can arrive, if they are all known before the statement runs.
func (p *planner) constantKeys(from origin) (keys [][]types.Value, _ bool) {
	if from.columns().IsEmpty() {
		key, constant := p.evaluate(from.keys)
		return [][]types.Value{key}, constant
	}
	var rows []origin
	switch node := from.node.(type) {
	case *plan.Values:
		for _, tuple := range node.Tuples {
			rows = append(rows, from.substitute(node.Output, tuple))
		}
	case *plan.Union:
		for _, branch := range node.Branches {
			rows = append(rows, trace(branch, from.substitute(node.Output, refs(branch.Columns())).keys))
		}
	default:
		// The keys are constant too if a filter leaves each of their columns one value.
		for id := range from.columns().All() {
			constants := from.condition.Pinned(id)
			if len(constants) != 1 {
				return nil, false
			}
			column := node.Columns()[plan.Position(node.Columns(), id)]
			from = from.substitute([]expr.Column{column}, []*expr.Expr{expr.Cast(constants[0], column.Type)})
		}
		rows = append(rows, from)
	}
	for _, row := range rows {
		found, constant := p.constantKeys(row)
		if !constant {
			return nil, false
		}
		keys = append(keys, found...)
	}
	return keys, true
}

// evaluate leaves errors for the statement to meet, if it has a row to meet them on.
func (p *planner) evaluate(exprs []*expr.Expr) (values []types.Value, _ bool) {
	for _, e := range exprs {
		if e.IsVolatile() {
			return nil, false
		}
		value, err := expr.EvalConstant(p.env, e)
		if err != nil {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

func tabletsOfKeys(table *catalog.Table, keys [][]types.Value) (tablets int) {
	router, keyTypes := table.Router(), table.KeyTypes(table.Partitioning.Key)
	existing, automatic := map[int32]bool{}, map[string]bool{}
	for _, key := range keys {
		if place := router.Find(key); place != catalog.NoPartition {
			existing[place] = true
		} else if table.Partitioning.Automatic {
			bound, _ := table.AutomaticBound(key[:len(keyTypes)])
			automatic[string(catalog.AppendKey(nil, keyTypes, slices.Concat(append(bound.Keys, bound.From.Values)...)))] = true
		}
	}
	for place := range existing {
		tablets += router.Partitions[place].Buckets
	}
	return tablets + len(automatic)*table.Distribution.Buckets
}

// tabletsByStatistics counts a partition for each distinct key, so far as there can be that many.
func tabletsByStatistics(table *catalog.Table, from origin, rows float64) (tablets int, known bool) {
	scan, stored := from.node.(*plan.Scan)
	if !stored || scan.Contents() == nil {
		return 0, false
	}
	distinct := 1.0
	var stats catalog.ColumnStats
	for _, key := range from.keys {
		if !key.IsVolatile() && key.Columns().IsEmpty() {
			continue
		}
		stats, known = statisticsOf(scan, key.Uncast(), from.condition)
		if !known {
			return 0, false
		}
		distinct *= math.Round(stats.Distinct) + float64(min(stats.Nulls, 1))
	}
	distinct = min(distinct, math.Ceil(rows), math.MaxInt32)
	partitioning := &table.Partitioning
	if partitioning.Automatic && partitioning.Default() == nil {
		if partitioning.Strategy == catalog.ByRange { // the number of distinct keys says little of the number of periods
			return 0, false
		}
		return int(distinct) * table.Distribution.Buckets, true
	}
	reachable := partitioning.Partitions
	if partitioning.Strategy == catalog.ByRange && len(from.keys) == 1 && !stats.Min.Null && !stats.Max.Null {
		reachable = overlapping(table, stats)
	}
	return int(float64(tabletsIn(reachable...)) * min(distinct/float64(max(len(reachable), 1)), 1)), true
}

// statisticsOf describes a key that is a stored column. They are not reliable once a
// condition has narrowed that column, unless it lists the values.
func statisticsOf(scan *plan.Scan, key, condition *expr.Expr) (stats catalog.ColumnStats, known bool) {
	at := slices.IndexFunc(scan.Read, func(column plan.ScanColumn) bool { return column.ID == key.Column })
	if at < 0 {
		return stats, false
	}
	stats, known = scan.Contents().Stats[scan.Read[at].Stored.ID]
	if constants := condition.Pinned(key.Column); constants != nil {
		stats.Distinct, stats.Nulls = min(stats.Distinct, float64(len(constants))), 0
		return stats, known
	}
	return stats, known && !condition.Columns().Has(key.Column)
}

// overlapping returns the range partitions that may hold a column's values, and the default one.
func overlapping(table *catalog.Table, stats catalog.ColumnStats) []*catalog.Partition {
	keyTypes := table.KeyTypes(table.Partitioning.Key)
	least, greatest := catalog.RangeEnd{Values: []types.Value{stats.Min}}, catalog.RangeEnd{Values: []types.Value{stats.Max}}
	return slices.DeleteFunc(slices.Clone(table.Partitioning.Partitions), func(partition *catalog.Partition) bool {
		bound := partition.Bound
		return !bound.Default && (greatest.Compare(keyTypes, bound.From) < 0 || least.Compare(keyTypes, bound.To) >= 0)
	})
}
