package scan

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// partitionPruner finds the leaves of a tree of partitions in which a row may pass a scan's filter.
type partitionPruner struct {
	table *catalog.Table
	// filter has a column in place of each expression that is part of a key.
	filter *expr.Expr
	// columns has the filter's for each of parts, or 0.
	parts   []catalog.KeyPart
	columns []expr.ColumnID
	wanted  []catalog.ID
}

// wantedPartitions returns the ids of those leaves, in order. It leaves a default partition to its blocks' bounds.
func wantedPartitions(node *plan.Scan) []catalog.ID {
	table := node.Table()
	p := &partitionPruner{table: table, filter: node.Filter, parts: table.Partitioning.Parts()}
	read := map[expr.ColumnID]*expr.Expr{}
	for _, column := range node.Read {
		read[expr.ColumnID(column.Stored.ID)] = column.Ref()
	}
	computed := node.Source.(*plan.Stored).KeyExpressions
	if len(computed) > 0 {
		p.filter = asWritten(node, read)
	}
	for i, part := range p.parts {
		var id expr.ColumnID
		if column := read[expr.ColumnID(part.Column)]; column != nil {
			id = column.Column
		} else if part.Column == 0 && len(computed) > 0 {
			id = math.MaxInt32 - expr.ColumnID(i)
			p.replace(computed[0], read, id)
			computed = computed[1:]
		}
		p.columns = append(p.columns, id)
	}
	p.visitLevel(&table.Partitioning)
	slices.Sort(p.wanted)
	return slices.Compact(p.wanted)
}

// replace has the filter read a column wherever it computes a key's expression.
func (p *partitionPruner) replace(key *expr.Expr, read map[expr.ColumnID]*expr.Expr, id expr.ColumnID) {
	if key.Any(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && read[e.Column] == nil }) {
		return
	}
	key = key.Substitute(read)
	p.filter = p.filter.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Equal(key) {
			return expr.Column{ID: id, Type: e.Type}.Ref()
		}
		return e
	})
}

func (p *partitionPruner) visit(partition *catalog.Partition) {
	if partition.IsLeaf() {
		p.wanted = append(p.wanted, partition.ID)
	} else {
		p.visitLevel(&partition.Partitioning)
	}
}

func (p *partitionPruner) visitLevel(level *catalog.Partitioning) {
	keyTypes, columns := p.table.KeyTypes(level.Key), make([]expr.ColumnID, len(level.Key))
	for i, part := range level.Key {
		columns[i] = p.columns[slices.IndexFunc(p.parts, part.Same)]
	}
	if fallback := level.Default(); fallback != nil {
		p.visit(fallback)
	}
	switch level.Strategy {
	case catalog.ByRange:
		bisect(level.Bounded(), func(run []*catalog.Partition) bool {
			return p.mayHold(columns, extentsOfRange(keyTypes, run[0].Bound.From, run[len(run)-1].Bound.To))
		}, p.visit)
	case catalog.ByList:
		visited := map[catalog.ID]bool{}
		bisect(level.ListedKeys(keyTypes[0]), func(run []catalog.ListedKey) bool { return p.mayHold(columns, extentsOfKeys(run)) }, func(key catalog.ListedKey) {
			if !visited[key.Partition.ID] {
				visited[key.Partition.ID] = true
				p.visit(key.Partition)
			}
		})
	default:
		for _, partition := range p.hashed(level, keyTypes, columns) {
			p.visit(partition)
		}
	}
}

// hashed returns the partitions of the keys that the filter allows, or all of them if it allows many.
func (p *partitionPruner) hashed(level *catalog.Partitioning, keyTypes []types.Type, columns []expr.ColumnID) (found []*catalog.Partition) {
	keys := [][]types.Value{nil}
	for _, column := range columns {
		constants := p.filter.Pinned(column)
		if column == 0 || len(constants) == 0 || len(keys)*len(constants) > vector.BatchSize {
			return level.Partitions
		}
		var longer [][]types.Value
		for _, key := range keys {
			for _, constant := range constants {
				longer = append(longer, append(slices.Clip(key), constant.Value))
			}
		}
		keys = longer
	}
	for _, key := range keys {
		if at := level.IndexOfHash(catalog.HashKey(keyTypes, key)); at >= 0 && !slices.Contains(found, level.Partitions[at]) {
			found = append(found, level.Partitions[at])
		}
	}
	return found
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

// extentsOfRange describes the parts of a key on which the ends of a range agree, and the next one.
func extentsOfRange(keyTypes []types.Type, from, to catalog.RangeEnd) (parts []extent) {
	for i, t := range keyTypes {
		x := extent{least: types.Null, greatest: types.Null, hasValues: true}
		if i < len(from.Values) {
			x.least = from.Values[i]
		}
		if i < len(to.Values) {
			x.greatest, x.open = to.Values[i], i == len(to.Values)-1 && !to.Max
		}
		parts = append(parts, x)
		if x.least.Null || x.greatest.Null || types.Compare(t, x.least, x.greatest) != 0 {
			break
		}
	}
	return parts
}

// mayHold tests the filter against what is known of the first parts of a key.
func (p *partitionPruner) mayHold(columns []expr.ColumnID, key []extent) bool {
	return extents(func(e *expr.Expr) (extent, bool) {
		id := e.Uncast().Column
		if at := slices.Index(columns[:len(key)], id); at >= 0 && id != 0 {
			return key[at], true
		}
		return extent{}, false
	}).mayHold(p.filter)
}
