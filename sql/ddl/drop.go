package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) drop(n *pg.DropStmt) (*statement.Statement, error) {
	if n.RemoveType != pg.ObjectType_OBJECT_SCHEMA && n.RemoveType != pg.ObjectType_OBJECT_EXTENSION && nouns[n.RemoveType] == "" {
		return nil, sqlerr.Unsupported("%s", b.CommandName())
	}
	drop := &statement.Drop{Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, object := range n.Objects {
		id, err := b.dropped(object, n.RemoveType)
		switch {
		case n.MissingOk && (sqlerr.Is(err, sqlerr.UndefinedTable) || sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.InvalidSchemaName)):
			b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "%s, skipping", err)
		case err != nil:
			return nil, err
		default:
			drop.IDs = append(drop.IDs, id)
		}
	}
	steps, err := b.dropReliant(drop)
	stmt := statement.New("DROP "+objectKind(n.RemoveType), steps...)
	if len(drop.IDs) > 0 {
		stmt.Steps = append(stmt.Steps, drop)
	}
	return stmt, err
}

// dropped finds one of the objects of a DROP.
func (b *binder) dropped(object *pg.Node, kind pg.ObjectType) (catalog.ID, error) {
	if find := map[pg.ObjectType]func(string) (*access.Object, error){
		pg.ObjectType_OBJECT_SCHEMA: b.ownedSchema, pg.ObjectType_OBJECT_EXTENSION: b.ownedExtension,
	}[kind]; find != nil {
		found, err := find(object.GetString_().GetSval())
		if err != nil {
			return 0, err
		}
		return found.ID, nil
	}
	name, err := b.SplitName(parse.Words(slices.Concat(object.GetList().GetItems(), object.GetTypeName().GetNames())), parse.Nowhere)
	if err != nil {
		return 0, err
	}
	relation, err := b.droppable(name, kind)
	if err != nil {
		return 0, err
	} else if object.GetTypeName().GetArrayBounds() != nil {
		return 0, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop type %s[] because type %[1]s requires it", name.Name)
	}
	return relation.Describe().ID, nil
}

func (b *binder) droppable(name catalog.Name, kind pg.ObjectType) (catalog.Relation, error) {
	relation := b.Search(name, func(relation catalog.Relation) bool {
		if kind == pg.ObjectType_OBJECT_TYPE {
			return catalog.HasType(relation)
		}
		return catalog.IsRelation(relation)
	})
	if err := b.CheckUsage(name, relation); err != nil {
		return nil, err
	}
	switch relation := relation.(type) {
	case nil:
		code := sqlerr.UndefinedTable
		if name.Schema != "" && !b.Catalog.HasSchema(name.Schema) {
			return nil, bind.UndefinedSchema(name.Schema)
		} else if kind == pg.ObjectType_OBJECT_INDEX && b.keyWithIndex(name) != nil {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop index %s because constraint %[1]s requires it", name.Name).
				WithHint("You can drop the constraint instead.")
		} else if kind == pg.ObjectType_OBJECT_TYPE || kind == pg.ObjectType_OBJECT_INDEX {
			code = sqlerr.UndefinedObject
		}
		return nil, sqlerr.New(code, `%s "%s" does not exist`, nouns[kind], name.Name)
	case *catalog.Virtual:
		return nil, systemCatalog(name.Name)
	case *catalog.Type:
		if whole := b.Catalog.ByID(relation.PartOf); whole != nil {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop type %s because %s %s requires it", name.Name, catalog.Noun(whole), whole.Describe().Name.Name)
		}
	case *catalog.Sequence:
		if relation.Identity {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop sequence %s because its identity column requires it", name.Name)
		}
	}
	if actual := catalog.Noun(relation); actual != nouns[kind] && kind == pg.ObjectType_OBJECT_TYPE {
		return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop type %s because %s %[1]s requires it", name.Name, actual).
			WithHint("You can drop %s %s instead.", actual, name.Name)
	} else if actual != nouns[kind] {
		return nil, wrongKind(name.Name, kind).WithHint("Use DROP %s to remove it.", strings.ToUpper(actual))
	}
	return relation, b.requireToDrop(relation)
}

func (b *binder) truncate(n *pg.TruncateStmt) (*statement.Statement, error) {
	tables, err := parse.Map(n.Relations, func(node *pg.Node) (*catalog.Table, error) { return b.LookupTable(node.GetRangeVar()) })
	for _, table := range tables {
		err = cmp.Or(err, b.requireOn(access.Truncate, table))
	}
	if err == nil {
		tables, err = b.withReferring(tables, n.Behavior == pg.DropBehavior_DROP_CASCADE)
	}
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	stmt := statement.New("TRUNCATE TABLE")
	for _, table := range tables {
		stmt.Steps = append(stmt.Steps, &statement.ClaimRows{Table: table.ID, Leaving: true}, &statement.Truncate{Table: table.ID})
		err = cmp.Or(err, b.requireOn(access.Truncate, table))
		if !n.RestartSeqs {
			continue
		}
		for _, sequence := range b.ownedSequences(table) {
			stmt.Steps, err = append(stmt.Steps, &statement.Restart{Sequence: sequence.ID, Value: &sequence.Start}), cmp.Or(err, b.requireOwner(sequence))
		}
	}
	return stmt, err
}
