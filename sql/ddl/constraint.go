package ddl

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// constrain adds constraints to a table whose columns have their ids.
func (b *binder) constrain(table *catalog.Table, constraints []*pg.Constraint) error {
	for _, n := range constraints {
		var c catalog.Constraint
		var err error
		switch name := strings.TrimPrefix(n.Contype.String(), "CONSTR_"); {
		case strings.HasPrefix(name, "ATTR_"): // when to check what is never checked
			continue
		case n.Contype == pg.ConstrType_CONSTR_GENERATED:
			if err := b.generate(table, n); err != nil {
				return err
			}
			continue
		case n.Contype == pg.ConstrType_CONSTR_CHECK:
			c, err = b.checkConstraint(table, n)
		case n.Contype == pg.ConstrType_CONSTR_FOREIGN:
			c, err = b.foreignKey(table, n)
		case n.Contype == pg.ConstrType_CONSTR_PRIMARY || n.Contype == pg.ConstrType_CONSTR_UNIQUE:
			c, err = keyConstraint(table, n)
		default:
			err = sqlerr.Unsupported("%s", name).At(n.Location)
		}
		if err != nil {
			return err
		}
		c.Name = n.Conname
		if c.Name == "" {
			c.Name = constraintName(table, c)
		} else if table.FindConstraint(c.Name) >= 0 {
			return duplicateConstraint(table, c.Name)
		}
		table.Constraints = append(table.Constraints, c)
		if c.Kind != catalog.Check {
			b.Notify(bind.Warning, sqlerr.Warning, `%s "%s" is recorded but not enforced`, strings.ToUpper(string(c.Kind)), c.Name)
		}
	}
	return nil
}

func duplicateConstraint(table *catalog.Table, name string) error {
	return sqlerr.New(sqlerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name.Name)
}

// constraintName makes up a free name, such as orders_day_check.
func constraintName(table *catalog.Table, c catalog.Constraint) string {
	suffixes := map[catalog.ConstraintKind]string{catalog.Check: "_check", catalog.PrimaryKey: "_pkey", catalog.Unique: "_key", catalog.ForeignKey: "_fkey"}
	stem := table.Name.Name
	if c.Kind != catalog.PrimaryKey && (c.Kind != catalog.Check || len(c.Columns) == 1) {
		for _, id := range c.Columns {
			stem += "_" + table.Columns[table.Position(id)].Name
		}
	}
	for n, suffix := 1, suffixes[c.Kind]; ; n++ {
		name := strings.ToValidUTF8(stem[:min(len(stem), bind.MaxNameBytes-len(suffix))], "") + suffix
		if table.FindConstraint(name) < 0 {
			return name
		}
		suffix = suffixes[c.Kind] + strconv.Itoa(n)
	}
}

func keyColumns(table *catalog.Table, names []*pg.Node, at int32) ([]catalog.ColumnID, error) {
	return parse.Map(parse.Words(names), func(name string) (catalog.ColumnID, error) {
		place := table.Find(name)
		if place < 0 {
			return 0, sqlerr.At(at, sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		}
		return table.Columns[place].ID, nil
	})
}

func keyConstraint(table *catalog.Table, n *pg.Constraint) (c catalog.Constraint, err error) {
	if n.Indexname != "" {
		return c, sqlerr.Unsupported("USING INDEX").At(n.Location)
	}
	c.Kind, c.NullsEqual = catalog.Unique, n.NullsNotDistinct
	c.Columns, err = keyColumns(table, n.Keys, n.Location)
	if err != nil || n.Contype == pg.ConstrType_CONSTR_UNIQUE {
		return c, err
	}
	c.Kind = catalog.PrimaryKey
	if table.PrimaryKey() != nil {
		return c, sqlerr.At(n.Location, sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name.Name)
	}
	for _, id := range c.Columns {
		table.Columns[table.Position(id)].NotNull = true
	}
	return c, nil
}

func (b *binder) foreignKey(table *catalog.Table, n *pg.Constraint) (c catalog.Constraint, err error) {
	const passive = "ar" // NO ACTION and RESTRICT, which would only check
	if !strings.Contains(passive, n.FkDelAction) || !strings.Contains(passive, n.FkUpdAction) {
		b.Notify(bind.Warning, sqlerr.Warning, "ON DELETE and ON UPDATE actions are not carried out")
	}
	target := table
	if n.Pktable.Relname != table.Name.Name || n.Pktable.Schemaname != "" && n.Pktable.Schemaname != table.Name.Schema {
		if target, err = b.LookupTable(n.Pktable); err != nil {
			return c, sqlerr.Unlocated(err)
		}
	}
	if !b.isNew(target) {
		if err := b.requireOn(access.References, target); err != nil {
			return c, err
		}
	}
	c = catalog.Constraint{Kind: catalog.ForeignKey, References: target.ID, ReferencedColumns: target.PrimaryKey()}
	c.Columns, err = keyColumns(table, n.FkAttrs, parse.Nowhere)
	if err == nil && len(n.PkAttrs) > 0 {
		c.ReferencedColumns, err = keyColumns(target, n.PkAttrs, parse.Nowhere)
	}
	switch {
	case err != nil:
	case c.ReferencedColumns == nil:
		err = sqlerr.New(sqlerr.UndefinedObject, `there is no primary key for referenced table "%s"`, target.Name.Name)
	case len(c.ReferencedColumns) != len(c.Columns):
		err = sqlerr.New(sqlerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	return c, err
}

func (b *binder) checkConstraint(table *catalog.Table, n *pg.Constraint) (catalog.Constraint, error) {
	stored, err := b.ResolveCheck(&table.Header, n.RawExpr)
	return catalog.Constraint{Kind: catalog.Check, Columns: stored.Reads, Condition: stored.Text, Uses: stored.Uses, Unverified: n.SkipValidation && !b.isNew(table)}, err
}
