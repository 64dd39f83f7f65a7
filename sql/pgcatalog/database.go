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
	globalTablespaceID  = 1664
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
	Extensions() []*catalog.Extension
	DatabaseSize(database catalog.ID) int64
	Position(sequence catalog.ID) (catalog.Position, error)
}

// Config is what one statement knows of its database.
type Config struct {
	Source Source
	// Version is that of Source's definitions, by which Cache knows them.
	Version Version
	Cache   *Cache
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
	SpellPolicy     func(table *catalog.Header, stored access.Condition) string
	// Verifier returns that of a role's password as PostgreSQL prints it, or nothing.
	Verifier func(*access.Role) (string, error)
	Views    Views
	// Sessions lists the connections to every node.
	Sessions func() []Session
	// Locks lists those of the whole cluster.
	Locks func() []Lock
	// Subscriptions lists those of every database, and SubscriptionStatuses asks the nodes about them.
	Subscriptions        func() []*catalog.Subscription
	SubscriptionStatuses func() map[catalog.ID]catalog.SubscriptionStatus
	// Named lists what the statement's own session keeps.
	Named func() Named
}

// Views answers what takes binding a view's query.
type Views interface {
	// UpdatableColumns says which of a view's columns can be written through it, and whether rows can be deleted.
	UpdatableColumns(*catalog.View) (columns []bool, deletable bool)
	// Uses returns a test of whether a view reads a column of a relation.
	Uses(*catalog.View) func(relation catalog.ID, column catalog.ColumnID) bool
}

// Database is a Source with this package's schemas laid over it. It is a catalog.Catalog
// and a function.Objects, and is safe for concurrent use. Making one costs nothing.
type Database struct {
	Config
	loaded *loaded
	// chosen, unless nil, has the only entries that one scan wants.
	chosen []entry
	named  Named
}

// loaded is what a database works out when it is first needed.
type loaded struct {
	directoryOnce, schemasOnce sync.Once
	directory                  *directory
	schemas                    schemaList
}

// schemaList is every schema, built-in ones first.
type schemaList struct {
	all []catalog.Schema
	ids map[string]catalog.ID
}

// New returns the database as config describes it.
func New(config Config) *Database { return &Database{Config: config, loaded: &loaded{}} }

func (d *Database) directory() *directory {
	d.loaded.directoryOnce.Do(func() { d.loaded.directory = d.loadDirectory() })
	return d.loaded.directory
}

func (d *Database) schemas() schemaList {
	d.loaded.schemasOnce.Do(func() { d.loaded.schemas = d.listSchemas() })
	return d.loaded.schemas
}

func (d *Database) entries() []entry {
	if d.chosen != nil {
		return d.chosen
	}
	return d.directory().entries
}

// IsBuiltin reports whether a schema is one of this package's.
func IsBuiltin(schema string) bool { return schema == catalogSchema || schema == informationSchema }

// Definitions implements catalog.Versioned.
func (d *Database) Definitions() uint64 { return d.Version.Record }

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

// Routines returns the overloads of a name.
func (d *Database) Routines(name catalog.Name) []*catalog.Routine { return d.Source.Routines(name) }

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

func (d *Database) listSchemas() schemaList {
	l := schemaList{ids: map[string]catalog.ID{}}
	l.all = append([]catalog.Schema{{ID: catalogSchemaID, Name: catalogSchema}, {ID: informationSchemaID, Name: informationSchema}}, d.Source.Schemas()...)
	for i, schema := range l.all {
		l.ids[schema.Name] = schema.ID
		// pg_dump would take its absence for something to restore.
		if schema.Name == "public" && schema.Comment == "" {
			l.all[i].Comment = "standard public schema"
		}
	}
	return l
}

// relationOf returns nil if nothing in pg_class has the OID.
func (d *Database) relationOf(id int64) catalog.Relation {
	if b := builtins().byID[catalog.ID(id)]; b != nil {
		return b.in(d)
	}
	switch r := d.ByID(catalog.ID(id)).(type) {
	case nil:
		if c := d.constraintOf(id); c != nil && c.isKey() {
			return c.index()
		}
		return nil
	case *catalog.Type:
		return choose[catalog.Relation](catalog.IsRelation(r), r, nil)
	case *catalog.Extension, *catalog.Routine:
		return nil
	case *catalog.Index:
		return d.spelledIndex(r)
	default:
		return r
	}
}

func (d *Database) schemaOf(id int64) (catalog.Schema, bool) {
	schemas := d.schemas().all
	if at := slices.IndexFunc(schemas, func(s catalog.Schema) bool { return int64(s.ID) == id }); at >= 0 {
		return schemas[at], true
	}
	return catalog.Schema{}, false
}

// search returns what a name without a schema means among the relations that pass a test, or nil.
func (d *Database) search(name string, test func(catalog.Relation) bool) catalog.Relation {
	path := d.SearchPath()
	for _, implied := range []string{catalogSchema, catalog.TempSchema} {
		if !slices.Contains(path, implied) {
			path = slices.Insert(slices.Clone(path), 0, implied)
		}
	}
	for _, schema := range path {
		if relation := d.Relation(catalog.Name{Schema: schema, Name: name}); relation != nil && test(relation) {
			return relation
		}
	}
	return nil
}

func (d *Database) isVisible(relation *catalog.Header) bool {
	found := d.search(relation.Name.Name, catalog.IsRelation)
	if found == nil && relation.ID >= firstConstraintID { // no statement can name a key's index, so none is searched for
		return slices.Contains(d.SearchPath(), relation.Name.Schema)
	}
	return found != nil && found.Describe().ID == relation.ID
}

// each calls visit on the relations that are an R.
func each[R catalog.Relation](d *Database, visit func(R)) {
	eachEntry(d, func(_ entry, relation R) { visit(relation) })
}

func eachEntry[R catalog.Relation](d *Database, visit func(entry, R)) {
	for _, e := range d.entries() {
		if r, ok := d.relationOf(int64(e.id)).(R); ok {
			visit(e, r)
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
