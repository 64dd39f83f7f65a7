package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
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

func configure(tag string, role, database catalog.ID, n *pg.VariableSetStmt) (Statement, error) {
	stmt := &Configure{Tag: tag, Role: role, Database: database, Assignment: Assignment{Default: true}}
	bound, err := set(n)
	if assignments, named := bound.(*Set); named && err == nil {
		stmt.Assignment = assignments.Assignments[0]
	}
	return stmt, err
}

func (b *binder) alterSystem(n *pg.AlterSystemStmt) (Statement, error) {
	return configure("ALTER SYSTEM", 0, 0, n.Setstmt)
}
