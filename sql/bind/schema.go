package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (b *binder) createSchema(n *pg.CreateSchemaStmt) (Statement, error) {
	switch exists := b.Catalog.HasSchema(n.Schemaname); {
	case n.Schemaname == "":
		return nil, sqlerr.Unsupported("CREATE SCHEMA without a name")
	case n.Authrole != nil && b.checkOwner(n.Authrole) != nil:
		return nil, b.checkOwner(n.Authrole)
	case len(n.SchemaElts) > 0:
		return nil, sqlerr.Unsupported("CREATE SCHEMA with statements inside it")
	case strings.HasPrefix(n.Schemaname, "pg_"):
		return nil, sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, n.Schemaname).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	case exists && n.IfNotExists:
		b.notify(Notice, sqlerr.DuplicateSchema, `schema "%s" already exists, skipping`, n.Schemaname)
		return &Nothing{Tag: "CREATE SCHEMA"}, nil
	case exists:
		return nil, sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, n.Schemaname)
	}
	return &CreateSchema{Name: n.Schemaname}, nil
}

func (b *binder) drop(n *pg.DropStmt) (Statement, error) {
	switch n.RemoveType {
	case pg.ObjectType_OBJECT_SCHEMA:
		return b.dropSchemas(n)
	case pg.ObjectType_OBJECT_TABLE:
		return b.dropRelations(n, "table")
	case pg.ObjectType_OBJECT_VIEW:
		return b.dropRelations(n, "view")
	case pg.ObjectType_OBJECT_INDEX:
		b.notify(Notice, sqlerr.SuccessfulCompletion, "Shoal keeps no indexes, skipping")
		return &Nothing{Tag: "DROP INDEX"}, nil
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
		case !slices.Contains(drop.Names, name):
			drop.Names = append(drop.Names, name)
		}
	}
	if len(drop.Names) == 0 {
		return &Nothing{Tag: "DROP SCHEMA"}, nil
	}
	return drop, nil
}

func (b *binder) dropRelations(n *pg.DropStmt, kind string) (Statement, error) {
	drop := &DropRelations{Tag: "DROP " + strings.ToUpper(kind), Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, object := range n.Objects {
		name, err := b.splitName(words(object.GetList().Items), nowhere)
		if err != nil {
			return nil, err
		}
		relation, err := b.droppable(name, kind)
		switch {
		case n.MissingOk && (sqlerr.Is(err, sqlerr.UndefinedTable) || sqlerr.Is(err, sqlerr.InvalidSchemaName)):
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

func (b *binder) droppable(name catalog.Name, kind string) (catalog.Relation, error) {
	relation, actual := b.findRelation(name), "table"
	switch relation.(type) {
	case nil:
		if name.Schema != "" && !b.Catalog.HasSchema(name.Schema) {
			return nil, undefinedSchema(name.Schema)
		}
		return nil, sqlerr.New(sqlerr.UndefinedTable, `%s "%s" does not exist`, kind, name.Name)
	case *catalog.Virtual:
		return nil, systemCatalog(name.Name)
	case *catalog.View:
		actual = "view"
	}
	if actual != kind {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, name.Name, kind).
			WithHint("Use DROP %s to remove a %s.", strings.ToUpper(actual), actual)
	}
	return relation, nil
}

func (b *binder) truncate(n *pg.TruncateStmt) (Statement, error) {
	tables, err := mapAll(n.Relations, func(node *pg.Node) (*catalog.Table, error) { return b.lookupTable(node.GetRangeVar()) })
	return &Truncate{Tables: tables}, unlocated(err)
}

// createIndex checks an index, which is then not built: blocks are pruned by their bounds instead.
func (b *binder) createIndex(n *pg.IndexStmt) (Statement, error) {
	table, err := b.lookupTable(n.Relation)
	if err != nil {
		return nil, unlocated(err)
	}
	for _, node := range slices.Concat(n.IndexParams, n.IndexIncludingParams) {
		if name := node.GetIndexElem().Name; name != "" && columnPosition(table.Columns, name) < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
		}
	}
	if n.Unique {
		b.notify(Warning, sqlerr.Warning, `a unique index is not enforced: table "%s" will accept duplicates`, table.Name.Name)
	}
	b.notify(Notice, sqlerr.SuccessfulCompletion, "Shoal keeps no indexes, skipping")
	return &Nothing{Tag: "CREATE INDEX"}, nil
}
