package pgcatalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A query such as psql's \d wants the rows about one relation among thousands. So before any row is made, the scan's
// conditions are tried on those columns that the directory can give, and only the entries that pass are listed.

// key is a column that the directory keeps, with a value for each entry.
type key int

const (
	byID key = iota
	byParent
	byOwnName
	bySchema
	bySchemaID
)

func keysOf(entries []entry, schemaIDs map[string]catalog.ID) []*vector.Vector {
	table := vector.NewTable([]types.Type{types.OID, types.OID, types.Name, types.Name, types.OID}, nil)
	for _, e := range entries {
		for k, value := range [...]types.Value{
			byID: num(e.id), byParent: num(e.parent), byOwnName: str(e.name.Name), bySchema: str(e.name.Schema), bySchemaID: num(schemaIDs[e.name.Schema]),
		} {
			table.Columns[k].AppendValue(value)
		}
	}
	table.Len = len(entries)
	return table.Batch().Columns
}

var (
	standardKeys = map[string]key{"table_schema": bySchema, "table_name": byOwnName}
	countedKeys  = map[string]key{"relid": byID, "schemaname": bySchema, "relname": byOwnName}
)

// keys has, for a relation, columns whose value in every row is that of the entry that was being visited.
var keys = map[string]map[string]key{
	"pg_catalog.pg_class":              {"oid": byID, "relname": byOwnName, "relnamespace": bySchemaID},
	"pg_catalog.pg_attribute":          {"attrelid": byID},
	"pg_catalog.pg_attrdef":            {"adrelid": byID},
	"pg_catalog.pg_constraint":         {"conrelid": byID, "connamespace": bySchemaID},
	"pg_catalog.pg_index":              {"indexrelid": byID, "indrelid": byParent},
	"pg_catalog.pg_inherits":           {"inhrelid": byID, "inhparent": byParent},
	"pg_catalog.pg_partitioned_table":  {"partrelid": byID},
	"pg_catalog.pg_rewrite":            {"ev_class": byID},
	"pg_catalog.pg_sequence":           {"seqrelid": byID},
	"pg_catalog.pg_tables":             {"schemaname": bySchema, "tablename": byOwnName},
	"pg_catalog.pg_views":              {"schemaname": bySchema, "viewname": byOwnName},
	"pg_catalog.pg_matviews":           {"schemaname": bySchema, "matviewname": byOwnName},
	"pg_catalog.pg_indexes":            {"schemaname": bySchema, "indexname": byOwnName},
	"pg_catalog.pg_sequences":          {"schemaname": bySchema, "sequencename": byOwnName},
	"pg_catalog.pg_stat_user_tables":   countedKeys,
	"pg_catalog.pg_stat_all_tables":    countedKeys,
	"pg_catalog.pg_statio_user_tables": countedKeys,
	"pg_catalog.pg_statio_all_tables":  countedKeys,
	"pg_catalog.pg_stats":              {"schemaname": bySchema, "tablename": byOwnName},

	"information_schema.tables":            standardKeys,
	"information_schema.columns":           standardKeys,
	"information_schema.views":             standardKeys,
	"information_schema.table_constraints": standardKeys,
	"information_schema.key_column_usage":  standardKeys,
	"information_schema.table_privileges":  standardKeys,
	"information_schema.column_privileges": standardKeys,
}

// narrowedFor returns the database as a scan of b needs it, in which eachEntry passes over what the scan would reject.
func (d *Database) narrowedFor(b *builtin, preselect catalog.Preselect) *Database {
	known := keys[b.Name.String()]
	if b.Name.Name == "pg_type" {
		return d.narrowedToRowTypes(b, preselect)
	} else if known == nil {
		return d
	}
	all, columns := d.entries(), map[int]*vector.Vector{}
	for name, k := range known {
		columns[b.Find(name)] = d.directory().keys[k]
	}
	candidates, narrowed := preselect(len(all), columns)
	if !narrowed {
		return d
	}
	view := *d
	view.chosen = mapped(candidates, func(candidate int) entry { return all[candidate] })
	return &view
}

// rowTypeColumns are those of pg_type that the directory keeps for row types, which are most of its rows.
var rowTypeColumns = []string{"oid", "typname", "typnamespace", "typtype", "typrelid", "typelem"}

func keysOfRowTypes(relations []entry, schemaIDs map[string]catalog.ID) []*vector.Vector {
	table := vector.NewTable([]types.Type{types.OID, types.Name, types.OID, types.Byte, types.OID, types.OID}, nil)
	add := func(values ...types.Value) {
		for i, value := range values {
			table.Columns[i].AppendValue(value)
		}
		table.Len++
	}
	for _, e := range relations {
		schema := num(schemaIDs[e.name.Schema])
		add(num(e.id), str(e.name.Name), schema, str("c"), num(e.id), num(0))
		add(num(e.id|types.ArrayBit), str("_"+e.name.Name), schema, str("b"), num(0), num(e.id))
	}
	return table.Batch().Columns
}

// narrowedToRowTypes is narrowedFor for pg_type. Its entries are the relations whose types the scan may want.
func (d *Database) narrowedToRowTypes(b *builtin, preselect catalog.Preselect) *Database {
	all, columns := d.directory().rowTypes, map[int]*vector.Vector{}
	for i, name := range rowTypeColumns {
		columns[b.Find(name)] = d.directory().rowTypeKeys()[i]
	}
	candidates, narrowed := preselect(2*len(all), columns)
	if !narrowed {
		return d
	}
	view := *d
	view.chosen = slices.Compact(mapped(candidates, func(candidate int) entry { return all[candidate/2] }))
	return &view
}
