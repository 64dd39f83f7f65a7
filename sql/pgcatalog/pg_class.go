package pgcatalog

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	listers["pg_catalog.pg_namespace"] = listSchemas
	listers["pg_catalog.pg_class"] = listRelations
	listers["pg_catalog.pg_attribute"] = listColumns
	listers["pg_catalog.pg_attrdef"] = listDefaults
	listers["pg_catalog.pg_rewrite"] = listRules
	listers["pg_catalog.pg_description"] = listComments
}

func listSchemas(d *Database, add func(row)) {
	for _, schema := range d.schemas().all {
		o := d.rightsOnSchema(schema)
		add(row{"oid": num(schema.ID), "nspname": str(schema.Name), "nspowner": num(o.Owner), "nspacl": d.listedACL(o)})
	}
}

// kindOf returns pg_class.relkind.
func kindOf(relation catalog.Relation) string {
	switch r := relation.(type) {
	case *catalog.Table:
		return choose(r.Materialized != nil, "m", choose(r.Partitioning.Strategy == catalog.Unpartitioned, "r", "p"))
	case *catalog.Sequence:
		return "S"
	case *catalog.Type:
		return "c"
	case *index:
		return "i"
	case *catalog.Virtual:
		if b := builtins().byName[r.Name]; b != nil && !b.isView {
			return "r"
		}
	}
	return "v"
}

func isTable(relation catalog.Relation) bool { return strings.Contains("rp", kindOf(relation)) }

func listRelations(d *Database, add func(row)) {
	each(d, func(relation catalog.Relation) {
		h, kind, rights := relation.Describe(), kindOf(relation), d.rightsOn(relation)
		r := row{
			"oid": num(h.ID), "relname": str(h.Name.Name), "relnamespace": num(d.schemas().ids[h.Name.Schema]),
			"relowner": num(rights.Owner), "relacl": d.listedACL(rights),
			"relkind": str(kind), "relnatts": num(len(h.Columns)), "relhasrules": types.BoolValue(queryOf(relation) != nil),
			"relpersistence": str(choose(h.Name.Schema == catalog.TempSchema, "t", "p")), "relispopulated": yes,
			"relreplident": str(choose(isTable(relation) || kind == "m", "d", "n")), "relam": num(choose(kind == "r" || kind == "m", heapID, 0)), "reltuples": {Float: -1},
		}
		if x, ok := relation.(*index); ok && x.unenforced { // pg_dump writes a unique key from its index
			r["reloptions"] = listOrNull(types.Text, []types.Value{str("enforced=false")})
		}
		if view, ok := relation.(*catalog.View); ok {
			r["reloptions"] = listOrNull(types.Text, mapped(view.Options.List(), str))
		}
		if catalog.IsType(relation) {
			r["relacl"] = types.Null
		}
		if _, computed := relation.(*catalog.Virtual); catalog.HasType(relation) && !computed {
			r["reltype"] = num(h.ID)
		}
		if x, ok := relation.(*index); ok {
			r["relam"] = num(methodIDs[x.Method])
		}
		if table, ok := relation.(*catalog.Table); ok {
			const pageSize = 8192
			if d.showsSize(table) {
				r["reltuples"] = types.Value{Float: float64(float32(d.Contents(h.ID).Rows))}
			}
			security := d.rowSecurityOf(table)
			r["relrowsecurity"], r["relforcerowsecurity"] = types.BoolValue(security.Enabled), types.BoolValue(security.Forced)
			r["relpages"], r["relfilenode"] = num(min((d.sizeOf(table)+pageSize-1)/pageSize, 1<<31-1)), num(h.ID)
			r["relhassubclass"] = types.BoolValue(len(table.Partitioning.Partitions) > 0)
			r["reloftype"] = num(choose(table.Parent == nil, table.OfType, 0))
			r["reloptions"] = listOrNull(types.Text, mapped(optionsOf(table), str))
			for _, c := range table.Constraints {
				r["relchecks"] = num(r["relchecks"].Int + int64(vector.Bit(c.Kind == catalog.Check)))
				// Tools look for foreign keys only on tables that have triggers.
				r["relhastriggers"] = choose(c.Kind == catalog.ForeignKey && table.Parent == nil, yes, r["relhastriggers"])
			}
			r["relhasindex"], r["relispopulated"] = types.BoolValue(d.directory().table(h.ID).indexed), types.BoolValue(table.Materialized == nil || table.Materialized.Populated)
			if table.Parent != nil {
				r["relispartition"], r["relpartbound"] = yes, str(d.boundOf(table))
			}
		}
		add(r)
	})
}

// sizeOf returns the bytes that a table takes in the store. Those of a partitioned table count under its partitions, and hidden ones not at all.
func (d *Database) sizeOf(table *catalog.Table) (size int64) {
	if table.Partitioning.Strategy == catalog.Unpartitioned && d.showsSize(table) {
		for _, segment := range d.Contents(table.ID).Segments {
			size += segment.Bytes
		}
	}
	return size
}

