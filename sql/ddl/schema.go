package ddl

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) createSchema(n *pg.CreateSchemaStmt) (*statement.Statement, error) {
	name := n.Schemaname
	owner, err := b.role(n.Authrole)
	if err == nil && owner != 0 {
		name, err = cmp.Or(name, b.Actor.As(owner).Self().Name), b.requireCanBecome(owner)
	}
	switch err, exists := cmp.Or(err, b.requireToCreateSchema()), b.Catalog.HasSchema(name); {
	case err != nil:
		return nil, err
	case len(n.SchemaElts) > 0:
		return nil, sqlerr.Unsupported("CREATE SCHEMA with statements inside it")
	case exists && n.IfNotExists:
		b.Notify(bind.Notice, sqlerr.DuplicateSchema, `schema "%s" already exists, skipping`, name)
		return statement.New("CREATE SCHEMA"), nil
	}
	return statement.New("CREATE SCHEMA", &statement.CreateSchema{Name: name, Owner: cmp.Or(owner, b.Actor.ID)}), b.checkSchemaName(name)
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
