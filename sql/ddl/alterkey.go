package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// indexNamed returns one of the table's indexes, or nil.
func (a *alteration) indexNamed(name string) *catalog.Index {
	if index, is := a.Catalog.Relation(catalog.Name{Schema: a.table.Name.Schema, Name: name}).(*catalog.Index); is && index.Table == a.table.ID {
		return index
	}
	return nil
}

// addConstraint binds ADD CONSTRAINT. With USING INDEX the key takes the place of the index.
func (a *alteration) addConstraint(n *pg.Constraint) error {
	if n.Contype == pg.ConstrType_CONSTR_FOREIGN && (a.only || n.SkipValidation) && a.table.Partitioning.Strategy != catalog.Unpartitioned {
		return sqlerr.New(sqlerr.WrongObjectType, `cannot use ONLY or NOT VALID for foreign key on partitioned table "%s"`, a.table.Name.Name)
	}
	if n.Indexname != "" {
		index := a.indexNamed(n.Indexname)
		switch {
		case index == nil:
			return sqlerr.At(n.Location, sqlerr.UndefinedObject, `index "%s" does not exist`, n.Indexname)
		case !index.Unique || !index.Key().IsPlain():
			return sqlerr.At(n.Location, sqlerr.WrongObjectType, `"%s" is not a unique index of whole columns`, n.Indexname)
		case index.NullsEqual && n.Contype == pg.ConstrType_CONSTR_PRIMARY:
			return sqlerr.New(sqlerr.InvalidTableDefinition, "primary keys cannot use NULLS NOT DISTINCT indexes")
		}
		n = proto.CloneOf(n)
		n.Conname, n.Indexname, n.NullsNotDistinct, a.dropped = cmp.Or(n.Conname, n.Indexname), "", index.NullsEqual, append(a.dropped, index.ID)
		nameOf := func(id catalog.ColumnID) *pg.Node { return pg.MakeStrNode(a.old.Columns[a.old.Position(id)].Name) }
		for _, part := range index.Keys {
			n.Keys = append(n.Keys, nameOf(part.Column))
		}
		for _, id := range index.Included {
			n.Including = append(n.Including, nameOf(id))
		}
	}
	if err := a.constrain(a.table, []*pg.Constraint{n}); err != nil {
		return err
	}
	// The table's key takes the place of a partition's that says the same.
	editPartitions(a.table, func(p *catalog.Partition) {
		p.Checks = slices.DeleteFunc(p.Checks, func(own catalog.Constraint) bool { return hasKey(a.table, own) })
	})
	return a.mergeChecks()
}

// validateConstraint binds VALIDATE CONSTRAINT, which also takes the name of a unique index.
func (a *alteration) validateConstraint(name string) error {
	place, index := a.table.FindConstraint(name), a.indexNamed(name)
	switch {
	case place < 0 && index != nil && index.Unique:
		index = catalog.Copy(index).(*catalog.Index)
		index.Valid = true
		a.after = append(a.after, replace(index), &statement.Validate{Key: index.Key()})
	case place < 0:
		return undefinedConstraint(&a.table.Header, name)
	case a.table.Constraints[place].Kind == catalog.Check:
		a.table.Constraints[place].Unverified = false
	case a.table.Constraints[place].Unenforced:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot validate NOT ENFORCED constraint")
	case a.table.Inherits(name):
		return inheritanceError(a.table, "VALIDATE CONSTRAINT")
	default:
		a.table.Constraints[place].Valid = true
		return a.checkKey(a.table.Constraints[place])
	}
	return nil
}

// checkKey fails unless one of the table's could have been declared as it stands.
func (a *alteration) checkKey(c catalog.Constraint) error {
	if c.Kind == catalog.ForeignKey {
		target, exists := a.Catalog.ByID(c.References).(*catalog.Table)
		if !exists {
			return sqlerr.New(sqlerr.UndefinedTable, `the table that constraint "%s" refers to has been dropped`, c.Name)
		} else if target.ID == a.table.ID {
			target = a.table
		}
		if err := a.requireReferencedKey(c, target); err != nil {
			return err
		}
	}
	return a.checkKeyTypes(catalog.Key{Table: a.table.ID, Constraint: c}, a.table)
}

