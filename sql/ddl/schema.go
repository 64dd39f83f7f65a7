package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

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
	case exists && n.IfNotExists:
		b.Notify(bind.Notice, sqlerr.DuplicateSchema, `schema "%s" already exists, skipping`, name)
		return statement.New("CREATE SCHEMA"), nil
	}
	schema := &statement.CreateSchema{Name: name, Owner: cmp.Or(owner, b.Actor.ID)}
	elements, err := b.schemaElements(schema, n.SchemaElts)
	return statement.New("CREATE SCHEMA", append([]statement.Step{schema}, elements...)...), cmp.Or(err, b.checkSchemaName(name))
}

// schemaElements takes sequences first, then tables, views, indexes and the rest, so that each kind can use those before it.
func (b *binder) schemaElements(schema *statement.CreateSchema, nodes []*pg.Node) ([]statement.Step, error) {
	var byKind [5][]statement.Step
	for _, node := range nodes {
		node = proto.CloneOf(node)
		named := []*pg.RangeVar{node.GetCreateSeqStmt().GetSequence(), node.GetCreateStmt().GetRelation(), node.GetViewStmt().GetView(), node.GetIndexStmt().GetRelation(), {}}
		kind := slices.IndexFunc(named, func(rv *pg.RangeVar) bool { return rv != nil })
		if written := named[kind].Schemaname; written != "" && written != schema.Name {
			return nil, sqlerr.New(sqlerr.InvalidSchemaDefinition, "CREATE specifies a schema (%s) different from the one being created (%s)", written, schema.Name)
		}
		named[kind].Schemaname = schema.Name
		element := &statement.SchemaElement{Statement: b.Syntax(), Schema: schema.Name, Owner: schema.Owner}
		element.Statement.Tree = node
		byKind[kind] = append(byKind[kind], element)
	}
	return slices.Concat(byKind[:]...), nil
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
