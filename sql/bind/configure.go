package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Configure stores or removes a setting's default.
type Configure struct {
	Tag string // ALTER SYSTEM, ALTER ROLE or ALTER DATABASE
	// Role and Database say for whose sessions; 0 is all.
	Role, Database catalog.ID
	// Assignment has no name for RESET ALL.
	Assignment
}

func (*Configure) statement() {}

func (b *binder) configure(tag string, role, database catalog.ID, n *pg.VariableSetStmt) (_ Statement, err error) {
	stmt := &Configure{Tag: tag, Role: role, Database: database, Assignment: Assignment{Name: n.Name}}
	switch n.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		stmt.Value, err = settingValue(n.Name, n.Args)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		stmt.Value, err = b.Env.Session.Setting(n.Name)
	case pg.VariableSetKind_VAR_SET_MULTI:
		err = sqlerr.Unsupported("%s ... SET %s", tag, n.Name)
	default:
		stmt.Default = true
	}
	return stmt, err
}

func (b *binder) alterSystem(n *pg.AlterSystemStmt) (Statement, error) {
	if err := b.requireSuperuser("perform ALTER SYSTEM"); err != nil {
		return nil, err
	}
	return b.configure("ALTER SYSTEM", 0, 0, n.Setstmt)
}

func (b *binder) alterDatabaseSet(tag, name string, n *pg.VariableSetStmt) (Statement, error) {
	database, err := b.database(name)
	if err == nil {
		err = b.Actor.RequireOwner(database)
	}
	if err != nil {
		return nil, err
	}
	return b.configure(tag, 0, database.ID, n)
}

func (b *binder) alterRoleSet(n *pg.AlterRoleSetStmt) (Statement, error) {
	const tag = "ALTER ROLE"
	if n.Role == nil && n.Database != "" {
		return b.alterDatabaseSet(tag, n.Database, n.Setstmt)
	}
	role, err := b.role(n.Role)
	switch {
	case err != nil || role == b.Actor.ID:
	case role == 0:
		err = b.requireSuperuser("alter a setting for every role")
	default:
		other := b.Actor.As(role).Self()
		err = cmp.Or(access.CheckUnreserved(other.Name), b.Actor.RequireManager(other, "alter"))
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
