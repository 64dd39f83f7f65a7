package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// tableKey is a key with its tables. referenced is nil unless it is a foreign key.
type tableKey struct {
	catalog.Key
	table, referenced *catalog.Table
}

// rowKey is a key as one row has it. It is bound by the key only if counts holds, which is never null.
type rowKey struct {
	values []*expr.Expr
	counts *expr.Expr
}

// keyedRow is some columns of a table, and where a plan has them.
type keyedRow struct {
	*catalog.Header
	columns []expr.Column
}

func (r keyedRow) column(id catalog.ColumnID) expr.Column { return r.columns[r.Position(id)] }

// columnsOf returns the columns with some ids, or nil if one of them is gone.
func columnsOf(table *catalog.Table, ids []catalog.ColumnID) (columns []catalog.Column) {
	columns = make([]catalog.Column, len(ids))
	for i, id := range ids {
		place := table.Position(id)
		if place < 0 {
			return nil
		}
		columns[i] = table.Columns[place]
	}
	return columns
}

// enforced leaves out the keys that are NOT ENFORCED. So it does those that 0.1.0 recorded and that
// mean nothing: their table or columns have been dropped, or their values cannot be compared.
func (b *Binder) enforced(keys []catalog.Key) (all []tableKey) {
	for _, key := range keys {
		k := tableKey{Key: key}
		k.table, _ = b.Catalog.ByID(key.Table).(*catalog.Table)
		if key.Kind == catalog.ForeignKey {
			k.referenced, _ = b.Catalog.ByID(key.References).(*catalog.Table)
		}
		meaningful := k.table != nil && (key.Kind != catalog.ForeignKey || k.referenced != nil)
		if meaningful && !key.Unenforced && (key.Valid && key.IsUnique() || b.CheckKeyTypes(key, k.table, k.referenced) == nil) {
			all = append(all, k)
		}
	}
	return all
}

// CheckKeyTypes fails unless a key's values can be compared. referenced is nil unless it is a foreign key.
func (b *Binder) CheckKeyTypes(key catalog.Key, table, referenced *catalog.Table) error {
	own := columnsOf(table, key.Columns)
	if own == nil || referenced != nil && columnsOf(referenced, key.ReferencedColumns) == nil {
		return sqlerr.New(sqlerr.UndefinedColumn, `a column of constraint "%s" does not exist`, key.Name)
	}
	_, err := b.keyOf(tableKey{key, table, referenced}, keyedRow{&catalog.Header{Name: table.Name, Columns: own}, b.newColumns(own)})
	return err
}

// keyParts returns the columns and expressions of a unique key in a row, and the condition of a partial one.
func (b *Binder) keyParts(key catalog.Key, row keyedRow) (values []*expr.Expr, predicate *expr.Expr, err error) {
	values, err = parse.Map(key.Parts(), func(part catalog.IndexKey) (*expr.Expr, error) {
		if part.Expression == "" {
			return row.column(part.Column).Ref(), nil
		}
		return b.storedExpression(row.Header, row.columns, part.Expression, key.Columns)
	})
	predicate = expr.True
	if err == nil && key.IsPartial() {
		predicate, err = b.storedExpression(row.Header, row.columns, key.Index.Predicate, key.Columns)
	}
	return values, predicate, err
}

// keyOf returns a key in a row of its own table.
func (b *Binder) keyOf(key tableKey, row keyedRow) (rowKey, error) {
	if key.Kind == catalog.ForeignKey {
		referring, _, err := b.reference(key, row, b.someRow(key.referenced, key.ReferencedColumns))
		return referring, err
	}
	values, predicate, err := b.keyParts(key.Key, row)
	if err != nil {
		return rowKey{}, err
	}
	counts := expr.True
	for _, value := range values {
		if !value.Type.Ordered() {
			return rowKey{}, sqlerr.New(sqlerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, value.Type.Base())
		} else if !key.NullsEqual {
			counts = expr.And(counts, isNotNull(value))
		}
	}
	if key.IsPartial() {
		counts = expr.Case(types.Bool, predicate, counts, expr.False)
		for i, value := range values {
			if value.Op != expr.OpColumn { // it may fail for the rows that the key leaves out
				values[i] = expr.Case(value.Type, predicate, value, expr.Null(value.Type))
			}
		}
	}
	return rowKey{values, counts}, nil
}

