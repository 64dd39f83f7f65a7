package ddl_test

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/ddl"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// database is a catalog of one schema, with no rows. It makes the edits that create or replace relations.
type database struct {
	bind.Host
	access.Catalog
	t         *testing.T
	relations []catalog.Relation
	lastID    catalog.ID
}

const databaseID, schemaID catalog.ID = 1, 2

func newDatabase(t *testing.T, setUp ...string) *database {
	d := &database{Catalog: access.System.Catalog, t: t, lastID: 20000}
	for _, sql := range setUp {
		d.apply(sql)
	}
	return d
}

func (d *database) Notify(bind.Severity, *sqlerr.Error) {}

func (d *database) NewID(bool) (catalog.ID, error) {
	d.lastID++
	return d.lastID, nil
}

func (d *database) find(wanted func(*catalog.Header) bool) catalog.Relation {
	if at := slices.IndexFunc(d.relations, func(r catalog.Relation) bool { return wanted(r.Describe()) }); at >= 0 {
		return d.relations[at]
	}
	return nil
}

func (d *database) HasSchema(name string) bool            { return name == "public" }
func (d *database) RelationsIn(string) []catalog.Relation { return d.relations }
func (d *database) Contents(catalog.ID) *catalog.Contents { return &catalog.Contents{Rows: 1} }
func (d *database) named(name string) catalog.Relation {
	return d.Relation(catalog.Name{Schema: "public", Name: name})
}

func (d *database) Relation(name catalog.Name) catalog.Relation {
	return d.find(func(h *catalog.Header) bool { return h.Name == name })
}

func (d *database) ByID(id catalog.ID) catalog.Relation {
	return d.find(func(h *catalog.Header) bool { return h.ID == id })
}

func (d *database) Dependents(id catalog.ID) (views []*catalog.View) {
	for _, relation := range d.relations {
		if view, ok := relation.(*catalog.View); ok && slices.Contains(view.Reads, id) {
			views = append(views, view)
		}
	}
	return views
}

func (*database) Routines(catalog.Name) []*catalog.Routine { return nil }

func (d *database) Attached(id catalog.ID) (indexes []catalog.Relation) {
	for _, relation := range d.relations {
		if index, ok := relation.(*catalog.Index); ok && index.Table == id {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func (d *database) Object(id catalog.ID) *access.Object {
	class := access.Table
	if id == schemaID {
		class = access.Schema
	}
	return &access.Object{ID: id, Parent: schemaID, Class: class, Rights: access.Rights{Owner: access.BootstrapSuperuser}}
}

func (d *database) Child(catalog.ID, string) *access.Object { return d.Object(schemaID) }

func (d *database) put(relation catalog.Relation) {
	h := relation.Describe()
	if h.ID == 0 {
		h.ID, _ = d.NewID(false)
	}
	d.relations = append(slices.DeleteFunc(d.relations, func(r catalog.Relation) bool { return r.Describe().ID == h.ID }), relation)
}

func (d *database) spelled(name string) catalog.Relation {
	relation, err := ddl.Spelled(d.context(), d.named(name))
	if err != nil {
		d.t.Fatal(err)
	}
	return relation
}
