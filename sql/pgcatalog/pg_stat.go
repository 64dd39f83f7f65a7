package pgcatalog

import (
	"math"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// The cumulative statistics have a row for each object, in which the counters that Shoal does not keep are null.
func init() {
	listers["pg_catalog.pg_stat_all_tables"] = func(d *Database, add func(row)) {
		each(d, func(table *catalog.Table) {
			r := aboutCounted(&table.Header)
			if d.showsSize(table) {
				r["n_live_tup"] = num(d.Contents(table.ID).Rows)
			}
			add(r)
		})
	}
	listers["pg_catalog.pg_stat_all_indexes"] = func(d *Database, add func(row)) {
		each(d, func(x *index) {
			r := aboutCounted(&x.table.Header)
			r["indexrelid"], r["indexrelname"] = num(x.ID), str(x.Name.Name)
			add(r)
		})
	}
	listers["pg_catalog.pg_statio_all_sequences"] = eachSequence(func(_ *Database, s *catalog.Sequence) row { return aboutCounted(&s.Header) })
	for from, views := range map[string]string{
		"pg_stat_all_tables":      "pg_stat_user_tables pg_stat_xact_all_tables pg_stat_xact_user_tables pg_statio_all_tables pg_statio_user_tables",
		"pg_stat_all_indexes":     "pg_stat_user_indexes pg_statio_all_indexes pg_statio_user_indexes",
		"pg_statio_all_sequences": "pg_statio_user_sequences",
		"pg_stat_database":        "pg_stat_database_conflicts",
	} {
		for name := range strings.FieldsSeq(views) {
			derive("pg_catalog."+name, "pg_catalog."+from, nil)
		}
	}
	listers["pg_catalog.pg_stat_database"] = func(d *Database, add func(row)) {
		sessions := map[string]int{}
		for _, s := range d.Sessions() {
			sessions[s.Database]++
		}
		for _, database := range d.Actor.Children(0) {
			add(row{"datid": num(database.ID), "datname": str(database.Name), "numbackends": num(sessions[database.Name])})
		}
	}
	listers["pg_catalog.pg_stats"] = func(d *Database, add func(row)) {
		each(d, func(table *catalog.Table) { listStatistics(d, table, add) })
	}
}

func aboutCounted(relation *catalog.Header) row {
	return row{"relid": num(relation.ID), "schemaname": str(relation.Name.Schema), "relname": str(relation.Name.Name)}
}

// listStatistics gives the planner's estimates for the columns of which the user can read every value. A partition's are made from its root's.
func listStatistics(d *Database, table *catalog.Table, add func(row)) {
	contents := d.Contents(table.ID)
	if contents.Rows == 0 || !d.showsSize(table) {
		return
	}
	for _, column := range table.Columns {
		stats, known := contents.StatsOf(column.ID)
		if !known || !d.Actor.ReadsAll(d.rightsOn(table), column.ID) || !d.Actor.ReadsAll(d.rightsOn(table.Root()), column.ID) {
			continue
		}
		// As in PostgreSQL, a number that is likely to grow with the table is given as minus its share of the rows.
		rows, distinct := float64(contents.Rows), math.Round(stats.Distinct)
		if distinct > rows/10 {
			distinct = -min(distinct/rows, 1)
		}
		add(row{
			"schemaname": str(table.Name.Schema), "tablename": str(table.Name.Name), "attname": str(column.Name),
			"inherited": types.BoolValue(kindOf(table) == "p"), "avg_width": num(int32(math.Round(stats.Width))),
			"null_frac": {Float: float64(float32(min(float64(stats.Nulls)/rows, 1)))}, "n_distinct": {Float: float64(float32(distinct))},
		})
	}
}
