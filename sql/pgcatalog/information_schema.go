package pgcatalog

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["information_schema.information_schema_catalog_name"] = func(d *Database, add func(row)) {
		add(row{"catalog_name": str(d.Database)})
	}
	listers["information_schema.character_sets"] = func(d *Database, add func(row)) {
		add(row{"character_set_name": str("UTF8"), "character_repertoire": str("UCS"), "form_of_use": str("UTF8"), "default_collate_catalog": str(d.Database)})
	}
	listers["information_schema.schemata"] = func(d *Database, add func(row)) {
		for _, schema := range d.schemas().all {
			if o := d.rightsOnSchema(schema); d.Actor.Inherits(o.Owner) || d.Actor.Can(access.Schema.All(), o) {
				add(row{"catalog_name": str(d.Database), "schema_name": str(schema.Name), "schema_owner": str(d.roleName(o.Owner))})
			}
		}
	}
	listers["information_schema.tables"] = listStandardTables
	listers["information_schema.columns"] = listStandardColumns
	listers["information_schema.views"] = listStandardViews
	listers["information_schema.view_table_usage"] = listViewUsage
}

// about returns r with the three columns that name a relation, whose names start with prefix.
func (d *Database) about(prefix string, relation catalog.Relation, r row) row {
	name := relation.Describe().Name
	r[prefix+"_catalog"], r[prefix+"_schema"], r[prefix+"_name"] = str(d.Database), str(name.Schema), str(name.Name)
	return r
}

// eachStandard leaves out what the standard does not count as a table or view, and what the user has no privilege on.
func eachStandard(d *Database, visit func(catalog.Relation)) {
	each(d, func(relation catalog.Relation) {
		if isStandard(relation) && d.concerns(relation) {
			visit(relation)
		}
	})
}

func isStandard(relation catalog.Relation) bool { return strings.Contains("rpv", kindOf(relation)) }

func yesOrNo(b bool) types.Value { return str(choose(b, "YES", "NO")) }

func listStandardTables(d *Database, add func(row)) {
	eachStandard(d, func(relation catalog.Relation) {
		kind := choose(kindOf(relation) == "v", "VIEW", "BASE TABLE")
		if relation.Describe().Name.Schema == catalog.TempSchema {
			kind = "LOCAL TEMPORARY"
		}
		r := d.about("table", relation, row{"table_type": str(kind), "is_insertable_into": yesOrNo(d.writesOf(relation).insertable()), "is_typed": yesOrNo(false)})
		if table, ok := relation.(*catalog.Table); ok && table.OfType != 0 && table.Parent == nil {
			d.about("user_defined_type", d.ByID(table.OfType), r)["is_typed"] = yesOrNo(true)
		}
		add(r)
	})
}

func listStandardColumns(d *Database, add func(row)) {
	var taken writes
	eachColumn(d, func(relation catalog.Relation, number int, c catalog.Column) {
		if !isStandard(relation) || !d.concernsColumn(relation, c.ID) {
			return
		}
		if taken.of != relation.Describe().ID {
			taken = d.writesOf(relation)
		}
		r := d.about("table", relation, row{
			"column_name": str(c.Name), "ordinal_position": num(number), "dtd_identifier": str(fmt.Sprint(number)),
			"is_nullable": yesOrNo(!d.forbidsNull(c)), "is_updatable": yesOrNo(taken.updatable(number)),
			"is_self_referencing": yesOrNo(false),
		})
		maps.Copy(r, d.generationOf(relation, c))
		if c.Collation != "" {
			r["collation_catalog"], r["collation_schema"], r["collation_name"] = str(d.Database), str(catalogSchema), str(c.Collation)
		}
		maps.Copy(r, d.standardColumnType(c))
		add(r)
	})
}

// limitsOf returns the columns that give a type's length, precision and scale.
func limitsOf(t types.Type) row {
	const maxStringBytes, maxCharacterBytes, maxSecondsDigits = 1 << 30, 4, 6
	size := choose(t.Mod.Set, num(t.Mod.Size), types.Null)
	switch t.Kind {
	case types.KindText, types.KindVarchar, types.KindChar:
		return row{"character_maximum_length": size, "character_octet_length": num(choose(t.Mod.Set, maxCharacterBytes*t.Mod.Size, maxStringBytes))}
	case types.KindBit, types.KindVarbit:
		return row{"character_maximum_length": size}
	case types.KindInt2, types.KindInt4, types.KindInt8:
		return row{"numeric_precision": num(8 * t.Kind.Info().Size), "numeric_precision_radix": num(2), "numeric_scale": num(0)}
	case types.KindFloat4, types.KindFloat8:
		return row{"numeric_precision": num(choose(t.Kind == types.KindFloat4, 24, 53)), "numeric_precision_radix": num(2)}
	case types.KindNumeric:
		return row{"numeric_precision": size, "numeric_precision_radix": num(10), "numeric_scale": choose(t.Mod.Set, num(t.Mod.Scale), types.Null)}
	case types.KindDate:
		return row{"datetime_precision": num(0)}
	case types.KindTime, types.KindTimeTZ, types.KindTimestamp, types.KindTimestampTZ, types.KindInterval:
		return row{"datetime_precision": num(choose(t.Mod.Set, min(t.Mod.Size, maxSecondsDigits), maxSecondsDigits))}
	}
	return nil
}

func listStandardViews(d *Database, add func(row)) {
	each(d, func(view *catalog.View) {
		if !d.concerns(view) {
			return
		}
		definition := choose(d.Actor.Inherits(d.rightsOn(view).Owner), str(d.definitionOf(view)), types.Null)
		r := d.about("table", view, row{"view_definition": definition, "check_option": str(cmp.Or(strings.ToUpper(string(view.Options.CheckOption)), "NONE"))})
		r["is_updatable"] = yesOrNo(d.writesOf(view).insertable())
		r["is_insertable_into"] = r["is_updatable"]
		for _, ability := range strings.Fields("trigger_updatable trigger_deletable trigger_insertable_into") {
			r["is_"+ability] = yesOrNo(false)
		}
		add(r)
	})
}

func listViewUsage(d *Database, add func(row)) {
	each(d, func(view *catalog.View) {
		for _, read := range view.Reads {
			if table := d.relationOf(int64(read)); table != nil && isStandard(table) {
				add(d.about("view", view, d.about("table", table, row{})))
			}
		}
	})
}
