package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/extension"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// createExtension takes CREATE on the database, and on the schema. PostgreSQL trusts all that are built in but pg_stat_statements.
func (b *binder) createExtension(n *pg.CreateExtensionStmt) (*statement.Statement, error) {
	stmt, available := statement.New("CREATE EXTENSION"), extension.Named(n.Extname)
	if available == nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `extension "%s" is not available`, n.Extname).WithHint("pg_available_extensions lists those that are.")
	} else if n.Extname == extension.PLpgSQL || b.FindExtension(n.Extname) != nil {
		return stmt, b.skipIf(n.IfNotExists, sqlerr.New(sqlerr.DuplicateObject, `extension "%s" already exists`, n.Extname))
	} else if err := b.requireToCreateSchema(); err != nil {
		return nil, err
	}
	if n.Extname == extension.StatStatements {
		if err := b.requireSuperuser(`create extension "` + n.Extname + `"`); err != nil {
			return nil, err
		}
	}
	options, err := parse.ReadOptions(n.Options)
	if err != nil {
		return nil, err
	}
	name := catalog.Name{Name: n.Extname}
	for _, option := range options {
		if option.Name == "schema" {
			name.Schema = option.Value
		} else if option.Name == "new_version" && option.Value != available.Version {
			return nil, sqlerr.Unsupported(`version "%s" of extension "%s"`, option.Value, n.Extname)
		}
	}
	if catalog.IsBuiltinSchema(name.Schema) || name.Schema == catalog.TempSchema {
		return nil, sqlerr.Unsupported("an extension in the schema %s", name.Schema)
	}
	if name, err = b.creationName(rangeVar(name)); err != nil {
		return nil, err
	}
	made := &catalog.Extension{Header: catalog.Header{Name: name, Comment: available.Comment}}
	stmt.Steps = append(stmt.Steps, create(made))
	if err := b.giveID(&made.Header); err != nil || n.Extname != extension.CIText {
		return stmt, err
	}
	citext, err := b.newType([]string{name.Schema, name.Name}, types.ClassBase)
	if err != nil {
		return nil, err
	}
	citext.PartOf, stmt.Steps = made.ID, append(stmt.Steps, create(citext))
	return stmt, b.giveID(&citext.Header)
}

func (b *binder) ownedExtension(name string) (*access.Object, error) {
	found := b.FindExtension(name)
	switch {
	case name == extension.PLpgSQL:
		return nil, sqlerr.Unsupported(`changing the extension "%s"`, name)
	case found == nil:
		return nil, sqlerr.New(sqlerr.UndefinedObject, `extension "%s" does not exist`, name)
	}
	return b.objectOf(found), b.requireOwner(found)
}

func (b *binder) commentOnExtension(n *pg.CommentStmt) (*statement.Statement, error) {
	// Older dumps have this for every database.
	if n.Object.GetString_().Sval == extension.PLpgSQL && n.Comment == extension.Named(extension.PLpgSQL).Comment {
		return statement.New("COMMENT"), nil
	}
	return commentOnObject(b.ownedExtension, n)
}
