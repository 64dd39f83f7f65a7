package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// keyValues binds some parts of a table's partition keys over its row.
func (b *Binder) keyValues(table *catalog.Table, parts []catalog.KeyPart, row []expr.Column) ([]*expr.Expr, error) {
	return parse.Map(parts, func(part catalog.KeyPart) (*expr.Expr, error) {
		if part.Column != 0 {
			return row[table.Position(part.Column)].Ref(), nil
		}
		return b.storedExpression(&table.Header, row, part.Expression, part.Reads)
	})
}

// keyExpressions is keyValues for the parts, at every depth of a tree, that are not columns.
func (b *Binder) keyExpressions(table *catalog.Table, tree *catalog.Partitioning, row []expr.Column) ([]*expr.Expr, error) {
	return b.keyValues(table, slices.DeleteFunc(tree.Parts(), func(part catalog.KeyPart) bool { return part.Column != 0 }), row)
}

// storedSource returns a table's rows, with what it takes to prune its partitions.
func (b *Binder) storedSource(table *catalog.Table) (*plan.Stored, error) {
	source := &plan.Stored{Table: table, Contents: b.Catalog.Contents(table.ID)}
	if !slices.ContainsFunc(table.Partitioning.Parts(), func(part catalog.KeyPart) bool { return part.Column == 0 }) {
		return source, nil
	}
	row, byID := b.newColumns(table.Columns), map[expr.ColumnID]*expr.Expr{}
	for i, column := range row {
		byID[column.ID] = expr.Column{ID: expr.ColumnID(table.Columns[i].ID), Type: column.Type}.Ref()
	}
	keys, err := b.keyExpressions(table, &table.Partitioning, row)
	for _, key := range keys {
		source.KeyExpressions = append(source.KeyExpressions, key.Substitute(byID))
	}
	return source, err
}

// partitionOf returns the tableoid of a partitioned table's row, which follows from its keys.
func (b *Binder) partitionOf(src *source, table *catalog.Table) (*expr.Expr, error) {
	row, values := b.newColumns(table.Columns), map[expr.ColumnID]*expr.Expr{}
	for i, column := range table.Columns {
		if table.Partitioning.Reads(column.ID) {
			values[row[i].ID] = b.mention(src.row[i].value)
		}
	}
	keys, err := b.keyValues(table, table.Partitioning.Parts(), row)
	if err != nil {
		return nil, err
	}
	return plan.PartitionOf(table, keys).Substitute(values), nil
}

// partitionChecks holds each row of a table to the NOT NULLs and checks of the partitions that it goes to.
func (b *Binder) partitionChecks(table *catalog.Table, shown []expr.Column) (checks []plan.Check, _ error) {
	if !table.Partitioning.HasOwnRules() {
		return nil, nil
	}
	for member := range table.Members() {
		own := *member
		own.Constraints = slices.DeleteFunc(slices.Clone(own.Constraints), func(c catalog.Constraint) bool { return member.Inherits(c.Name) })
		own.Columns = slices.Clone(own.Columns)
		row := make([]expr.Column, len(own.Columns))
		for i, column := range own.Columns {
			row[i] = shown[table.Position(column.ID)]
			own.Columns[i].NotNull = column.NotNull && !member.Parent.Columns[member.Parent.Position(column.ID)].NotNull
		}
		valid, err := b.validRow(&own, row, shown)
		if err != nil {
			return nil, err
		} else if valid == expr.True {
			continue
		}
		holds, err := b.withinPartition(table, shown, member, table)
		if err != nil {
			return nil, err
		}
		checks = append(checks, plan.Check{Name: member.Name.Name, Condition: expr.Case(types.Bool, holds, valid, expr.True)})
	}
	return checks, nil
}

// withinPartition returns a condition that is true of a table's row if that is within the bound of a partition, and
// of those above it up to top, which may be nil for the root. The table has their columns' ids.
func (b *Binder) withinPartition(table *catalog.Table, row []expr.Column, partition, top *catalog.Table) (*expr.Expr, error) {
	holds := expr.True
	for ; partition.Parent != nil && partition != top; partition = partition.Parent {
		level := &partition.Parent.Partitioning
		key, err := b.keyValues(table, level.Key, row)
		if err != nil {
			return nil, err
		}
		holds = andThen(withinBound(level, partition.Bound(), key), holds)
	}
	return holds, nil
}

