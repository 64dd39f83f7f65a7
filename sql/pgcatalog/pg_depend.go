package pgcatalog

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

// pg_dump orders what it writes by pg_depend, and finds there which column owns a sequence.
func init() { listers["pg_catalog.pg_depend"] = listDependencies }

func listDependencies(d *Database, add func(row)) {
	depend := func(class string, id catalog.ID, onClass string, on catalog.ID, column int, kind string) {
		add(row{
			"classid": num(catalogID(class)), "objid": num(id), "deptype": str(kind),
			"refclassid": num(catalogID(onClass)), "refobjid": num(on), "refobjsubid": num(column),
		})
	}
	uses := func(class string, id catalog.ID, used ...catalog.ID) {
		for _, on := range used {
			depend(class, id, classOf(d.ByID(on)), on, 0, "n")
		}
	}
	for _, relation := range d.Source.Relations() {
		h := relation.Describe()
		depend(classOf(relation), h.ID, "pg_namespace", d.schemas().ids[h.Name.Schema], 0, "n")
		for _, column := range h.Columns {
			if id := column.Declared().UserOID(); id != 0 {
				uses(classOf(relation), h.ID, catalog.ID(id))
			}
		}
		switch r := relation.(type) {
		case *catalog.Type:
			if whole := d.ByID(r.PartOf); whole != nil {
				depend("pg_type", r.ID, classOf(whole), r.PartOf, 0, choose(catalog.IsType(whole), "i", "e"))
			}
			for _, column := range r.Columns {
				uses("pg_type", r.ID, column.Uses...)
			}
		case *catalog.Table:
			if r.OfType != 0 && r.Parent == nil {
				uses("pg_class", r.ID, r.OfType)
			}
			if r.Parent != nil {
				depend("pg_class", r.ID, "pg_class", r.Parent.ID, 0, "a")
			}
			for _, part := range r.Partitioning.Key {
				uses("pg_class", r.ID, part.Uses...)
			}
			for _, c := range r.Constraints {
				uses("pg_class", r.ID, c.Uses...)
			}
		case *catalog.Index:
			depend("pg_class", r.ID, "pg_class", r.Table, 0, "a")
		case *catalog.Sequence:
			if table, owned := d.ByID(r.Table).(*catalog.Table); owned {
				for _, position := range positionsOf(table, []catalog.ColumnID{r.Column}) {
					depend("pg_class", r.ID, "pg_class", r.Table, position+1, choose(r.Identity, "i", "a"))
				}
			}
		}
	}
	eachPolicy(d, func(table *catalog.Table, p access.Policy) {
		depend("pg_policy", p.ID, "pg_class", table.ID, 0, "a")
		uses("pg_policy", p.ID, p.Uses()...)
	})
	for _, c := range d.domainConstraints() {
		depend("pg_constraint", c.id, "pg_type", c.domain.ID, 0, "a")
		uses("pg_constraint", c.id, c.Uses...)
	}
	for _, e := range d.Source.Extensions() {
		depend("pg_extension", e.ID, "pg_namespace", d.schemas().ids[e.Name.Schema], 0, "n")
	}
	for _, r := range d.storedRoutines() {
		depend("pg_proc", r.ID, "pg_namespace", d.schemas().ids[r.Name.Schema], 0, "n")
		uses("pg_proc", r.ID, r.Uses...)
	}
	eachQuery(d, func(view *catalog.View) {
		depend("pg_rewrite", view.ID, "pg_class", view.ID, 0, "i")
		uses("pg_rewrite", view.ID, view.Reads...)
	})
	eachDefault(d, func(id int, relation *catalog.Header, number int, column catalog.Column) {
		depend("pg_attrdef", catalog.ID(id), "pg_class", relation.ID, number, choose(column.Generated == catalog.Computed, "i", "a"))
		uses("pg_attrdef", catalog.ID(id), column.Uses...)
	})
}

// classOf returns the catalog that lists a relation.
func classOf(relation catalog.Relation) string {
	if _, isExtension := relation.(*catalog.Extension); isExtension {
		return "pg_extension"
	}
	if catalog.IsRoutine(relation) {
		return "pg_proc"
	}
	return choose(catalog.IsType(relation), "pg_type", "pg_class")
}