// referencedKeyOf returns a foreign key in a row of the table that it refers to.
func (b *Binder) referencedKeyOf(key tableKey, row keyedRow) (rowKey, error) {
	_, referenced, err := b.reference(key, b.someRow(key.table, key.Columns), row)
	return referenced, err
}

// someRow returns some columns of a table under new ids.
func (b *Binder) someRow(table *catalog.Table, ids []catalog.ColumnID) keyedRow {
	columns := columnsOf(table, ids)
	return keyedRow{&catalog.Header{ID: table.ID, Name: table.Name, Columns: columns}, b.newColumns(columns)}
}

// reference returns both ends of a foreign key, in the types in which they are compared.
func (b *Binder) reference(key tableKey, from, to keyedRow) (referring, referenced rowKey, err error) {
	var present []*expr.Expr
	referenced.counts = expr.True
	for i, id := range key.Columns {
		own, other := from.column(id), to.column(key.ReferencedColumns[i])
		left, right, fits := b.referenceOperands(own.Ref(), other.Ref())
		if !fits {
			return referring, referenced, sqlerr.New(sqlerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, key.Name).
				WithDetail(`Key columns "%s" and "%s" are of incompatible types: %s and %s.`, own.Name, other.Name, own.Type.Base(), other.Type.Base())
		}
		referring.values, referenced.values = append(referring.values, left), append(referenced.values, right)
		present, referenced.counts = append(present, isNotNull(own.Ref())), expr.And(referenced.counts, isNotNull(other.Ref()))
	}
	referring.counts = expr.And(present...)
	if key.MatchFull { // a value that is null in part counts, and matches nothing
		referring.counts = expr.Or(present...)
	}
	return referring, referenced, nil
}

// btreeFamilies are the kinds that PostgreSQL's indexes compare with one another without a cast.
var btreeFamilies = [][]types.Kind{
	{types.KindInt2, types.KindInt4, types.KindInt8}, {types.KindFloat4, types.KindFloat8}, {types.KindDate, types.KindTimestamp, types.KindTimestampTZ},
}

func (b *Binder) referenceOperands(referring, referenced *expr.Expr) (left, right *expr.Expr, fits bool) {
	from, to := referring.Type, referenced.Type.Base()
	kindred := slices.ContainsFunc(btreeFamilies, func(family []types.Kind) bool {
		return slices.ContainsFunc(family, from.Is) && slices.ContainsFunc(family, to.Is)
	})
	var err error
	if !kindred && from.Base() != to {
		if !coercible(from, to, cast.Implicit) {
			return nil, nil, false
		}
		referring, err = b.convert(referring, to)
	}
	if err == nil {
		left, right, err = b.comparable("=", parse.Nowhere, referring, referenced)
	}
	return left, right, err == nil
}

func isNotNull(e *expr.Expr) *expr.Expr { return expr.Not(expr.IsNull(e)) }

// equalValues returns the condition that two values of a key are the same.
func equalValues(x, y []*expr.Expr, nullsEqual bool) (condition *expr.Expr) {
	for i := range x {
		if nullsEqual {
			condition = expr.And(condition, expr.NotDistinct(x[i], y[i]))
		} else {
			condition = expr.And(condition, expr.Compare(vector.Equal, x[i], y[i]))
		}
	}
	return condition
}

// lookUpKeys returns the columns of each of a table's unique keys that is made of columns alone.
func (b *Binder) lookUpKeys(table *catalog.Table) (keys [][]catalog.ColumnID) {
	for _, c := range table.Constraints {
		if c.IsUnique() {
			keys = append(keys, c.Columns)
		}
	}
	for ; table != nil; table = table.Parent {
		for _, relation := range b.Catalog.Attached(table.ID) {
			if index, is := relation.(*catalog.Index); is && index.Unique && index.Table == table.ID && index.Key().IsPlain() {
				keys = append(keys, index.OfColumns[:min(len(index.Keys), len(index.OfColumns))]) // the included ones come last
			}
		}
	}
	return keys
}
