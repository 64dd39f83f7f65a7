package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// retype binds ALTER COLUMN ... TYPE.
func (a *alteration) retype(place int, n *pg.ColumnDef) error {
	if err := a.checkOutsidePartitionKey("alter", place); err != nil {
		return err
	}
	column := &a.table.Columns[place]
	if isComputed(*column) && n.RawDefault != nil {
		return sqlerr.New(sqlerr.InvalidColumnDefinition, "cannot specify USING when altering type of generated column")
	}
	a.forgetVerified(func(c catalog.Constraint) bool { return slices.Contains(c.Columns, column.ID) })
	views, err := a.viewsUsing(*column)
	if err != nil {
		return err
	} else if len(views) > 0 {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
			WithDetail(`view %s depends on column "%s"`, views[0].Name.Name, column.Name)
	}
	if computed, err := a.computedFrom(a.table, column.ID); err != nil || computed != nil {
		return cmp.Or[error](err, sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a generated column"))
	}
	was, value := column.Type, a.values[place]
	wanted, err := a.columnType(n)
	if err == nil && wanted.Base() != was.Base() {
		err = a.keepTypes(column, wanted.Category() != was.Category())
	}
	if err != nil {
		return err
	}
	column.Type = wanted
	if !column.Type.Ordered() && slices.Contains(slices.Concat(a.table.SortBy, a.table.Distribution.Columns), place) {
		return sqlerr.New(sqlerr.UndefinedObject, "data type %s cannot be in a sort or distribution key", column.Type)
	}
	if n.RawDefault != nil {
		if value, err = a.exprIn(inTransform, n.RawDefault); err != nil {
			return err
		}
	}
	if !coercible(value.Type, column.Type, cast.Assignment) {
		return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, column.Name, column.Type.Base()).
			WithHint(`You might need to specify "USING %s::%s".`, column.Name, column.Type)
	}
	if column.Generation.IsIdentity() {
		if err := a.changeIdentitySequence(column, nil); err != nil {
			return err
		}
	}
	for _, member := range a.family(a.table) {
		if _, err := a.storedDefault(member.Columns[member.Position(column.ID)]); err != nil {
			return sqlerr.New(sqlerr.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`, column.Name, column.Type.Base())
		}
	}
	if a.values[place], err = a.convert(value, column.Type); err != nil {
		return err
	}
	if was != column.Type || n.RawDefault != nil {
		a.rewrite, column.Fill = true, nil
	}
	return checkColumns(a.table.Columns)
}

// keepTypes has a column's default, and if asked its checks, compute in the types that they do now when the column's changes.
func (a *alteration) keepTypes(column *catalog.Column, inChecks bool) (err error) {
	keep := func(text *string, target catalog.Column) {
		if *text != "" && err == nil {
			*text, err = a.pinTypes(&a.old.Header, *text, *column, target)
		}
	}
	keepIn := func(checks []catalog.Constraint) {
		for i, c := range checks {
			if inChecks && slices.Contains(c.Columns, column.ID) {
				keep(&checks[i].Condition, conditionColumn)
			}
		}
	}
	keep(&column.Default, *column)
	keepIn(a.table.Constraints)
	a.passOn(column.ID, func(own *catalog.PartitionColumn) { keep(&own.Default, *column) })
	editPartitions(a.table, func(p *catalog.Partition) { keepIn(p.Checks) })
	return err
}