// optionsOf returns the options that would make a table again, which is how pg_dump keeps its distribution.
func optionsOf(table *catalog.Table) (options []string) {
	option := func(wanted bool, name string, value string) {
		if wanted {
			options = append(options, name+"="+value)
		}
	}
	columns := table.Distribution.Columns
	option(len(columns) > 0, "distributed_by", strings.Join(quotedNames(&table.Header, columns), ", "))
	option(len(columns) > 0, "buckets", fmt.Sprint(table.Distribution.Buckets))
	option(table.Distribution.Group != "" && table.Parent == nil, "colocate_with", table.Distribution.Group)
	option(table.Partitioning.Automatic, "auto_partition", "true")
	option(table.Partitioning.Interval != catalog.Period{}, "partition_interval", periodText(table, table.Partitioning.Interval))
	option(table.Partitioning.Retention != catalog.Period{}, "partition_retention", periodText(table, table.Partitioning.Retention))
	option(len(table.SortBy) > 0, "sort_by", strings.Join(quotedNames(&table.Header, table.SortBy), ", "))
	option(table.ManualCompaction, "auto_compact", "false")
	option(table.RowsPerBlock != catalog.DefaultRowsPerBlock, "rows_per_block", fmt.Sprint(table.RowsPerBlock))
	option(table.BlocksPerSegment != catalog.DefaultBlocksPerSegment, "blocks_per_segment", fmt.Sprint(table.BlocksPerSegment))
	return options
}

// eachColumn gives visit each column's number, which is its place from 1.
func eachColumn(d *Database, visit func(relation catalog.Relation, number int, column catalog.Column)) {
	each(d, func(relation catalog.Relation) {
		for i, column := range relation.Describe().Columns {
			visit(relation, i+1, column)
		}
	})
}

func listColumns(d *Database, add func(row)) {
	eachColumn(d, func(relation catalog.Relation, number int, c catalog.Column) {
		table, _ := relation.(*catalog.Table)
		inherited, form := table != nil && table.Parent != nil, formOf(c.Type)
		add(row{
			"attrelid": num(relation.Describe().ID), "attname": str(c.Name), "attnum": num(number), "attcacheoff": num(-1),
			"atttypid": num(c.Declared().OID()), "atttypmod": num(c.Declared().TypMod()), "attndims": types.BoolValue(isArray(c.Declared())),
			"attlen": num(form.size), "attbyval": types.BoolValue(form.byValue), "attalign": str(form.alignment),
			"attstorage": str(form.storage), "attcollation": num(cmp.Or(collationID(c.Collation), form.collation)),
			"attnotnull": types.BoolValue(c.NotNull), "atthasdef": types.BoolValue(hasDefault(c)),
			"attidentity":  str(map[catalog.Generated]string{catalog.IdentityAlways: "a", catalog.IdentityByDefault: "d"}[c.Generated]),
			"attgenerated": str(choose(c.Generated == catalog.Computed, "s", "")),
			"attacl":       d.aclOf(d.rightsOn(relation).ColumnACL(c.ID)),
			"attislocal":   types.BoolValue(!inherited), "attinhcount": types.BoolValue(inherited),
		})
	})
}

// eachDefault gives visit an OID for each default, which holds for one snapshot.
func eachDefault(d *Database, visit func(id int, relation *catalog.Header, number int, column catalog.Column)) {
	eachEntry(d, func(e entry, relation catalog.Relation) {
		id := firstUserID + int(e.defaults)
		for i, column := range relation.Describe().Columns {
			if hasDefault(column) {
				id++
				visit(id, relation.Describe(), i+1, column)
			}
		}
	})
}

func listDefaults(d *Database, add func(row)) {
	eachDefault(d, func(id int, relation *catalog.Header, number int, column catalog.Column) {
		add(row{"oid": num(id), "adrelid": num(relation.ID), "adnum": num(number), "adbin": str(d.defaultOf(relation, column))})
	})
}

// listRules gives each view the rule that defines it, under the view's own OID.
func listRules(d *Database, add func(row)) {
	eachQuery(d, func(view *catalog.View) {
		add(row{
			"oid": num(view.ID), "rulename": str("_RETURN"), "ev_class": num(view.ID), "ev_type": str("1"),
			"ev_enabled": str("O"), "is_instead": yes, "ev_qual": str("<>"), "ev_action": str(view.Query),
		})
	})
}

func listComments(d *Database, add func(row)) {
	comment := func(class string, id catalog.ID, column int, text string) {
		if text != "" {
			add(row{"objoid": num(id), "classoid": num(catalogID(class)), "objsubid": num(column), "description": str(text)})
		}
	}
	for _, schema := range d.schemas().all {
		comment("pg_namespace", schema.ID, 0, schema.Comment)
	}
	eachPolicy(d, func(_ *catalog.Table, p access.Policy) { comment("pg_policy", p.ID, 0, p.Comment) })
	for _, e := range d.extensions() {
		comment("pg_extension", e.ID, 0, e.Comment)
	}
	for _, r := range d.storedRoutines() {
		comment("pg_proc", r.ID, 0, r.Comment)
	}
	for _, c := range d.constraints() {
		comment("pg_constraint", c.id, 0, c.Comment)
	}
	for _, c := range d.domainConstraints() {
		comment("pg_constraint", c.id, 0, c.Comment)
	}
	for _, relation := range d.Source.Relations() {
		comment(classOf(relation), relation.Describe().ID, 0, relation.Describe().Comment)
	}
	eachColumn(d, func(relation catalog.Relation, number int, column catalog.Column) {
		comment("pg_class", relation.Describe().ID, number, column.Comment)
	})
}
