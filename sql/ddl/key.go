package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// withAttributes returns constraints less the DEFERRABLE and INITIALLY of columns, which the grammar lists after the key that they are of.
func withAttributes(listed []*pg.Constraint) (constraints []*pg.Constraint, _ error) {
	var immediate bool
	for _, n := range listed {
		attribute, is := strings.CutPrefix(n.Contype.String(), "CONSTR_ATTR_")
		if !is {
			constraints, immediate = append(constraints, n), false
			continue
		}
		last := len(constraints) - 1
		if last < 0 || !isKey(constraints[last]) || !slices.Equal(parse.Words(constraints[last].Keys), parse.Words(n.Keys)) {
			return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "misplaced %s clause", strings.ReplaceAll(attribute, "_", " "))
		}
		key := constraints[last] // a copy, as a column's all are
		key.Initdeferred = key.Initdeferred || attribute == "DEFERRED"
		key.Deferrable = key.Deferrable || key.Initdeferred || attribute == "DEFERRABLE"
		immediate = immediate || attribute == "NOT_DEFERRABLE"
		if immediate && key.Initdeferred {
			return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "constraint declared INITIALLY DEFERRED must be DEFERRABLE")
		}
	}
	return constraints, nil
}

func isKey(n *pg.Constraint) bool {
	return n.Contype == pg.ConstrType_CONSTR_PRIMARY || n.Contype == pg.ConstrType_CONSTR_UNIQUE || n.Contype == pg.ConstrType_CONSTR_FOREIGN
}

// isUnenforced also knows WITH (enforced = false), which is how pg_dump can write a unique key that is NOT ENFORCED.
func (b *binder) isUnenforced(n *pg.Constraint) bool {
	options, _ := parse.ReadOptions(n.Options) // the others tune an index that is not built
	turnsOff := func(option parse.Option) bool {
		on, err := option.Boolean()
		return option.Name == "enforced" && err == nil && !on
	}
	return slices.ContainsFunc(options, turnsOff) || slices.Contains(b.Syntax().Clauses.Enforcements, parse.Enforcement{At: n.Location})
}

// keyOptions returns those that every kind of key has.
func (b *binder) keyOptions(table *catalog.Table, n *pg.Constraint) catalog.KeyOptions {
	unenforced := b.isUnenforced(n)
	return catalog.KeyOptions{Valid: !unenforced && (!n.SkipValidation || b.isNew(table)), Unenforced: unenforced, Deferrable: n.Deferrable, Deferred: n.Initdeferred}
}

func keyColumns(table *catalog.Table, names []*pg.Node, where string, at int32) ([]catalog.ColumnID, error) {
	return parse.Map(parse.Words(names), func(name string) (catalog.ColumnID, error) {
		place := table.Find(name)
		if place < 0 && bind.IsSystemColumn(name) {
			return 0, sqlerr.New(sqlerr.FeatureNotSupported, "system columns cannot be used in keys")
		} else if place < 0 {
			return 0, sqlerr.At(at, sqlerr.UndefinedColumn, `column "%s" %s does not exist`, name, where)
		}
		return table.Columns[place].ID, nil
	})
}

func hasRepeats(ids []catalog.ColumnID) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(ids)))) < len(ids)
}

func (b *binder) uniqueKey(table *catalog.Table, n *pg.Constraint) (c catalog.Constraint, err error) {
	const where = "named in key"
	c = catalog.Constraint{Kind: catalog.Unique, NullsEqual: n.NullsNotDistinct, KeyOptions: b.keyOptions(table, n)}
	c.Columns, err = keyColumns(table, n.Keys, where, n.Location)
	if err == nil && len(n.Including) > 0 {
		c.Included, err = keyColumns(table, n.Including, where, n.Location)
	}
	switch {
	case err != nil:
		return c, err
	case n.Indexname != "":
		return c, sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "cannot use an existing index in CREATE TABLE")
	case hasRepeats(c.Columns):
		return c, sqlerr.At(n.Location, sqlerr.DuplicateColumn, "a column appears twice in the key")
	case n.Contype == pg.ConstrType_CONSTR_UNIQUE:
		return c, nil
	}
	c.Kind = catalog.PrimaryKey
	if table.PrimaryKey() != nil && !inheritsKey(table, c) {
		return c, sqlerr.At(n.Location, sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name.Name)
	}
	for _, id := range c.Columns {
		table.Columns[table.Position(id)].NotNull = true
	}
	return c, nil
}

// inheritsKey reports whether a partition has a key from its table already. pg_dump gives each partition its own.
func inheritsKey(table *catalog.Table, c catalog.Constraint) bool {
	return table.Parent != nil && hasKey(table.Parent, c)
}

// hasKey reports whether a table has a key that does all that another would.
func hasKey(table *catalog.Table, c catalog.Constraint) bool {
	return slices.ContainsFunc(table.Constraints, func(other catalog.Constraint) bool {
		return other.Kind == c.Kind && other.SameKey(c) && other.Unenforced == c.Unenforced &&
			other.Deferrable == c.Deferrable && other.Deferred == c.Deferred && other.OnDelete == c.OnDelete && other.OnUpdate == c.OnUpdate
	})
}

