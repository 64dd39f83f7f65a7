package pgcatalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
)

// These views of information_schema say what uses what.
func init() {
	const standard = informationSchema + "."
	derive(standard+"administrable_role_authorizations", standard+"applicable_roles", func(_ *Database, r row) bool { return r["is_grantable"] == yesOrNo(true) })
	derive(standard+"role_usage_grants", standard+"usage_privileges", func(_ *Database, r row) bool { return r["grantee"] != str("PUBLIC") })
	derive(standard+"collations", "pg_catalog.pg_collation", func(d *Database, r row) bool {
		r["collation_catalog"], r["collation_schema"], r["collation_name"] = str(d.Database), str(catalogSchema), r["collname"]
		r["pad_attribute"] = str("NO PAD")
		return true
	})
	derive(standard+"collation_character_set_applicability", standard+"collations", func(_ *Database, r row) bool {
		r["character_set_name"] = str("UTF8")
		return true
	})
	derive(standard+"column_udt_usage", standard+"columns", nil)
	listers[standard+"element_types"] = listElementTypes
	derive(standard+"data_type_privileges", standard+"columns", func(_ *Database, r row) bool {
		r["object_catalog"], r["object_schema"], r["object_name"], r["object_type"] = r["table_catalog"], r["table_schema"], r["table_name"], str("TABLE")
		return true
	})
	listers[standard+"constraint_table_usage"] = func(d *Database, add func(row)) {
		for _, c := range d.constraints() {
			if table := choose(c.Kind == catalog.ForeignKey, d.referenced(c), c.table); c.Kind != catalog.Check && d.owns(table) {
				add(d.aboutConstraint(c, d.about("table", table, row{})))
			}
		}
	}
	listers[standard+"column_column_usage"] = func(d *Database, add func(row)) {
		eachColumn(d, func(relation catalog.Relation, _ int, c catalog.Column) {
			for _, read := range relation.Describe().Columns {
				if slices.Contains(c.Reads, read.ID) && d.owns(relation) {
					add(d.about("table", relation, row{"column_name": str(read.Name), "dependent_column": str(c.Name)}))
				}
			}
		})
	}
	listers[standard+"view_column_usage"] = func(d *Database, add func(row)) {
		each(d, func(view *catalog.View) { listViewColumns(d, view, add) })
	}
}

func (d *Database) owns(relation catalog.Relation) bool {
	return d.Actor.Inherits(d.rightsOn(relation).Owner)
}

func listViewColumns(d *Database, view *catalog.View, add func(row)) {
	uses := d.Views.Uses(view)
	for _, id := range view.Reads {
		table := d.relationOf(int64(id))
		if table == nil || !isStandard(table) || !d.owns(table) {
			continue
		}
		for _, column := range table.Describe().Columns {
			if uses(id, column.ID) {
				add(d.about("view", view, d.about("table", table, row{"column_name": str(column.Name)})))
			}
		}
	}
}

func listElementTypes(d *Database, add func(row)) {
	eachColumn(d, func(relation catalog.Relation, number int, c catalog.Column) {
		if !isArray(c.Type) || !isStandard(relation) || !d.concernsColumn(relation, c.ID) {
			return
		}
		element := d.standardType("udt", c.Type.Element(), c.Collation)
		r := row{"object_type": str("TABLE"), "collection_type_identifier": digits(int64(number)), "dtd_identifier": str(fmt.Sprint("a", number))}
		for _, name := range strings.Fields("data_type udt_catalog udt_schema udt_name") {
			r[name] = element[name]
		}
		add(d.about("object", relation, r))
	})
}
