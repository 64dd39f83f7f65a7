package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (b *binder) createSchema(n *pg.CreateSchemaStmt) (Statement, error) {
	name := n.Schemaname
	owner, err := b.role(n.Authrole)
	if err == nil && owner != 0 {
		name, err = cmp.Or(name, b.Actor.As(owner).Self().Name), b.Actor.RequireCanBecome(owner)
	}
	switch err, exists := cmp.Or(err, b.requireOnDatabase(access.Create)), b.Catalog.HasSchema(name); {
	case err != nil:
		return nil, err
	case len(n.SchemaElts) > 0:
		return nil, sqlerr.Unsupported("CREATE SCHEMA with statements inside it")
	case exists && n.IfNotExists:
		b.notify(Notice, sqlerr.DuplicateSchema, `schema "%s" already exists, skipping`, name)
		return &Nothing{Tag: "CREATE SCHEMA"}, nil
	}
	return &CreateSchema{Name: name, Owner: owner}, b.checkSchemaName(name)
}

// checkSchemaName refuses a name that a schema cannot take.
func (b *binder) checkSchemaName(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name).WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	} else if b.Catalog.HasSchema(name) {
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, name)
	}
	return nil
}

func (b *binder) drop(n *pg.DropStmt) (Statement, error) {
	if n.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
		return b.dropSchemas(n)
	} else if nouns[n.RemoveType] != "" {
		return b.dropRelations(n)
	}
	return nil, sqlerr.Unsupported("%s", b.commandName())
}

func (b *binder) dropSchemas(n *pg.DropStmt) (Statement, error) {
	drop := &DropSchemas{Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, name := range words(n.Objects) {
		switch exists := b.Catalog.HasSchema(name); {
		case !exists && !n.MissingOk:
			return nil, undefinedSchema(name)
		case !exists:
			b.notify(Notice, sqlerr.SuccessfulCompletion, `schema "%s" does not exist, skipping`, name)
		case b.requireSchemaOwner(name) != nil:
			return nil, b.requireSchemaOwner(name)
		case !slices.Contains(drop.Names, name):
			drop.Names = append(drop.Names, name)
		}
	}
	if len(drop.Names) == 0 {
		return &Nothing{Tag: "DROP SCHEMA"}, nil
	}
	return drop, nil
}

func (b *binder) dropRelations(n *pg.DropStmt) (Statement, error) {
	drop := &DropRelations{Tag: "DROP " + objectKind(n.RemoveType), Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, object := range n.Objects {
		name, err := b.splitName(words(slices.Concat(object.GetList().GetItems(), object.GetTypeName().GetNames())), nowhere)
		if err != nil {
			return nil, err
		}
		relation, err := b.droppable(name, n.RemoveType)
		switch {
		case n.MissingOk && (sqlerr.Is(err, sqlerr.UndefinedTable) || sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.InvalidSchemaName)):
			b.notify(Notice, sqlerr.SuccessfulCompletion, "%s, skipping", err)
		case err != nil:
			return nil, err
		case !slices.Contains(drop.Relations, relation):
			drop.Relations = append(drop.Relations, relation)
		}
	}
	if len(drop.Relations) == 0 {
		return &Nothing{Tag: drop.Tag}, nil
	}
	return drop, nil
}

func (b *binder) droppable(name catalog.Name, kind pg.ObjectType) (catalog.Relation, error) {
	relation := b.search(name, func(relation catalog.Relation) bool { return isEnum(relation) == (kind == pg.ObjectType_OBJECT_TYPE) })
	if err := b.requireToName(name, relation); err != nil {
		return nil, err
	}
	switch relation := relation.(type) {
	case nil:
		code := sqlerr.UndefinedTable
		if name.Schema != "" && !b.Catalog.HasSchema(name.Schema) {
			return nil, undefinedSchema(name.Schema)
		} else if kind == pg.ObjectType_OBJECT_TYPE || kind == pg.ObjectType_OBJECT_INDEX {
			code = sqlerr.UndefinedObject
		}
		return nil, sqlerr.New(code, `%s "%s" does not exist`, nouns[kind], name.Name)
	case *catalog.Virtual:
		return nil, systemCatalog(name.Name)
	case *catalog.Sequence:
		if relation.Identity {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop sequence %s because its identity column requires it", name.Name)
		}
	}
	if actual := catalog.Noun(relation); actual != nouns[kind] {
		return nil, wrongKind(name.Name, kind).WithHint("Use DROP %s to remove it.", strings.ToUpper(actual))
	}
	return relation, b.requireToDrop(relation)
}

func (b *binder) truncate(n *pg.TruncateStmt) (Statement, error) {
	tables, err := mapAll(n.Relations, func(node *pg.Node) (*catalog.Table, error) { return b.lookupTable(node.GetRangeVar()) })
	if err != nil {
		return nil, unlocated(err)
	}
	stmt := &Truncate{Tables: tables}
	for _, table := range tables {
		if b.need(access.Truncate, table); !n.RestartSeqs {
			continue
		}
		for _, sequence := range b.ownedSequences(table) {
			stmt.Restarts, err = append(stmt.Restarts, Restart{sequence.ID, &sequence.Start}), cmp.Or(err, b.requireOwner(sequence))
		}
	}
	return stmt, err
}
