package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) configure(tag string, role, database catalog.ID, n *pg.VariableSetStmt) (_ *statement.Statement, err error) {
	edit := &statement.Configure{Role: role, Database: database, Assignment: statement.Assignment{Name: n.Name}}
	switch n.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		edit.Value, err = bind.SettingValue(n.Name, n.Args)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		edit.Value, err = b.Env.Session.Setting(n.Name)
	case pg.VariableSetKind_VAR_SET_MULTI:
		err = sqlerr.Unsupported("%s ... SET %s", tag, n.Name)
	default:
		edit.Default = true
	}
	return statement.New(tag, edit), err
}

func (b *binder) alterSystem(n *pg.AlterSystemStmt) (*statement.Statement, error) {
	if err := b.requireSuperuser("perform ALTER SYSTEM"); err != nil {
		return nil, err
	}
	stmt, err := b.configure("ALTER SYSTEM", 0, 0, n.Setstmt)
	stmt.Standalone, stmt.Steps[0].(*statement.Configure).System = true, true
	return stmt, err
}

func (b *binder) alterDatabaseSet(tag, name string, n *pg.VariableSetStmt) (*statement.Statement, error) {
	database, err := b.ownedDatabase(name)
	if err != nil {
		return nil, err
	}
	return b.configure(tag, 0, database.ID, n)
}

func (b *binder) alterRoleSet(n *pg.AlterRoleSetStmt) (*statement.Statement, error) {
	const tag = "ALTER ROLE"
	if n.Role == nil && n.Database != "" {
		return b.alterDatabaseSet(tag, n.Database, n.Setstmt)
	}
	role, err := b.role(n.Role)
	switch {
	case err != nil:
	case role == b.Actor.ID:
		err = b.require(access.Need{Kind: access.NeedNothing})
	case role == 0:
		err = b.requireSuperuser("alter a setting for every role")
	default:
		err = cmp.Or(access.CheckUnreserved(b.Actor.As(role).Self().Name), b.require(access.Need{Kind: access.NeedManagement, Other: role}))
	}
	database := &access.Object{}
	if err == nil && n.Database != "" {
		database, err = b.database(n.Database)
	}
	if err != nil {
		return nil, err
	}
	return b.configure(tag, role, database.ID, n.Setstmt)
}
