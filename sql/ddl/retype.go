package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// retype binds ALTER COLUMN ... TYPE.
func (a *alteration) retype(place int, n *pg.ColumnDef) error {
	if err := a.checkOutsidePartitionKey("alter", place); err != nil {
		return err
	}
	column := &a.table.Columns[place]
	if column.IsComputed() && n.RawDefault != nil {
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
	if err := a.checkUnpoliced(*column); err != nil {
		return err
	}
	if computedFrom(a.table, column.ID) != nil {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a generated column")
	}
	was, wanted := column.Type, *column
	err = a.setType(&wanted, n)
	if err == nil && wanted.Type.Base() != was.Base() {
		err = a.keepTypes(column, wanted.Type.Category() != was.Category() || column.Domain != nil)
	}
	if err != nil {
		return err
	}
	a.rewrite = a.rewrite || wanted.Domain != nil && wanted.Domain != column.Domain
	column.Type, column.Domain, column.Collation = wanted.Type, wanted.Domain, wanted.Collation
	if !column.Type.Ordered() && slices.Contains(slices.Concat(a.table.SortBy, a.table.Distribution.Columns), place) {
		return sqlerr.New(sqlerr.UndefinedObject, "data type %s cannot be in a sort or distribution key", column.Type)
	}
	if err := a.rows.Convert(place, *column, n.RawDefault); err != nil {
		return err
	}
	if column.Generated.IsIdentity() {
		if err := a.changeIdentitySequence(column, nil); err != nil {
			return err
		}
	}
	for _, member := range append(slices.Collect(a.table.Members()), a.table) {
		if err := a.CheckDefault(member.Columns[member.Position(column.ID)]); err != nil {
			return sqlerr.New(sqlerr.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`, column.Name, column.Type.Base())
		}
	}
	if was != column.Type || n.RawDefault != nil {
		a.rewrite, a.retyped, column.Fill = true, append(a.retyped, column.ID), nil
	}
	return checkColumns(a.table.Columns)
}

// keepTypes has a column's default, and if asked its checks, compute in the types that they do now when the column's changes.
func (a *alteration) keepTypes(column *catalog.Column, inChecks bool) error {
	for _, s := range tableExpressions(a.table) {
		if s.target.ID != column.ID && (!inChecks || s.target != conditionColumn || !slices.Contains(*s.reads, column.ID)) || *s.text == "" {
			continue
		}
		fixed, err := a.FixTypes(&a.old.Header, s.expression(), s.target, *column)
		if err != nil {
			return err
		}
		*s.text = fixed.Text
	}
	return nil
}
