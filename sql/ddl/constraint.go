package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// constrain adds constraints to a table whose columns have their ids.
func (b *binder) constrain(table *catalog.Table, constraints []*pg.Constraint) error {
	constraints, err := withAttributes(constraints)
	if err != nil {
		return err
	}
	// A foreign key may refer to a key that is declared after it.
	pass := func(n *pg.Constraint) int { return vector.Bit(n.Contype == pg.ConstrType_CONSTR_FOREIGN) }
	slices.SortStableFunc(constraints, func(x, y *pg.Constraint) int { return pass(x) - pass(y) })
	for _, n := range constraints {
		var c catalog.Constraint
		switch n.Contype {
		case pg.ConstrType_CONSTR_GENERATED:
			if err := b.generate(table, n); err != nil {
				return err
			}
			continue
		case pg.ConstrType_CONSTR_CHECK:
			c, err = b.checkConstraint(table, n)
		case pg.ConstrType_CONSTR_FOREIGN:
			c, err = b.foreignKey(table, n)
		case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
			c, err = b.uniqueKey(table, n)
		default:
			err = sqlerr.Unsupported("%s", strings.TrimPrefix(n.Contype.String(), "CONSTR_")).At(n.Location)
		}
		if err == nil && !inheritsKey(table, c) {
			err = b.addNamed(table, c, n.Conname)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addNamed adds a constraint, under a name that is made up if it has none.
func (b *binder) addNamed(table *catalog.Table, c catalog.Constraint, name string) error {
	if name != "" && table.FindConstraint(name) >= 0 {
		return duplicateConstraint(table, name)
	}
	c.Name = cmp.Or(name, constraintName(table, c))
	table.Constraints = append(table.Constraints, c)
	if c.Kind == catalog.Check {
		return nil
	}
	return b.checkKeyTypes(catalog.Key{Table: table.ID, Constraint: c}, table)
}

func duplicateConstraint(table *catalog.Table, name string) error {
	return sqlerr.New(sqlerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name.Name)
}

// constraintName makes up a free name, such as orders_day_check.
func constraintName(table *catalog.Table, c catalog.Constraint) string {
	suffixes := map[catalog.ConstraintKind]string{catalog.Check: "_check", catalog.PrimaryKey: "_pkey", catalog.Unique: "_key", catalog.ForeignKey: "_fkey"}
	stem := table.Name.Name
	if c.Kind != catalog.PrimaryKey && (c.Kind != catalog.Check || len(c.Columns) == 1) {
		for _, id := range slices.Concat(c.Columns, c.Included) {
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

func (b *binder) checkConstraint(table *catalog.Table, n *pg.Constraint) (catalog.Constraint, error) {
	if b.isUnenforced(n) {
		return catalog.Constraint{}, sqlerr.Unsupported("a CHECK that is NOT ENFORCED").At(n.Location)
	}
	stored, err := b.ResolveCheck(&table.Header, n.RawExpr)
	return catalog.Constraint{Kind: catalog.Check, Columns: stored.Reads, Condition: stored.Text, Uses: stored.Uses, Unverified: n.SkipValidation && !b.isNew(table)}, err
}