// alterConstraint binds ALTER CONSTRAINT. With [NOT] ENFORCED, a key that is deferrable stays so.
func (a *alteration) alterConstraint(n *pg.Constraint) error {
	place := a.table.FindConstraint(n.Conname)
	if place < 0 {
		return undefinedConstraint(&a.table.Header, n.Conname)
	}
	c, enforcements := &a.table.Constraints[place], a.Syntax().Clauses.Enforcements
	at := slices.IndexFunc(enforcements, func(e parse.Enforcement) bool { return e.Name == n.Conname })
	switch timed := at < 0 || n.Deferrable; {
	case c.Kind == catalog.Check || timed && c.Kind != catalog.ForeignKey:
		return sqlerr.New(sqlerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, c.Name, a.table.Name.Name)
	case a.table.Inherits(c.Name):
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot alter constraint "%s" on relation "%s"`, c.Name, a.table.Name.Name).
			WithHint("You may alter the constraint it derives from instead.")
	case timed:
		c.Deferrable, c.Deferred = n.Deferrable, n.Initdeferred
	}
	if at < 0 || c.Unenforced != enforcements[at].Enforced {
		return nil
	}
	c.Unenforced, c.Valid = !enforcements[at].Enforced, enforcements[at].Enforced
	return a.checkKey(*c)
}

// keySteps returns what must come before and after the table's own steps for its keys to hold, and those that refer to it.
func (a *alteration) keySteps() (before, after []statement.Step, err error) {
	var lost []catalog.Key
	for _, key := range catalog.KeysOf(a.Catalog, a.old).Referring {
		gone := slices.ContainsFunc(key.ReferencedColumns, func(id catalog.ColumnID) bool { return a.old.Position(id) >= 0 && a.table.Position(id) < 0 })
		relied := slices.ContainsFunc(a.keysCovering(key.Constraint, a.old), isImmediate)
		switch {
		case key.Table == a.table.ID && a.table.FindConstraint(key.Name) < 0:
		case !gone && (!relied || slices.ContainsFunc(a.keysCovering(key.Constraint, a.table), isImmediate)):
		case key.Table == a.table.ID && a.cascade:
			a.table.Constraints = slices.DeleteFunc(a.table.Constraints, func(c catalog.Constraint) bool { return c.Name == key.Name })
		default:
			lost = append(lost, key)
		}
	}
	before, err = a.dropReferences(lost, "a key of table "+a.table.Name.Name, a.cascade)
	if err != nil {
		return nil, nil, err
	}
	if a.retyped != nil {
		keys, retyped := catalog.KeysOf(a.Catalog, a.table), func(id catalog.ColumnID) bool { return slices.Contains(a.retyped, id) }
		for i, key := range slices.Concat(keys.Own, keys.Referring) {
			columns := key.Columns
			if i >= len(keys.Own) {
				columns = key.ReferencedColumns
			}
			if err := a.checkKeyTypes(key, a.table); err != nil && slices.ContainsFunc(columns, retyped) && !sqlerr.Is(err, sqlerr.UndefinedColumn) {
				return nil, nil, err
			}
		}
		before = append(before, &statement.ClaimRows{Table: a.table.ID, Leaving: true, OnlyValid: true, Columns: a.retyped})
		after = append(after, &statement.ClaimRows{Table: a.table.ID, OnlyValid: true, Columns: a.retyped})
	}
	for _, key := range a.table.DeclaredKeys() {
		if key.Valid && !slices.ContainsFunc(a.old.Constraints, func(had catalog.Constraint) bool { return had.Valid && had.SameKey(key.Constraint) }) {
			after = append(after, &statement.Validate{Key: key})
		}
	}
	return before, after, nil
}

// dropReferences returns the steps that drop the foreign keys which depend on something, or without cascade, fails if there are any.
func (b *binder) dropReferences(keys []catalog.Key, what string, cascade bool) (steps []statement.Step, _ error) {
	edited := map[catalog.ID]*catalog.Table{}
	for _, key := range keys {
		table := edited[key.Table]
		if table == nil {
			table = catalog.Copy(b.Catalog.ByID(key.Table)).(*catalog.Table)
			edited[key.Table], steps = table, append(steps, replace(table))
		}
		if !cascade {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", what).
				WithDetail("constraint %s on table %s depends on %s", key.Name, table.Name.Name, what).
				WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
		}
		b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "drop cascades to constraint %s on table %s", key.Name, table.Name.Name)
		table.Constraints = slices.DeleteFunc(table.Constraints, func(c catalog.Constraint) bool { return c.Name == key.Name })
	}
	return steps, nil
}

// dropReliant is dropReferences for those that rely on nothing but some indexes which are to be dropped.
func (b *binder) dropReliant(drop *statement.Drop) ([]statement.Step, error) {
	var lost []catalog.Key
	var what string
	stays := func(key catalog.Key) bool {
		return isImmediate(key) && (key.Index == nil || !slices.Contains(drop.IDs, key.Index.ID))
	}
	for _, id := range drop.IDs {
		index, isIndex := b.Catalog.ByID(id).(*catalog.Index)
		if !isIndex || !index.Unique {
			continue
		}
		table := b.Catalog.ByID(index.Table).(*catalog.Table)
		for _, key := range catalog.KeysOf(b.Catalog, table).Referring {
			if index.Key().Covers(key.ReferencedColumns) && !slices.ContainsFunc(b.keysCovering(key.Constraint, table), stays) {
				lost, what = append(lost, key), "index "+index.Name.Name
			}
		}
	}
	return b.dropReferences(lost, what, drop.Cascade)
}

// keyWithIndex returns the table whose primary key or unique constraint tools know as an index of some name, or nil.
func (b *binder) keyWithIndex(name catalog.Name) *catalog.Table {
	schemas := []string{name.Schema}
	if name.Schema == "" {
		schemas = append([]string{catalog.TempSchema}, b.Schemas()...)
	}
	for _, schema := range schemas {
		for _, relation := range b.Catalog.RelationsIn(schema) {
			table, isTable := relation.(*catalog.Table)
			if isTable && slices.ContainsFunc(table.DeclaredKeys(), func(key catalog.Key) bool { return key.IsUnique() && key.Name == name.Name }) {
				return table
			}
		}
	}
	return nil
}

// tableOfKeyIndex is keyWithIndex for what ALTER INDEX names, unless that is a relation.
func (b *binder) tableOfKeyIndex(rv *pg.RangeVar) *catalog.Table {
	name := catalog.Name{Schema: rv.Schemaname, Name: rv.Relname}
	if b.FindRelation(name) != nil {
		return nil
	}
	return b.keyWithIndex(name)
}

// withReferring returns the tables that a TRUNCATE must empty for no reference to be left without its row.
func (b *binder) withReferring(tables []*catalog.Table, cascade bool) ([]*catalog.Table, error) {
	for i := 0; i < len(tables); i++ {
		for _, key := range catalog.KeysOf(b.Catalog, tables[i]).Referring {
			referring := b.Catalog.ByID(key.Table).(*catalog.Table)
			switch {
			case key.Unenforced || slices.ContainsFunc(tables, func(emptied *catalog.Table) bool { return referring.IsWithin(emptied.ID) }):
			case cascade:
				b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, `truncate cascades to table "%s"`, referring.Name.Name)
				tables = append(tables, referring)
			default:
				return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, referring.Name.Name, tables[i].Name.Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, referring.Name.Name)
			}
		}
	}
	return tables, nil
}

// keepReferences fails if the foreign key of another table relies on a key that a table did not have.
func (r *restoration) keepReferences() error {
	for _, key := range catalog.KeysOf(r.Catalog, r.now).Referring {
		had := slices.ContainsFunc(r.keysCovering(key.Constraint, r.was), isImmediate) && r.checkKeyTypes(key, r.was) == nil
		if !had && !key.Unenforced && key.Table != r.now.ID {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot restore "%s" because other objects depend on it`, r.name.Name).
				WithDetail("Constraint %s relies on a key that the table did not have.", key.Name)
		}
	}
	return nil
}