// actions has them by the grammar's letters.
var actions = map[string]catalog.ReferentialAction{"r": catalog.Restrict, "c": catalog.Cascade, "n": catalog.SetNull, "d": catalog.SetDefault}

func (b *binder) foreignKey(table *catalog.Table, n *pg.Constraint) (c catalog.Constraint, err error) {
	const where = "referenced in foreign key constraint"
	target, err := b.referencedTable(table, n.Pktable)
	if err != nil {
		return c, err
	}
	c = catalog.Constraint{Kind: catalog.ForeignKey, References: target.ID, ReferencedColumns: target.PrimaryKey(), KeyOptions: b.keyOptions(table, n)}
	c.MatchFull, c.OnDelete, c.OnUpdate = n.FkMatchtype == "f", actions[n.FkDelAction], actions[n.FkUpdAction]
	c.Columns, err = keyColumns(table, n.FkAttrs, where, parse.Nowhere)
	if err == nil && len(n.FkDelSetCols) > 0 {
		c.SetColumns, err = keyColumns(table, n.FkDelSetCols, where, parse.Nowhere)
	}
	if err == nil && len(n.PkAttrs) > 0 {
		c.ReferencedColumns, err = keyColumns(target, n.PkAttrs, where, parse.Nowhere)
	}
	if err == nil && !b.isNew(target) {
		err = b.requireOnColumns(access.References, target, c.ReferencedColumns)
	}
	generated := slices.ContainsFunc(c.Columns, func(id catalog.ColumnID) bool { return table.Columns[table.Position(id)].IsComputed() })
	sets := func(action catalog.ReferentialAction) bool {
		return action == catalog.SetNull || action == catalog.SetDefault
	}
	switch {
	case err != nil:
	case slices.ContainsFunc(c.SetColumns, func(id catalog.ColumnID) bool { return !slices.Contains(c.Columns, id) }):
		err = sqlerr.New(sqlerr.InvalidColumnReference, "a column referenced in ON DELETE SET action must be part of foreign key")
	case c.ReferencedColumns == nil:
		err = sqlerr.New(sqlerr.UndefinedObject, `there is no primary key for referenced table "%s"`, target.Name.Name)
	case hasRepeats(c.ReferencedColumns):
		err = sqlerr.New(sqlerr.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	case generated && (sets(c.OnDelete) || sets(c.OnUpdate) || c.OnUpdate == catalog.Cascade):
		err = sqlerr.New(sqlerr.SyntaxError, "invalid action for foreign key constraint containing generated column")
	default:
		err = b.requireReferencedKey(c, target)
	}
	if err == nil && len(c.ReferencedColumns) != len(c.Columns) {
		err = sqlerr.New(sqlerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	return c, err
}

// referencedTable finds the table of REFERENCES, which may be the one that is being defined.
func (b *binder) referencedTable(table *catalog.Table, rv *pg.RangeVar) (*catalog.Table, error) {
	if b.isNew(table) && rv.Relname == table.Name.Name && (rv.Schemaname == "" || rv.Schemaname == table.Name.Schema) {
		return table, nil
	}
	target, err := b.LookupTable(rv)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	} else if target.ID == table.ID {
		target = table
	}
	return target, b.requireOnColumns(access.References, target, nil)
}

// keysCovering returns the unique keys that a foreign key could rely on. edited is the table that it refers to, or one that this is a partition of.
func (b *binder) keysCovering(c catalog.Constraint, edited *catalog.Table) []catalog.Key {
	referenced, _ := b.Catalog.ByID(c.References).(*catalog.Table)
	return slices.DeleteFunc(catalog.KeysOf(b.Catalog, edited).Own, func(key catalog.Key) bool {
		return !key.Covers(c.ReferencedColumns) || key.Unenforced && !c.Unenforced || key.Table != c.References && !referenced.IsWithin(key.Table) ||
			slices.ContainsFunc(key.Columns, func(id catalog.ColumnID) bool { return edited.Position(id) < 0 })
	})
}

func isImmediate(key catalog.Key) bool { return !key.Deferrable }

func (b *binder) requireReferencedKey(c catalog.Constraint, target *catalog.Table) error {
	switch keys := b.keysCovering(c, target); {
	case len(keys) == 0:
		return sqlerr.New(sqlerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, target.Name.Name)
	case !slices.ContainsFunc(keys, isImmediate):
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot use a deferrable unique constraint for referenced table "%s"`, target.Name.Name)
	}
	return nil
}

// checkKeyTypes fails unless a key can compare its values, given a table as the statement leaves it.
func (b *binder) checkKeyTypes(key catalog.Key, edited *catalog.Table) error {
	find := func(id catalog.ID) *catalog.Table {
		table, _ := b.Catalog.ByID(id).(*catalog.Table)
		if id == edited.ID || table.IsWithin(edited.ID) {
			return edited
		}
		return table
	}
	if key.Kind != catalog.ForeignKey {
		return b.CheckKeyTypes(key, find(key.Table), nil)
	} else if referenced := find(key.References); referenced != nil {
		return b.CheckKeyTypes(key, find(key.Table), referenced)
	}
	return nil
}
