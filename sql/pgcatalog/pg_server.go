package pgcatalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/types"
)

// These relations describe the server as a whole, or repeat pg_class more simply.
func init() {
	listers["pg_catalog.pg_database"] = func(d *Database, add func(row)) {
		for _, database := range d.Actor.Children(0) {
			add(d.withLocale(database.ID, row{
				"oid": num(database.ID), "datname": str(database.Name), "datdba": num(database.Owner), "datacl": d.aclOf(database.Grants),
				"encoding": num(utf8Encoding), "datallowconn": yes,
				"datconnlimit": num(-1), "dattablespace": num(defaultTablespaceID),
			}))
		}
	}
	listers["pg_catalog.pg_am"] = func(_ *Database, add func(row)) {
		add(row{"oid": num(heapID), "amname": str("heap"), "amtype": str("t")})
		for _, name := range slices.Sorted(maps.Keys(methodIDs)) {
			add(row{"oid": num(methodIDs[name]), "amname": str(name), "amtype": str("i")})
		}
	}
	listers["pg_catalog.pg_tablespace"] = only(
		row{"oid": num(defaultTablespaceID), "spcname": str("pg_default"), "spcowner": num(ownerID)},
		row{"oid": num(globalTablespaceID), "spcname": str("pg_global"), "spcowner": num(ownerID)},
	)
	listers["pg_catalog.pg_conversion"] = listConversions
	listers["pg_catalog.pg_settings"] = listSettings
	listers["pg_catalog.pg_tables"] = listTableSummaries
	listers["pg_catalog.pg_views"] = func(d *Database, add func(row)) {
		each(d, func(view *catalog.View) {
			add(row{"schemaname": str(view.Name.Schema), "viewname": str(view.Name.Name), "viewowner": d.ownerName(view), "definition": str(d.definitionOf(view))})
		})
	}
	listers["pg_catalog.pg_matviews"] = func(d *Database, add func(row)) {
		each(d, func(table *catalog.Table) {
			if m := table.Materialized; m != nil {
				add(row{
					"schemaname": str(table.Name.Schema), "matviewname": str(table.Name.Name), "matviewowner": d.ownerName(table),
					"hasindexes": types.BoolValue(d.directory().table(table.ID).indexed), "ispopulated": types.BoolValue(m.Populated), "definition": str(d.definitionOf(table.AsView())),
				})
			}
		})
	}
}

func only(rows ...row) lister {
	return func(_ *Database, add func(row)) {
		for _, r := range rows {
			add(r)
		}
	}
}

// listConversions gives those to and from UTF8, which are all that there are.
func listConversions(_ *Database, add func(row)) {
	const firstConversionID = 4400
	for number := 0; charset.Numbered(number) != nil; number++ {
		other := charset.Numbered(number)
		if !other.NeedsConversion() || other.CheckReadable() != nil {
			continue
		}
		for i, pair := range [][2]*charset.Encoding{{other, charset.UTF8}, {charset.UTF8, other}} {
			add(row{
				"oid": num(firstConversionID + 2*number + i), "conname": str(strings.ToLower(pair[0].Name() + "_to_" + pair[1].Name())),
				"connamespace": num(catalogSchemaID), "conowner": num(ownerID), "condefault": yes,
				"conforencoding": num(pair[0].Number()), "contoencoding": num(pair[1].Number()),
			})
		}
	}
}

func listSettings(d *Database, add func(row)) {
	for _, setting := range settings.All() {
		value, _ := d.Settings.Show(setting.Name) // fails only for a name that is not registered
		limit := func(n int64) types.Value { return choose(setting.Type == "integer", str(fmt.Sprint(n)), types.Null) }
		add(row{
			"unit": strOrNull(setting.Unit()), "min_val": limit(setting.Min), "max_val": limit(setting.Max),
			"enumvals": listOrNull(types.Text, mapped(setting.Choices, str)),
			"name":     str(setting.Name), "setting": str(setting.Bare(value)), "category": str(setting.Group), "short_desc": str(setting.Description),
			"context": str(choose(setting.Group == settings.Preset, "internal", choose(setting.Name == settings.WorkloadGroupName, "superuser", "user"))), "vartype": str(setting.Type),
			"source": str(choose(value == setting.Default, "default", "session")), "extra_desc": strOrNull(setting.Allowed),
			"boot_val": str(setting.Bare(setting.Default)), "reset_val": str(setting.Bare(d.resetValue(setting))), "pending_restart": no,
		})
	}
}

func (d *Database) resetValue(setting *settings.Setting) string {
	state := *d.Settings
	if state.Reset(setting.Name, settings.ForSession) != nil {
		return setting.Default
	}
	value, _ := state.Show(setting.Name)
	return value
}

func listTableSummaries(d *Database, add func(row)) {
	each(d, func(relation catalog.Relation) {
		if name := relation.Describe().Name; isTable(relation) {
			add(row{
				"schemaname": str(name.Schema), "tablename": str(name.Name), "tableowner": d.ownerName(relation),
				"hasindexes": types.BoolValue(d.directory().table(relation.Describe().ID).indexed), "hasrules": no, "hastriggers": no, "rowsecurity": types.BoolValue(d.rowSecurityOf(relation).Enabled),
			})
		}
	})
}
