package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// editable returns a copy of a table or view whose columns and constraints may be modified.
func editable(relation catalog.Relation) catalog.Relation {
	if view, isView := relation.(*catalog.View); isView {
		changed := *view
		changed.Columns = slices.Clone(view.Columns)
		return &changed
	}
	changed := *relation.(*catalog.Table)
	changed.Columns, changed.Constraints = slices.Clone(changed.Columns), slices.Clone(changed.Constraints)
	return &changed
}

// renaming binds an ALTER that changes only names.
func (b *binder) renaming(rv *pg.RangeVar, kind pg.ObjectType, missingOK bool, change func(catalog.Relation) error) (Statement, error) {
	tag := "ALTER " + objectKind(kind)
	if kind != pg.ObjectType_OBJECT_TABLE && kind != pg.ObjectType_OBJECT_VIEW {
		return nil, sqlerr.Unsupported("%s", b.commandName())
	}
	old, err := b.alterable(rv, kind, missingOK)
	if old == nil {
		return &Nothing{Tag: tag}, err
	}
	changed := editable(old)
	if err := change(changed); err != nil {
		return nil, err
	}
	if name := changed.Describe().Name; name != old.Describe().Name && b.Catalog.Relation(name) != nil {
		return nil, duplicateRelation(name)
	}
	followers, err := b.followers(old, changed.Describe())
	return &Alter{Tag: tag, Relations: append([]catalog.Relation{changed}, followers...)}, err
}

// followers returns the changed views of a relation, and of its partitions, which share its columns.
func (b *binder) followers(old catalog.Relation, changed *catalog.Header) (views []catalog.Relation, err error) {
	after := map[catalog.ID]*catalog.Header{changed.ID: changed}
	for _, member := range b.family(old)[1:] {
		after[member.ID] = &catalog.Header{ID: member.ID, Name: member.Name, Columns: changed.Columns}
	}
	readers, err := b.readers(old)
	for _, r := range readers {
		if view := r.follow(after); view != nil {
			views = append(views, view)
		}
	}
	return views, err
}

// family returns a relation and its partitions.
func (b *binder) family(relation catalog.Relation) []*catalog.Header {
	members := []*catalog.Header{relation.Describe()}
	if table, isTable := relation.(*catalog.Table); isTable {
		for _, p := range table.Partitioning.Partitions {
			members = append(members, &catalog.Header{ID: p.ID, Name: p.Name, Columns: table.Columns})
		}
	}
	return members
}

func (b *binder) rename(n *pg.RenameStmt) (Statement, error) {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_COLUMN:
		return b.renaming(n.Relation, n.RelationType, n.MissingOk, func(changed catalog.Relation) error {
			return b.renameColumn(changed, n.Subname, n.Newname)
		})
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return b.renaming(n.Relation, pg.ObjectType_OBJECT_TABLE, n.MissingOk, func(changed catalog.Relation) error {
			return renameConstraint(changed, n.Subname, n.Newname)
		})
	}
	return b.renaming(n.Relation, n.RenameType, n.MissingOk, func(changed catalog.Relation) error {
		name := &changed.Describe().Name
		if name.Name == n.Newname {
			return duplicateRelation(*name)
		}
		name.Name = n.Newname
		return nil
	})
}

func (b *binder) setSchema(n *pg.AlterObjectSchemaStmt) (Statement, error) {
	return b.renaming(n.Relation, n.ObjectType, n.MissingOk, func(changed catalog.Relation) error {
		name := &changed.Describe().Name
		if name.Schema == catalog.TempSchema || n.Newschema == catalog.TempSchema {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
		} else if !b.Catalog.HasSchema(n.Newschema) {
			return undefinedSchema(n.Newschema)
		}
		name.Schema = n.Newschema
		return nil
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
		for i, c := range relation.Constraints {
			if c.Kind == catalog.Check {
				restated, err := b.restateCheck(&before, c.Condition, header.Columns)
				if err != nil {
					return err
				}
				relation.Constraints[i].Condition = restated.Condition
			}
		}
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
	} else if constraintPosition(table, to) >= 0 {
		return duplicateConstraint(table, to)
	}
	table.Constraints[constraintPosition(table, from)].Name = to
	return nil
}

func undefinedConstraint(relation *catalog.Header, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, relation.Name.Name)
}
