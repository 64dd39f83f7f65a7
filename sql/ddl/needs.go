package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) require(need access.Need) error {
	_, err := b.Require(need)
	return err
}

func (b *binder) privilege(anyOf access.Privileges, object *access.Object) access.Need {
	return access.Need{Kind: access.NeedPrivilege, Role: b.Actor.ID, AnyOf: anyOf, Object: object}
}

func (b *binder) ownership(object *access.Object) access.Need {
	return access.Need{Kind: access.NeedOwnership, Role: b.Actor.ID, Object: object}
}

func (b *binder) objectOf(relation catalog.Relation) *access.Object {
	return access.OfRelation(b.Actor.Catalog, relation)
}

func (b *binder) requireOn(anyOf access.Privileges, relation catalog.Relation) error {
	return b.require(b.privilege(anyOf, b.objectOf(relation)))
}

func (b *binder) requireOwner(relation catalog.Relation) error {
	return b.require(b.ownership(b.objectOf(relation)))
}

func (b *binder) ownedTable(rv *pg.RangeVar) (*catalog.Table, error) {
	table, err := b.LookupTable(rv)
	if err != nil {
		return nil, err
	}
	return table, b.requireOwner(table)
}

// storedSchema returns a schema that can be changed.
func (b *binder) storedSchema(name string) (*access.Object, error) {
	if catalog.IsBuiltinSchema(name) {
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", name)
	}
	if schema := b.Actor.Child(b.Actor.Database, name); schema != nil && b.Catalog.HasSchema(name) {
		return schema, nil
	}
	return nil, bind.UndefinedSchema(name)
}

func (b *binder) ownedSchema(name string) (*access.Object, error) {
	schema, err := b.storedSchema(name)
	if err != nil {
		return nil, err
	}
	return schema, b.require(b.ownership(schema))
}

// toCreateIn returns what it takes to put a relation in a schema.
func (b *binder) toCreateIn(name string) (access.Need, error) {
	if name == catalog.TempSchema {
		return b.privilege(access.Temporary, b.Actor.Object(b.Actor.Database)), nil
	}
	schema, err := b.storedSchema(name)
	return b.privilege(access.Create, schema), err
}

func (b *binder) requireToCreateIn(schema string) error {
	need, err := b.toCreateIn(schema)
	if err != nil {
		return err
	}
	return b.require(need)
}

func (b *binder) requireToCreateSchema() error {
	return b.require(b.privilege(access.Create, b.Actor.Object(b.Actor.Database)))
}

// requireToDrop lets a schema's owner drop whatever is in it.
func (b *binder) requireToDrop(relation catalog.Relation) error {
	schema := b.Actor.Child(b.Actor.Database, relation.Describe().Name.Schema)
	if schema != nil && b.Check(b.ownership(schema)) == nil {
		return b.require(b.ownership(schema))
	}
	return b.requireOwner(relation)
}

func (b *binder) requireSuperuser(to string) error {
	return b.require(access.Need{Kind: access.NeedSuperuser, To: to})
}

func (b *binder) requireCreateDB(verb string) error {
	return b.require(access.Need{Kind: access.NeedCreateDB, To: verb + " database"})
}

func (b *binder) requireCanBecome(role catalog.ID) error {
	return b.require(access.Need{Kind: access.NeedSetRole, Other: role})
}

func (b *binder) database(name string) (*access.Object, error) {
	if database := b.Actor.Child(0, name); database != nil {
		return database, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

func (b *binder) ownedDatabase(name string) (*access.Object, error) {
	database, err := b.database(name)
	if err != nil {
		return nil, err
	}
	return database, b.require(b.ownership(database))
}

// administer returns the step of a change that an access.Admin allows or refuses as it is made.
func (b *binder) administer(change access.Change) statement.Step {
	_ = b.require(access.Need{Kind: access.NeedAdmin}) // it is always met here
	return &statement.Administer{Change: change}
}