// andThen is AND that evaluates the second condition only where the first holds.
func andThen(first, second *expr.Expr) *expr.Expr {
	if second == expr.True {
		return first
	}
	return expr.Case(types.Bool, first, second, expr.False)
}

// withinBound returns a condition that is true of the keys that a partition holds, and false of the others.
func withinBound(level *catalog.Partitioning, bound catalog.Bound, key []*expr.Expr) *expr.Expr {
	var terms []*expr.Expr
	switch {
	case bound.Default:
		for _, other := range level.Bounded() {
			terms = append(terms, withinBound(level, other.Bound, key))
		}
		return expr.Not(expr.Or(terms...))
	case level.Strategy == catalog.ByHash:
		return expr.Compare(vector.Equal, plan.RemainderOf(bound.Modulus, key), expr.Int(types.Int4, int64(bound.Remainder)))
	case level.Strategy == catalog.ByList:
		for _, listed := range bound.Keys {
			equal := expr.True
			for i, value := range listed {
				if value.Null {
					equal = expr.And(equal, expr.IsNull(key[i]))
				} else { // in a form by which blocks can be pruned
					equal = expr.And(equal, expr.Not(expr.IsNull(key[i])), expr.Compare(vector.Equal, key[i], expr.Const(key[i].Type, value)))
				}
			}
			terms = append(terms, equal)
		}
		return expr.Or(terms...)
	}
	for _, part := range key {
		terms = append(terms, expr.Not(expr.IsNull(part)))
	}
	return expr.And(append(terms, expr.Not(below(key, bound.From)), below(key, bound.To))...)
}

// below compares a key that has no null with an end of a range.
func below(key []*expr.Expr, end catalog.RangeEnd) *expr.Expr {
	if len(end.Values) == 0 {
		return expr.Const(types.Bool, types.BoolValue(end.Max))
	}
	value := expr.Const(key[0].Type, end.Values[0])
	less := expr.Compare(vector.Less, key[0], value)
	if len(end.Values) == 1 && !end.Max {
		return less
	}
	return expr.Or(less, expr.And(expr.Compare(vector.Equal, key[0], value), below(key[1:], catalog.RangeEnd{Values: end.Values[1:], Max: end.Max})))
}

// RequireWithin returns the step that fails unless all of the rows are within a bound of a table, and within
// the table's own if it is a partition. With inside false it fails if any is within the bound.
func (r *Rows) RequireWithin(table *catalog.Table, bound catalog.Bound, inside bool, violation *sqlerr.Error) (*statement.Query, error) {
	rows := r.all(table)
	key, err := r.keyValues(table, table.Partitioning.Key, rows.Output)
	if err != nil {
		return nil, err
	}
	wrong := withinBound(&table.Partitioning, bound, key)
	if inside {
		above, err := r.withinPartition(table, rows.Output, table, nil)
		if err != nil {
			return nil, err
		} else if above != expr.True {
			wrong = andThen(above, wrong)
		}
		wrong = expr.Not(wrong)
	}
	return r.refuse(rows, wrong, violation), nil
}

// ResolveKeyPart binds an expression in a new partition key.
func (b *Binder) ResolveKeyPart(table *catalog.Header, syntax *pg.Node) (catalog.KeyPart, error) {
	stored, err := b.ResolveImmutable(table, syntax, Purpose{Name: "partition key expression"}, nil)
	if err != nil {
		return catalog.KeyPart{}, err
	}
	e, err := b.storedExpression(table, b.newColumns(table.Columns), stored.Text, stored.Reads)
	if err != nil {
		return catalog.KeyPart{}, err
	} else if e.Op == expr.OpColumn {
		return catalog.KeyPart{Column: stored.Reads[0]}, nil
	}
	return catalog.KeyPart{Expression: stored.Text, Type: e.Type, Reads: stored.Reads, Uses: stored.Uses}, nil
}
