package main

import "strings"

// study times Shoal against itself, on TPC-H's tables, under several sets of settings.
type study struct {
	// setup runs once, and prepare before each run, outside the clock.
	setup, prepare string
	// write, unless empty, is what is timed. The queries then only check it.
	write   string
	queries []string // if none, the workload's
	// The first arm is the one that the others are compared with.
	arms []arm
	// operator, unless empty, narrows the reported memory and spilling to one kind.
	operator string
}

// arm is settings, each as name=value, with spaces between them.
type arm string

// cross returns each arm of outer with each of inner.
func cross(outer, inner []arm) (arms []arm) {
	for _, a := range outer {
		for _, b := range inner {
			arms = append(arms, a+" "+b)
		}
	}
	return arms
}

const (
	lineitemSummary = `SELECT l_returnflag, l_linestatus, count(*), sum(l_extendedprice * (1 - l_discount)), max(l_comment)
		FROM lineitem GROUP BY 1, 2`
	// The copies have the originals' names, so that DuckDB can answer the same text.
	freshSchema = "DROP SCHEMA IF EXISTS study CASCADE; CREATE SCHEMA study;"
	filterStyle = "hash_join_dynamic_filter_partitioned_expr_style="
)

// withPolicy returns the statements that give a table of the study another tenant's rows, and two ways to leave those out.
func withPolicy(table string) string {
	return strings.ReplaceAll(`
		INSERT INTO study.@ SELECT *, 'theirs' FROM public.@;
		ALTER TABLE study.@ ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON study.@ USING (tenant = current_setting('app.tenant'));
		CREATE VIEW by_hand.@ AS SELECT * FROM study.@ WHERE tenant = current_setting('app.tenant');`, "@", table)
}

var studies = map[string]study{
	"blocks": {
		queries: []string{lineitemSummary},
		arms:    []arm{"auto_block_shuffle_threshold=0", "auto_block_shuffle_threshold=5"},
	},
	"colocate": {
		setup: freshSchema + `
			CREATE TABLE study.lineitem DISTRIBUTED BY (l_orderkey) AS SELECT * FROM public.lineitem;
			CREATE TABLE study.orders DISTRIBUTED BY (o_orderkey) AS SELECT * FROM public.orders`,
		queries: []string{`SELECT o_orderkey, o_orderdate, sum(l_extendedprice) AS total
			FROM lineitem JOIN orders ON l_orderkey = o_orderkey GROUP BY 1, 2 ORDER BY total DESC LIMIT 10`},
		arms: cross([]arm{"search_path=study"}, []arm{"enable_colocate_plan=off enable_bucket_shuffle_join=off", "enable_colocate_plan=on"}),
	},
	// The tenant has TPC-H's rows, and another has as many. The first arm reads views that have the policy's condition.
	"policy": {
		setup: "DROP SCHEMA IF EXISTS by_hand CASCADE;" + freshSchema + `
			DROP ROLE IF EXISTS study_tenant; CREATE ROLE study_tenant IN ROLE pg_read_all_data; CREATE SCHEMA by_hand;
			CREATE TABLE study.lineitem DISTRIBUTED BY (l_orderkey) AS SELECT * FROM public.lineitem;
			CREATE TABLE study.orders DISTRIBUTED BY (o_orderkey) AS SELECT *, 'mine' AS tenant FROM public.orders;
			CREATE TABLE study.customer AS SELECT *, 'mine' AS tenant FROM public.customer;` + withPolicy("orders") + withPolicy("customer"),
		arms: cross([]arm{"app.tenant=mine"}, []arm{"search_path=by_hand,study,public", "search_path=study,public role=study_tenant"}),
	},
	"tablets": {
		prepare: freshSchema + "CREATE TABLE study.lineitem DISTRIBUTED BY (l_orderkey) BUCKETS 32 AS SELECT * FROM public.lineitem WITH NO DATA",
		write:   "INSERT INTO study.lineitem SELECT * FROM public.lineitem",
		queries: []string{lineitemSummary},
		arms:    cross([]arm{"search_path=study"}, []arm{"min_tablets_for_dup_table_shuffle=1", "min_tablets_for_dup_table_shuffle=64"}),
	},
	"filters": {
		queries: []string{
			// A narrow range of keys that the planner cannot infer, then a computed key that rejects almost nothing.
			`SELECT count(*), sum(l_extendedprice), max(l_comment) FROM lineitem JOIN orders ON l_orderkey = o_orderkey
				WHERE o_orderkey / 20000 = 2`,
			`SELECT count(*), sum(l_extendedprice) FROM lineitem JOIN part ON 'key ' || l_partkey = 'key ' || p_partkey
				WHERE p_partkey % 100 <> 0`,
		},
		arms: cross([]arm{"broadcast_join_threshold=0"}, append([]arm{"enable_dynamic_filter_pushdown=off"}, cross(
			[]arm{filterStyle + "case", filterStyle + "global_or", filterStyle + "auto"},
			[]arm{"enable_block_pruning=off", "enable_block_pruning=on"})...)),
	},
	"multicast": {
		queries: []string{`WITH c AS MATERIALIZED (
				SELECT l_orderkey k, l_linenumber n, l_comment || l_shipinstruct || l_comment s FROM lineitem)
			SELECT count(*), max(b.s) FROM (SELECT k FROM c GROUP BY k HAVING max(n) = 7) a JOIN c b USING (k)`},
		arms:     []arm{"enable_spill=off", "spill_mode=force spillable_operator_mask=32"},
		operator: "Multicast",
	},
	"distinct": {
		queries: []string{`SELECT l_shipdate, count(DISTINCT l_orderkey), count(DISTINCT l_linenumber), count(DISTINCT l_partkey),
				count(DISTINCT l_suppkey), count(DISTINCT l_quantity), count(DISTINCT l_extendedprice), count(DISTINCT l_discount),
				count(DISTINCT l_tax), count(DISTINCT l_returnflag), count(DISTINCT l_linestatus)
			FROM lineitem GROUP BY l_shipdate`},
		arms: []arm{"spill_mode=auto", "pipeline_dop=8 spill_mode=force spillable_operator_mask=32"},
	},
}
