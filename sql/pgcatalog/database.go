// Package pgcatalog presents Shoal's catalog as PostgreSQL 17's: the schemas pg_catalog
// and information_schema, and the functions that describe what is in them.
//
// They are ordinary relations, computed when they are read, and the ordinary engine
// queries them. Each has PostgreSQL's OID and columns. One for objects that Shoal
// does not have, such as triggers, is empty.
package pgcatalog

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// The schemas, and the OIDs that PostgreSQL gives them and its other built-in objects.
const (
	catalogSchema     = "pg_catalog"
	informationSchema = "information_schema"

	catalogSchemaID     = 11
	informationSchemaID = 13318
	ownerID             = access.BootstrapSuperuser
	heapID              = 2
	btreeID             = 403
	defaultTablespaceID = 1663
	internalLanguageID  = 12
	defaultCollationID  = 100
	cCollationID        = 950
	utf8Encoding        = 6
	firstUserID         = 16384
)

// Source is a snapshot that can be listed. It is immutable.
type Source interface {
	catalog.Catalog
	Schemas() []catalog.Schema
	Relations() []catalog.Relation
	Databases() []catalog.Database
	DatabaseSize(database catalog.ID) int64
	Position(sequence catalog.ID) (catalog.Position, error)
}

// Config is what one statement knows of its database.
type Config struct {
	Source Source
	// ID and Database identify the database.
	ID       catalog.ID
	Database string
	// Actor is the user, with the roles and rights of today whatever snapshot Source is.
	Actor access.Actor
	// Defaults lists the stored settings.
	Defaults func() []catalog.Default
	Settings *settings.State
	// SearchPath lists the schemas of search_path that exist.
	SearchPath func() []string
	// ParseType reads a type's name as SQL does.
	ParseType func(text string) (types.Type, error)
	// SpellView and SpellExpression return stored SQL with names in place of its ids.
	SpellView       func(*catalog.View) string
	SpellExpression func(table *catalog.Header, text string, reads []catalog.ColumnID) string
	// Sessions lists the connections to every node.
	Sessions func() []Session
	// Named lists what the statement's own session keeps.
	Named func() Named
}

// Database is a Source with this package's schemas laid over it. It is a catalog.Catalog
// and a function.Objects, and is safe for concurrent use. Making one costs nothing.
type Database struct {
	Config
	listed  sync.Once
	listing listing
	named   Named
}

// listing is every schema and relation, built-in ones first.
type listing struct {
	schemas     []catalog.Schema
	schemaIDs   map[string]catalog.ID
	relations   []catalog.Relation
	byID        map[catalog.ID]catalog.Relation
	constraints []*constraint
	// enums are not among the relations, as they are not in pg_class.
	enums   []*catalog.Enum
	indexed map[catalog.ID]bool
}

// New returns the database as config describes it.
func New(config Config) *Database { return &Database{Config: config} }

// IsBuiltin reports whether a schema is one of this package's.
func IsBuiltin(schema string) bool { return schema == catalogSchema || schema == informationSchema }

// HasSchema reports whether a schema exists.
func (d *Database) HasSchema(name string) bool { return IsBuiltin(name) || d.Source.HasSchema(name) }

// Contents returns a table's rows.
func (d *Database) Contents(table catalog.ID) *catalog.Contents { return d.Source.Contents(table) }

// Dependents returns the stored views that name a relation.
func (d *Database) Dependents(relation catalog.ID) []*catalog.View {
	return d.Source.Dependents(relation)
}

// Attached returns what belongs to a relation, or uses it, other than views.
func (d *Database) Attached(relation catalog.ID) []catalog.Relation {
	return d.Source.Attached(relation)
}

// ByID returns nil unless a stored relation has the id.
func (d *Database) ByID(relation catalog.ID) catalog.Relation { return d.Source.ByID(relation) }

// RelationsIn lists the stored relations of a schema.
func (d *Database) RelationsIn(schema string) []catalog.Relation { return d.Source.RelationsIn(schema) }

