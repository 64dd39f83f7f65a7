package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func objectKind(t pg.ObjectType) string {
	return strings.ReplaceAll(strings.TrimPrefix(t.String(), "OBJECT_"), "_", " ")
}

// alterable finds what ALTER names. It returns nil if that is missing and may be.
func (b *binder) alterable(rv *pg.RangeVar, kind pg.ObjectType, missingOK bool) (catalog.Relation, error) {
	relation, err := b.lookupRelation(rv)
	if missingOK && sqlerr.Is(err, sqlerr.UndefinedTable) {
		b.notify(Notice, sqlerr.SuccessfulCompletion, `relation "%s" does not exist, skipping`, rv.Relname)
		return nil, nil
	}
	switch relation.(type) {
	case *catalog.Virtual:
		return nil, systemCatalog(rv.Relname)
	case *catalog.Table:
		if kind == pg.ObjectType_OBJECT_VIEW {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, rv.Relname)
		}
	}
	return relation, unlocated(err)
}

func systemCatalog(name string) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, name)
}

func (b *binder) alterTable(n *pg.AlterTableStmt) (Statement, error) {
	tag := "ALTER " + objectKind(n.Objtype)
	if n.Objtype != pg.ObjectType_OBJECT_TABLE && n.Objtype != pg.ObjectType_OBJECT_VIEW {
		return nil, sqlerr.Unsupported("%s", tag)
	}
	relation, err := b.alterable(n.Relation, n.Objtype, n.MissingOk)
	if relation == nil {
		return &Nothing{Tag: tag}, err
	}
	switch first := n.Cmds[0].GetAlterTableCmd(); first.Subtype {
	case pg.AlterTableType_AT_AttachPartition:
		return b.attachPartition(n.Relation, first.Def.GetPartitionCmd())
	case pg.AlterTableType_AT_DetachPartition:
		return b.detachPartition(n.Relation, first.Def.GetPartitionCmd())
	}
	actions := slices.DeleteFunc(slices.Clone(n.Cmds), func(node *pg.Node) bool {
		owner := node.GetAlterTableCmd().Newowner
		if owner != nil && err == nil {
			err = b.checkOwner(owner)
		}
		return owner != nil
	})
	table, isTable := relation.(*catalog.Table)
	if err != nil || len(actions) == 0 {
		return &Nothing{Tag: tag}, err
	} else if !isTable {
		return nil, b.unsupportedAction(actions[0].GetAlterTableCmd())
	}
	a, err := b.newAlteration(table)
	for i := 0; err == nil && i < len(actions); i++ {
		err = a.act(actions[i].GetAlterTableCmd())
	}
	if err != nil {
		return nil, err
	}
	return a.finish()
}

// checkOwner accepts OWNER TO the one role that there is.
func (b *binder) checkOwner(role *pg.RoleSpec) error {
	if role.Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
		return sqlerr.New(sqlerr.UndefinedObject, `role "public" does not exist`)
	}
	if role.Roletype == pg.RoleSpecType_ROLESPEC_CSTRING && (b.Env.Session == nil || role.Rolename != b.Env.Session.User()) {
		return sqlerr.New(sqlerr.UndefinedObject, `role "%s" does not exist`, role.Rolename)
	}
	return nil
}

func (b *binder) alterOwner(n *pg.AlterOwnerStmt) (Statement, error) {
	if n.ObjectType != pg.ObjectType_OBJECT_SCHEMA {
		return nil, sqlerr.Unsupported("ALTER %s", objectKind(n.ObjectType))
	} else if name := n.Object.GetString_().Sval; !b.Catalog.HasSchema(name) {
		return nil, undefinedSchema(name)
	}
	return &Nothing{Tag: "ALTER SCHEMA"}, b.checkOwner(n.Newowner)
}

// lock binds the weakest LOCK, which asks only for what a snapshot gives anyway.
func (b *binder) lock(n *pg.LockStmt) (Statement, error) {
	const accessShare = 1
	if n.Mode != accessShare {
		return nil, sqlerr.Unsupported("LOCK in a mode other than ACCESS SHARE")
	}
	_, err := mapAll(n.Relations, func(node *pg.Node) (catalog.Relation, error) { return b.lookupRelation(node.GetRangeVar()) })
	return &Nothing{Tag: "LOCK TABLE"}, unlocated(err)
}

func (b *binder) comment(n *pg.CommentStmt) (Statement, error) {
	comment, path := &Comment{Text: n.Comment}, words(n.Object.GetList().GetItems())
	var column string
	switch n.Objtype {
	case pg.ObjectType_OBJECT_SCHEMA:
		if comment.Schema = n.Object.GetString_().Sval; !b.Catalog.HasSchema(comment.Schema) {
			return nil, undefinedSchema(comment.Schema)
		}
		return comment, nil
	case pg.ObjectType_OBJECT_COLUMN:
		if path, column = path[:len(path)-1], path[len(path)-1]; len(path) == 0 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "column name must be qualified")
		}
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW:
	default:
		return nil, sqlerr.Unsupported("COMMENT ON %s", objectKind(n.Objtype))
	}
	name, err := b.splitName(path, nowhere)
	if err != nil {
		return nil, err
	}
	relation, err := b.alterable(&pg.RangeVar{Schemaname: name.Schema, Relname: name.Name}, n.Objtype, false)
	if err != nil {
		return nil, err
	} else if _, isView := relation.(*catalog.View); isView && n.Objtype == pg.ObjectType_OBJECT_TABLE {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, name.Name)
	}
	comment.Relation = relation.Describe()
	if column != "" {
		place := columnPosition(comment.Relation.Columns, column)
		if place < 0 {
			return nil, undefinedColumnOf(comment.Relation, column)
		}
		comment.Column = comment.Relation.Columns[place].ID
	}
	return comment, nil
}
