package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// nouns gives catalog.Noun of each kind of object that is a relation.
var nouns = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_TABLE: "table", pg.ObjectType_OBJECT_VIEW: "view", pg.ObjectType_OBJECT_MATVIEW: "materialized view",
	pg.ObjectType_OBJECT_SEQUENCE: "sequence", pg.ObjectType_OBJECT_INDEX: "index", pg.ObjectType_OBJECT_TYPE: "type",
}

func objectKind(t pg.ObjectType) string {
	return strings.ToUpper(cmp.Or(nouns[t], strings.ReplaceAll(strings.TrimPrefix(t.String(), "OBJECT_"), "_", " ")))
}

func wrongKind(name string, kind pg.ObjectType) *sqlerr.Error {
	article := "a"
	if kind == pg.ObjectType_OBJECT_INDEX {
		article = "an"
	}
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not %s %s`, name, article, nouns[kind])
}

// alterable finds what ALTER names, which for ALTER TABLE is any relation. It returns nil if that is missing and may be.
func (b *binder) alterable(rv *pg.RangeVar, kind pg.ObjectType, missingOK bool) (catalog.Relation, error) {
	if kind == pg.ObjectType_OBJECT_TYPE {
		t, err := b.lookupType(parse.RelationPath(rv))
		if err != nil {
			return nil, err
		} else if t.PartOf != 0 {
			return nil, sqlerr.Unsupported("altering a type that is a part of another object")
		}
		return t, b.requireOwner(t)
	}
	relation, err := b.LookupRelation(rv)
	switch _, isVirtual := relation.(*catalog.Virtual); {
	case missingOK && sqlerr.Is(err, sqlerr.UndefinedTable):
		b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, `relation "%s" does not exist, skipping`, rv.Relname)
		return nil, nil
	case isVirtual:
		return nil, systemCatalog(rv.Relname)
	case err != nil:
		return nil, sqlerr.Unlocated(err)
	}
	if err := b.requireOwner(relation); err != nil {
		return nil, err
	} else if kind == pg.ObjectType_OBJECT_TABLE && catalog.IsType(relation) {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a composite type`, rv.Relname).WithHint("Use ALTER TYPE instead.")
	} else if kind != pg.ObjectType_OBJECT_TABLE && nouns[kind] != "" && nouns[kind] != catalog.Noun(relation) {
		return nil, wrongKind(rv.Relname, kind)
	}
	return relation, nil
}

func systemCatalog(name string) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, name)
}

func (b *binder) alterTable(n *pg.AlterTableStmt) (*statement.Statement, error) {
	tag := "ALTER " + objectKind(n.Objtype)
	if nouns[n.Objtype] == "" {
		return nil, sqlerr.Unsupported("%s", tag)
	} else if n.Objtype == pg.ObjectType_OBJECT_INDEX {
		b.skipStorage("ALTER INDEX") // it can only tune an index, or attach it to another
		return statement.New(tag), nil
	}
	relation, err := b.alterable(n.Relation, n.Objtype, n.MissingOk)
	if relation == nil {
		return statement.New(tag), err
	}
	switch first := n.Cmds[0].GetAlterTableCmd(); first.Subtype {
	case pg.AlterTableType_AT_AttachPartition:
		return b.attachPartition(n.Relation, first.Def.GetPartitionCmd())
	case pg.AlterTableType_AT_DetachPartition:
		return b.detachPartition(n.Relation, first.Def.GetPartitionCmd())
	}
	var owner *pg.RoleSpec
	actions := slices.DeleteFunc(slices.Clone(n.Cmds), func(node *pg.Node) bool {
		owner = cmp.Or(node.GetAlterTableCmd().Newowner, owner)
		return node.GetAlterTableCmd().Newowner != nil
	})
	stmt := statement.New(tag)
	if len(actions) > 0 {
		stmt.Steps, err = b.alterations(relation, !n.Relation.Inh, actions)
	}
	if err != nil || owner == nil {
		return stmt, err
	}
	return b.setOwner(stmt, relation.Describe().ID, owner)
}

func (b *binder) alterations(relation catalog.Relation, only bool, actions []*pg.Node) ([]statement.Step, error) {
	table, isTable := relation.(*catalog.Table)
	if view, isView := relation.(*catalog.View); isView {
		return b.alterView(view, actions)
	} else if !isTable {
		return nil, b.unsupportedAction(actions[0].GetAlterTableCmd())
	}
	slices.SortStableFunc(actions, func(x, y *pg.Node) int { return passOf(x.GetAlterTableCmd()) - passOf(y.GetAlterTableCmd()) })
	a, err := b.newAlteration(table, only)
	for i := 0; err == nil && i < len(actions); i++ {
		err = a.act(actions[i].GetAlterTableCmd())
	}
	if err != nil {
		return nil, err
	}
	return a.finish()
}

// passOf orders the actions of one ALTER TABLE as PostgreSQL does, however they were written.
func passOf(n *pg.AlterTableCmd) int {
	const drops, retypes, columns, notNulls, additions, rest = 0, 1, 2, 3, 4, 5
	switch n.Subtype {
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_DropConstraint, pg.AlterTableType_AT_DropNotNull,
		pg.AlterTableType_AT_DropExpression, pg.AlterTableType_AT_DropIdentity:
		return drops
	case pg.AlterTableType_AT_AlterColumnType:
		return retypes
	case pg.AlterTableType_AT_AddColumn:
		return columns
	case pg.AlterTableType_AT_SetNotNull:
		return notNulls
	case pg.AlterTableType_AT_ColumnDefault:
		if n.Def == nil {
			return drops
		}
		return additions
	case pg.AlterTableType_AT_AddConstraint, pg.AlterTableType_AT_AddIdentity:
		return additions
	}
	return rest
}