// Relation returns nil if the schema has none by that name.
func (d *Database) Relation(name catalog.Name) catalog.Relation {
	if !IsBuiltin(name.Schema) {
		return d.Source.Relation(name)
	}
	if b := builtins().byName[name]; b != nil {
		return b.in(d)
	}
	return nil
}

func (d *Database) list() *listing {
	d.listed.Do(func() {
		l := &d.listing
		l.schemas = append([]catalog.Schema{{ID: catalogSchemaID, Name: catalogSchema}, {ID: informationSchemaID, Name: informationSchema}}, d.Source.Schemas()...)
		for _, b := range builtins().all {
			l.relations = append(l.relations, b.in(d))
		}
		// pg_dump would take its absence for something to restore.
		if at := slices.IndexFunc(l.schemas, func(s catalog.Schema) bool { return s.Name == "public" && s.Comment == "" }); at >= 0 {
			l.schemas[at].Comment = "standard public schema"
		}
		l.indexed = map[catalog.ID]bool{}
		for _, relation := range d.Source.Relations() {
			switch r := relation.(type) {
			case *catalog.Enum:
				l.enums = append(l.enums, r)
			case *catalog.Index:
				table := d.ByID(r.Table).(*catalog.Table)
				l.addIndex(d.spelledIndex(r, table), table, false)
			default:
				l.relations = append(l.relations, relation)
			}
			if table, ok := relation.(*catalog.Table); ok {
				l.addConstraints(table)
			}
		}
		l.schemaIDs, l.byID = map[string]catalog.ID{}, map[catalog.ID]catalog.Relation{}
		for _, schema := range l.schemas {
			l.schemaIDs[schema.Name] = schema.ID
		}
		for _, relation := range l.relations {
			l.byID[relation.Describe().ID] = relation
		}
	})
	return &d.listing
}

// relationOf returns nil if no relation has the OID.
func (d *Database) relationOf(id int64) catalog.Relation { return d.list().byID[catalog.ID(id)] }

func (d *Database) schemaOf(id int64) (catalog.Schema, bool) {
	schemas := d.list().schemas
	if at := slices.IndexFunc(schemas, func(s catalog.Schema) bool { return int64(s.ID) == id }); at >= 0 {
		return schemas[at], true
	}
	return catalog.Schema{}, false
}

// search returns the relation, or else the enum, that a name without a schema means, or nil.
func (d *Database) search(name string, enum bool) catalog.Relation {
	path := d.SearchPath()
	for _, implied := range []string{catalogSchema, catalog.TempSchema} {
		if !slices.Contains(path, implied) {
			path = slices.Insert(slices.Clone(path), 0, implied)
		}
	}
	for _, schema := range path {
		if relation := d.Relation(catalog.Name{Schema: schema, Name: name}); relation != nil && (classOf(relation) == "pg_type") == enum {
			return relation
		}
	}
	return nil
}

func (d *Database) isVisible(relation *catalog.Header) bool {
	found := d.search(relation.Name.Name, false)
	if found == nil && relation.ID >= firstConstraintID { // no statement can name a key's index, so none is searched for
		return slices.Contains(d.SearchPath(), relation.Name.Schema)
	}
	return found != nil && found.Describe().ID == relation.ID
}

// each calls visit on the relations that are an R.
func each[R catalog.Relation](d *Database, visit func(R)) {
	for _, relation := range d.list().relations {
		if r, ok := relation.(R); ok {
			visit(r)
		}
	}
}

// queryOf returns a view, or a materialized view as one, and otherwise nil.
func queryOf(relation catalog.Relation) *catalog.View {
	if table, ok := relation.(*catalog.Table); ok && table.Materialized != nil {
		return table.AsView()
	}
	view, _ := relation.(*catalog.View)
	return view
}

// eachQuery calls visit on the views, materialized or not.
func eachQuery(d *Database, visit func(*catalog.View)) {
	each(d, func(relation catalog.Relation) {
		if view := queryOf(relation); view != nil {
			visit(view)
		}
	})
}
