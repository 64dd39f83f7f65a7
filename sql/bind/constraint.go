package bind

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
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
		if c.Name = n.Conname; c.Name == "" {
			c.Name = constraintName(table, c)
		} else if constraintPosition(table, c.Name) >= 0 {
			return duplicateConstraint(table, c.Name)
		}
		table.Constraints = append(table.Constraints, c)
		if c.Kind != catalog.Check {
			b.notify(Warning, sqlerr.Warning, `%s "%s" is recorded but not enforced`, strings.ToUpper(string(c.Kind)), c.Name)
		}
	}
	return nil
}

func constraintPosition(table *catalog.Table, name string) int {
	return slices.IndexFunc(table.Constraints, func(c catalog.Constraint) bool { return c.Name == name })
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
			stem += "_" + table.Columns[columnWithID(table.Columns, id)].Name
		}
	}
	for n, suffix := 1, suffixes[c.Kind]; ; n++ {
		name := strings.ToValidUTF8(stem[:min(len(stem), maxNameBytes-len(suffix))], "") + suffix
		if constraintPosition(table, name) < 0 {
			return name
		}
		suffix = suffixes[c.Kind] + strconv.Itoa(n)
	}
}

// primaryKey returns the columns of a table's primary key, or nil.
func primaryKey(table *catalog.Table) []catalog.ColumnID {
	for _, c := range table.Constraints {
		if c.Kind == catalog.PrimaryKey {
			return c.Columns
		}
	}
	return nil
}

func keyColumns(table *catalog.Table, names []*pg.Node, at int32) ([]catalog.ColumnID, error) {
	return mapAll(words(names), func(name string) (catalog.ColumnID, error) {
		place := columnPosition(table.Columns, name)
		if place < 0 {
			return 0, errorAt(at, sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		}
		return table.Columns[place].ID, nil
	})
}

func keyConstraint(table *catalog.Table, n *pg.Constraint) (c catalog.Constraint, err error) {
	if n.Indexname != "" {
		return c, sqlerr.Unsupported("USING INDEX").At(n.Location)
	}
	c.Kind, c.NullsEqual = catalog.Unique, n.NullsNotDistinct
	if c.Columns, err = keyColumns(table, n.Keys, n.Location); err != nil || n.Contype == pg.ConstrType_CONSTR_UNIQUE {
		return c, err
	}
	if c.Kind = catalog.PrimaryKey; primaryKey(table) != nil {
		return c, errorAt(n.Location, sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name.Name)
	}
	for _, id := range c.Columns {
		table.Columns[columnWithID(table.Columns, id)].NotNull = true
	}
	return c, nil
}

func (b *binder) foreignKey(table *catalog.Table, n *pg.Constraint) (c catalog.Constraint, err error) {
	const passive = "ar" // NO ACTION and RESTRICT, which would only check
	if !strings.Contains(passive, n.FkDelAction) || !strings.Contains(passive, n.FkUpdAction) {
		b.notify(Warning, sqlerr.Warning, "ON DELETE and ON UPDATE actions are not carried out")
	}
	target := table
	if n.Pktable.Relname != table.Name.Name || n.Pktable.Schemaname != "" && n.Pktable.Schemaname != table.Name.Schema {
		if target, err = b.lookupTable(n.Pktable); err != nil {
			return c, unlocated(err)
		}
	}
	if target.ID != 0 {
		b.need(access.References, target)
	}
	c = catalog.Constraint{Kind: catalog.ForeignKey, References: target.ID, ReferencedColumns: primaryKey(target)}
	if c.Columns, err = keyColumns(table, n.FkAttrs, nowhere); err == nil && len(n.PkAttrs) > 0 {
		c.ReferencedColumns, err = keyColumns(target, n.PkAttrs, nowhere)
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
	defer b.store()()
	if _, err := b.checkCondition(&table.Header, b.newColumns(table.Columns), n.RawExpr); err != nil {
		return catalog.Constraint{}, err
	}
	stored, err := b.restate(&table.Header, b.parenthesized(n.Location), table.Columns, &conditionColumn)
	return catalog.Constraint{Kind: catalog.Check, Columns: stored.columns, Condition: stored.text, Uses: stored.uses, Unverified: n.SkipValidation && table.ID != 0}, err
}

// rowScope sees one row of a table, in the given columns.
func (b *binder) rowScope(table *catalog.Header, columns []expr.Column) *scope {
	s := b.newScope(nil)
	src, _ := s.newSource(table.Name.Name, nil, storedNames(table.Columns), columns) // only an alias can be wrong
	src.rowType, s.visible = rowTypeOf(table), []*source{src}
	return s
}

func (b *binder) checkCondition(table *catalog.Header, columns []expr.Column, syntax *pg.Node) (*expr.Expr, error) {
	e, err := b.rowScope(table, columns).condition(inCheck, "CHECK", syntax)
	if err != nil {
		return nil, err
	}
	if len(b.schedule([]*expr.Expr{e})) > 0 || e.Any(func(part *expr.Expr) bool { return part.Type == types.Record }) {
		return nil, sqlerr.Unsupported("a CHECK on a record, or that tests a volatile value repeatedly").At(location(syntax))
	}
	return e, nil
}

// parseExpression parses stored text. The tree's locations are those of the statement.
func parseExpression(text string) (parse.Statement, *pg.Node, error) {
	parsed, err := parse.Split("SELECT " + text)
	if err != nil {
		return parse.Statement{}, nil, unlocated(err)
	}
	return parsed[0], parsed[0].Tree.GetSelectStmt().TargetList[0].GetResTarget().Val, nil
}

// checks binds a table's CHECK constraints over the columns of a row.
func (b *binder) checks(table *catalog.Table, columns []expr.Column) (checks []plan.Check, err error) {
	for _, c := range table.Constraints {
		if c.Kind != catalog.Check {
			continue
		}
		_, syntax, err := parseExpression(c.Condition)
		if err != nil {
			return nil, err
		}
		condition, err := b.checkCondition(&table.Header, columns, syntax)
		if err != nil {
			return nil, unlocated(err)
		}
		checks = append(checks, plan.Check{Name: c.Name, Condition: condition})
	}
	slices.SortFunc(checks, func(a, b plan.Check) int { return strings.Compare(a.Name, b.Name) })
	return checks, nil
}

// writeChecks returns all the conditions that a row must meet to be written to a table.
func (b *binder) writeChecks(table *catalog.Table, columns []expr.Column) ([]plan.Check, error) {
	checks, err := b.checks(table, columns)
	if err != nil {
		return nil, err
	}
	further, err := b.partitionChecks(table, columns)
	return append(checks, further...), err
}
