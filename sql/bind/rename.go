package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// renaming binds an ALTER that changes only names.
func (b *binder) renaming(rv *pg.RangeVar, kind pg.ObjectType, missingOK bool, change func(catalog.Relation) error) (Statement, error) {
	if nouns[kind] == "" {
		return nil, sqlerr.Unsupported("%s", b.commandName())
	}
	tag := "ALTER " + objectKind(kind)
	old, err := b.alterable(rv, kind, missingOK)
	if old == nil {
		return &Nothing{Tag: tag}, err
	}
	changed := catalog.Copy(old)
	if err := change(changed); err != nil {
		return nil, err
	}
	name := changed.Describe().Name
	if holder := b.Catalog.Relation(name); holder != nil && name != old.Describe().Name {
		if _, isSequence := old.(*catalog.Sequence); isSequence && isEnum(holder) { // only CREATE SEQUENCE minds that
			return nil, nameTaken("type", changed)
		}
		return nil, nameTaken(catalog.Noun(old), holder)
	}
	followers, err := b.followers(old, changed)
	return &Alter{Tag: tag, Relations: append([]catalog.Relation{changed}, followers...)}, err
}

// subjectOf returns the name that a statement gives, which for a type is a list.
func subjectOf(rv *pg.RangeVar, object *pg.Node) *pg.RangeVar {
	if path := words(object.GetList().GetItems()); len(path) > 0 {
		path = append([]string{"", ""}, path...)[len(path)-1:]
		return &pg.RangeVar{Catalogname: path[0], Schemaname: path[1], Relname: path[2], Location: nowhere}
	}
	return rv
}

func (b *binder) renameSchema(from, to string) (Statement, error) {
	if !b.Catalog.HasSchema(from) {
		return nil, undefinedSchema(from)
	} else if err := cmp.Or(b.requireSchemaOwner(from), b.requireOnDatabase(access.Create), b.checkSchemaName(to)); err != nil {
		return nil, err
	}
	after := future{}
	for _, relation := range b.Catalog.RelationsIn(from) {
		moved := catalog.Copy(relation)
		moved.Describe().Name.Schema, after[moved.Describe().ID] = to, moved
	}
	followers, err := b.following(after)
	return &RenameSchema{From: from, To: to, Followers: followers}, err
}

// family returns a relation and its partitions.
func (b *binder) family(relation catalog.Relation) []*catalog.Header {
	members := []*catalog.Header{relation.Describe()}
	if table, isTable := relation.(*catalog.Table); isTable {
		for _, p := range table.Partitioning.Partitions {
			members = append(members, &table.Member(p).Header)
		}
	}
	return members
}

func (b *binder) rename(n *pg.RenameStmt) (Statement, error) {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_DATABASE:
		return &RenameDatabase{From: n.Subname, To: n.Newname}, cmp.Or(b.requireDatabaseOwner(n.Subname), b.requireCreateDB("rename"))
	case pg.ObjectType_OBJECT_SCHEMA:
		return b.renameSchema(n.Subname, n.Newname)
	case pg.ObjectType_OBJECT_COLUMN:
		return b.renaming(n.Relation, n.RelationType, n.MissingOk, func(changed catalog.Relation) error {
			if table, ok := changed.(*catalog.Table); ok && columnPosition(table.Columns, n.Subname) >= 0 &&
				(table.Parent != nil || !n.Relation.Inh && len(table.Partitioning.Partitions) > 0) {
				return inheritanceError(table, "RENAME COLUMN")
			}
			return b.renameColumn(changed, n.Subname, n.Newname)
		})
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
		return b.requireOnSchema(access.Create, name.Schema)
	})
}

func (b *binder) setSchema(n *pg.AlterObjectSchemaStmt) (Statement, error) {
	return b.renaming(subjectOf(n.Relation, n.Object), n.ObjectType, n.MissingOk, func(changed catalog.Relation) error {
		name := &changed.Describe().Name
		if name.Schema == catalog.TempSchema || n.Newschema == catalog.TempSchema {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
		} else if !b.Catalog.HasSchema(n.Newschema) {
			return undefinedSchema(n.Newschema)
		} else if belongsTo(changed) != 0 {
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot move %s "%s" into another schema without its table`, catalog.Noun(changed), name.Name)
		}
		name.Schema = n.Newschema
		return b.requireOnSchema(access.Create, name.Schema)
	})
}

func (b *binder) renameColumn(relation catalog.Relation, from, to string) error {
	header := relation.Describe()
	place := columnPosition(header.Columns, from)
	if place < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, from)
	} else if columnPosition(header.Columns, to) >= 0 {
		return existingColumn(header, to)
	}
	before := *header
	before.Columns = slices.Clone(header.Columns)
	header.Columns[place].Name = to
	switch relation := relation.(type) {
	case *catalog.View:
		relation.Query = withColumnNames(relation.Query, header)
	case *catalog.Table:
		if m := relation.Materialized; m != nil {
			m.Query = withColumnNames(m.Query, header)
		}
		return b.restateTable(&before, relation)
	default:
		return sqlerr.New(sqlerr.WrongObjectType, `cannot rename columns of relation "%s"`, header.Name.Name)
	}
	return nil
}

func existingColumn(relation *catalog.Header, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, relation.Name.Name)
}

func renameConstraint(relation catalog.Relation, from, to string) error {
	table, isTable := relation.(*catalog.Table)
	if !isTable || constraintPosition(table, from) < 0 {
		return undefinedConstraint(relation.Describe(), from)
	} else if table.Inherits(from) {
		return inheritanceError(table, "RENAME CONSTRAINT")
	} else if constraintPosition(table, to) >= 0 {
		return duplicateConstraint(table, to)
	}
	for _, p := range table.Partitioning.Partitions {
		if member := table.Member(p); constraintPosition(member, to) >= 0 {
			return duplicateConstraint(member, to)
		}
	}
	editPartitions(table, func(p *catalog.Partition) {
		if at := slices.Index(p.Verified, from); at >= 0 {
			p.Verified[at] = to
		}
	})
	table.Constraints[constraintPosition(table, from)].Name = to
	return nil
}

func undefinedConstraint(relation *catalog.Header, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, relation.Name.Name)
}
