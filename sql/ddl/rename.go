package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// renaming binds an ALTER that changes only names.
func (b *binder) renaming(rv *pg.RangeVar, kind pg.ObjectType, missingOK bool, change func(catalog.Relation) error) (*statement.Statement, error) {
	if nouns[kind] == "" {
		return nil, sqlerr.Unsupported("%s", b.CommandName())
	}
	tag := "ALTER " + objectKind(kind)
	old, err := b.alterable(rv, kind, missingOK)
	if old == nil {
		return statement.New(tag), err
	}
	changed, _, err := b.resolved(old)
	if err == nil {
		err = change(changed)
	}
	if err != nil {
		return nil, err
	}
	name := changed.Describe().Name
	if holder := b.Catalog.Relation(name); holder != nil && name != old.Describe().Name {
		if _, isSequence := old.(*catalog.Sequence); isSequence && catalog.IsType(holder) { // only CREATE SEQUENCE minds that
			return nil, nameTaken("type", changed)
		}
		return nil, nameTaken(catalog.Noun(old), holder)
	}
	steps, err := b.replaceWithDependents(changed)
	return statement.New(tag, steps...), err
}

// subjectOf returns the name that a statement gives, which for a type is a list.
func subjectOf(rv *pg.RangeVar, object *pg.Node) *pg.RangeVar {
	if path := parse.Words(object.GetList().GetItems()); len(path) > 0 {
		path = append([]string{"", ""}, path...)[len(path)-1:]
		return &pg.RangeVar{Catalogname: path[0], Schemaname: path[1], Relname: path[2], Location: parse.Nowhere}
	}
	return rv
}

func (b *binder) renameSchema(from, to string) (*statement.Statement, error) {
	schema, err := b.ownedSchema(from)
	if err == nil {
		err = cmp.Or(b.requireToCreateSchema(), b.checkSchemaName(to))
	}
	if err != nil {
		return nil, err
	}
	var moved []catalog.ID
	for _, relation := range b.Catalog.RelationsIn(from) {
		moved = append(moved, relation.Describe().ID)
	}
	dependents, err := b.namingDependents(moved)
	stmt := statement.New("ALTER SCHEMA", &statement.RenameSchema{ID: schema.ID, Name: to})
	for _, dependent := range dependents {
		if name := &dependent.Describe().Name; name.Schema == from {
			name.Schema = to
		}
		stmt.Steps = append(stmt.Steps, replace(dependent))
	}
	return stmt, err
}

func (b *binder) rename(n *pg.RenameStmt) (*statement.Statement, error) {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_DATABASE:
		return b.renameDatabase(n.Subname, n.Newname)
	case pg.ObjectType_OBJECT_SCHEMA:
		return b.renameSchema(n.Subname, n.Newname)
	case pg.ObjectType_OBJECT_COLUMN:
		return b.renaming(n.Relation, n.RelationType, n.MissingOk, func(changed catalog.Relation) error {
			if table, ok := changed.(*catalog.Table); ok && table.Find(n.Subname) >= 0 &&
				(table.Parent != nil || !n.Relation.Inh && len(table.Partitioning.Partitions) > 0) {
				return inheritanceError(table, "RENAME COLUMN")
			} else if ok && table.OfType != 0 {
				return errTypedTable("rename column of")
			}
			return renameColumn(changed, n.Subname, n.Newname)
		})
	case pg.ObjectType_OBJECT_INDEX:
		if table := b.tableOfKeyIndex(n.Relation); table != nil {
			stmt, err := b.renaming(rangeVar(table.Name), pg.ObjectType_OBJECT_TABLE, false, func(changed catalog.Relation) error {
				return renameConstraint(changed, n.Relation.Relname, n.Newname)
			})
			if err == nil {
				stmt.Tag = "ALTER INDEX"
			}
			return stmt, err
		}
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return b.renaming(n.Relation, pg.ObjectType_OBJECT_TABLE, n.MissingOk, func(changed catalog.Relation) error {
			return renameConstraint(changed, n.Subname, n.Newname)
		})
	}
	return b.renaming(subjectOf(n.Relation, n.Object), n.RenameType, n.MissingOk, func(changed catalog.Relation) error {
		name := &changed.Describe().Name
		if name.Name == n.Newname {
			return nameTaken(catalog.Noun(changed), changed)
		}
		name.Name = n.Newname
		return b.requireToCreateIn(name.Schema)
	})
}

func (b *binder) setSchema(n *pg.AlterObjectSchemaStmt) (*statement.Statement, error) {
	return b.renaming(subjectOf(n.Relation, n.Object), n.ObjectType, n.MissingOk, func(changed catalog.Relation) error {
		name := &changed.Describe().Name
		if name.Schema == catalog.TempSchema || n.Newschema == catalog.TempSchema {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
		} else if !b.Catalog.HasSchema(n.Newschema) {
			return bind.UndefinedSchema(n.Newschema)
		} else if belongsTo(changed) != 0 {
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot move %s "%s" into another schema without its table`, catalog.Noun(changed), name.Name)
		}
		name.Schema = n.Newschema
		return b.requireToCreateIn(name.Schema)
	})
}

func renameColumn(relation catalog.Relation, from, to string) error {
	header := relation.Describe()
	place := header.Find(from)
	if place < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, from)
	} else if header.Find(to) >= 0 {
		return existingColumn(header, to)
	}
	if _, isSequence := relation.(*catalog.Sequence); isSequence {
		return sqlerr.New(sqlerr.WrongObjectType, `cannot rename columns of relation "%s"`, header.Name.Name)
	}
	header.Columns[place].Name = to
	return nil
}

func existingColumn(relation *catalog.Header, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, relation.Name.Name)
}

func renameConstraint(relation catalog.Relation, from, to string) error {
	table, isTable := relation.(*catalog.Table)
	if !isTable || table.FindConstraint(from) < 0 {
		return undefinedConstraint(relation.Describe(), from)
	} else if table.Inherits(from) {
		return inheritanceError(table, "RENAME CONSTRAINT")
	} else if table.FindConstraint(to) >= 0 {
		return duplicateConstraint(table, to)
	}
	for member := range table.Members() {
		if member.FindConstraint(to) >= 0 {
			return duplicateConstraint(member, to)
		}
	}
	editPartitions(table, func(p *catalog.Partition) {
		if at := slices.Index(p.Verified, from); at >= 0 {
			p.Verified[at] = to
		}
	})
	table.Constraints[table.FindConstraint(from)].Name = to
	return nil
}

func undefinedConstraint(relation *catalog.Header, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, relation.Name.Name)
}
