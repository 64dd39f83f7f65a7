package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) comment(n *pg.CommentStmt) (*statement.Statement, error) {
	path, column := parse.Words(n.Object.GetList().GetItems()), ""
	switch n.Objtype {
	case pg.ObjectType_OBJECT_SCHEMA:
		return commentOnObject(b.ownedSchema, n)
	case pg.ObjectType_OBJECT_DATABASE:
		return commentOnObject(b.ownedDatabase, n)
	case pg.ObjectType_OBJECT_EXTENSION:
		return b.commentOnExtension(n)
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return b.commentOnConstraint(path[:len(path)-1], path[len(path)-1], n.Comment)
	case pg.ObjectType_OBJECT_COLUMN:
		path, column = path[:len(path)-1], path[len(path)-1]
		if len(path) == 0 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "column name must be qualified")
		}
	case pg.ObjectType_OBJECT_TYPE:
		path = parse.Words(n.Object.GetTypeName().Names)
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_MATVIEW, pg.ObjectType_OBJECT_SEQUENCE, pg.ObjectType_OBJECT_INDEX:
	default:
		return nil, sqlerr.Unsupported("COMMENT ON %s", objectKind(n.Objtype))
	}
	name, err := b.SplitName(path, parse.Nowhere)
	if err != nil {
		return nil, err
	}
	if n.Objtype == pg.ObjectType_OBJECT_INDEX && b.tableOfKeyIndex(rangeVar(name)) != nil {
		return nil, sqlerr.Unsupported("a comment on the index of a key").WithHint("Use COMMENT ON CONSTRAINT.")
	}
	relation, err := b.alterable(rangeVar(name), n.Objtype, false)
	if err != nil {
		return nil, err
	} else if column == "" && catalog.Noun(relation) != nouns[n.Objtype] {
		return nil, wrongKind(name.Name, n.Objtype)
	}
	header := relation.Describe()
	comment := &statement.Comment{Object: header.ID, Text: n.Comment}
	if column != "" {
		place := header.Find(column)
		if place < 0 {
			return nil, bind.UndefinedColumn(header, column)
		}
		comment.Column = header.Columns[place].ID
	}
	return statement.New("COMMENT", comment), nil
}

func commentOnObject(find func(name string) (*access.Object, error), n *pg.CommentStmt) (*statement.Statement, error) {
	object, err := find(n.Object.GetString_().Sval)
	if err != nil {
		return nil, err
	}
	return statement.New("COMMENT", &statement.Comment{Object: object.ID, Text: n.Comment}), nil
}

func (b *binder) commentOnConstraint(path []string, constraint, text string) (*statement.Statement, error) {
	name, err := b.SplitName(path, parse.Nowhere)
	if err != nil {
		return nil, err
	}
	relation, err := b.alterable(rangeVar(name), pg.ObjectType_OBJECT_TABLE, false)
	if err != nil {
		return nil, err
	}
	table, isTable := catalog.Copy(relation).(*catalog.Table)
	if !isTable || table.FindConstraint(constraint) < 0 {
		return nil, undefinedConstraint(relation.Describe(), constraint)
	}
	table.Constraints[table.FindConstraint(constraint)].Comment = text
	return statement.New("COMMENT", replace(table)), nil
}
