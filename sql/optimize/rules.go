package optimize

import "github.com/shoaldb/shoal/settings"

// The rules: rewrites that only make a plan faster, so that disabled_optimizer_rules may leave any of
// them out. Each has a query whose plan it changes, and some have one that it must leave alone.
// TestRuleExamples runs these on the tables of catalog_test.go.
var (
	// Put a CTE's query in the place of its readers, where their filters and joins can reach it.
	//
	//	changes: WITH o AS (SELECT * FROM orders) SELECT day FROM o WHERE id = 7
	//	leaves:  WITH o AS (SELECT random() AS r) SELECT * FROM o a, o b
	ruleInlineCTEs = settings.DeclareRule("inline_ctes")

	// Make IN (subquery) of a comparison with the elements of a subquery's array.
	//
	//	changes: SELECT day FROM orders WHERE customer = ANY (ARRAY(SELECT id FROM customers WHERE region = 1))
	//	leaves:  SELECT day FROM orders WHERE customer = ANY (ARRAY[id, 7])
	ruleJoinArrays = settings.DeclareRule("join_arrays")

	// Drop a left or mark join whose columns nothing reads, if it repeats no row or repeats do not matter.
	//
	//	changes: SELECT c.name FROM customers c LEFT JOIN (SELECT DISTINCT customer FROM orders) o ON customer = c.id
	//	leaves:  SELECT c.name FROM customers c LEFT JOIN orders ON customer = c.id
	ruleRemoveUnusedJoins = settings.DeclareRule("remove_unused_joins")

	// Make one Project of two, unless something would be computed twice.
	//
	//	changes: SELECT n * 2 FROM (SELECT id + 1 AS n FROM orders) o
	ruleMergeProjections = settings.DeclareRule("merge_projections")

	// Evaluate what reads no column. The next two rules are applied along with it.
	//
	//	changes: SELECT id FROM orders WHERE customer = 1 + 2
	//	leaves:  SELECT random() FROM orders
	ruleFoldConstants = settings.DeclareRule("fold_constants")

	// Move NOT inward, take common terms out of an OR, and make an IN list of equalities.
	//
	//	changes: SELECT id FROM orders WHERE customer = 1 OR customer = 2
	ruleSimplifyBooleans = settings.DeclareRule("simplify_booleans")

	// Compare a column in its own type, so that its bounds prune blocks.
	//
	//	changes: SELECT id FROM orders WHERE customer < 2.5
	//	leaves:  SELECT id FROM orders WHERE total::int = 3
	ruleUnwrapCasts = settings.DeclareRule("unwrap_casts")

	// Have a scan compute what the query takes from stored jsonb, and read only those paths.
	//
	//	changes: SELECT (doc->'user'->>'id')::int FROM events JOIN regions r ON doc->>'region' = r.name
	//	leaves:  SELECT doc->name FROM events, regions
	rulePushPaths = settings.DeclareRule("push_json_paths")

	// Make IN (VALUES ...) of a long list of rows.
	//
	//	changes: SELECT held FROM stock WHERE (product, supplier) IN ((1,1),(2,2),(3,3),(4,4),(5,5),(6,6),(7,7),(8,8),(9,9),(1,2),(2,3),(3,4),(4,5),(5,6),(6,7),(7,8))
	//	leaves:  SELECT held FROM stock WHERE (product, supplier) IN ((1, 1), (2, 2))
	ruleJoinRowLists = settings.DeclareRule("join_row_lists")

	// Drop a Sort whose order nothing can see.
	//
	//	changes: SELECT count(*) FROM (SELECT * FROM orders ORDER BY day) o
	//	leaves:  SELECT sum(id) FROM (SELECT * FROM orders ORDER BY day LIMIT 3) o
	ruleRemoveUnusedSorts = settings.DeclareRule("remove_unused_sorts")

	// Move conditions towards the scans. The next two rules are applied along with it.
	//
	//	changes: SELECT * FROM (SELECT customer, count(*) FROM orders GROUP BY 1) o WHERE customer = 7
	//	leaves:  SELECT * FROM (SELECT id FROM orders LIMIT 10) o WHERE id = 7
	rulePushFilters = settings.DeclareRule("push_filters")

	// Drop what is known to have no rows.
	//
	//	changes: SELECT * FROM orders JOIN customers c ON customer = c.id WHERE false
	rulePropagateEmpty = settings.DeclareRule("propagate_empty")

	// Make a semi or anti join of EXISTS, IN, and LEFT JOIN ... IS NULL. NOT IN qualifies only if neither side can be null.
	//
	//	changes: SELECT id FROM customers WHERE id NOT IN (SELECT id FROM orders)
	//	leaves:  SELECT id FROM customers WHERE id NOT IN (SELECT customer FROM orders)
	ruleSemiJoins = settings.DeclareRule("semi_joins")

	// Evaluate before a join a subquery that reads one of its sides, and whose result is to equal a value of the other.
	//
	//	changes: SELECT name FROM customers c JOIN orders o ON o.id = (SELECT id FROM orders WHERE id <= c.id ORDER BY id DESC LIMIT 1)
	//	leaves:  SELECT name FROM customers c JOIN orders o ON o.id = (SELECT max(id) FROM orders WHERE customer = c.id)
	ruleSinkSubqueries = settings.DeclareRule("sink_subqueries")

	// Strip from the top of an EXISTS or IN subquery what cannot change whether a row matches.
	//
	//	changes: SELECT id FROM customers c WHERE EXISTS (SELECT FROM orders WHERE customer = c.id LIMIT 5)
	ruleTrimSubqueries = settings.DeclareRule("trim_subqueries")

	// Move the row-by-row operators at the top of a correlated subquery above its join.
	//
	//	changes: SELECT n FROM customers c, LATERAL (SELECT count(*) + c.region AS n FROM regions) r
	ruleLiftCorrelatedOperators = settings.DeclareRule("lift_correlated_operators")

	// Make a join's condition of a subquery's correlated filters. Otherwise it is joined to the distinct outer values.
	//
	//	changes: SELECT (SELECT max(day) FROM orders WHERE customer = c.id) FROM customers c
	//	leaves:  SELECT (SELECT max(day) FROM orders WHERE customer < c.id) FROM customers c
	rulePullUpCorrelatedFilters = settings.DeclareRule("pull_up_correlated_filters")

	// Make an outer join inner if the rows that it extends with nulls would be dropped.
	//
	//	changes: SELECT c.id FROM customers c LEFT JOIN orders ON customer = c.id WHERE total > 5
	//	leaves:  SELECT c.id FROM customers c LEFT JOIN orders ON customer = c.id WHERE coalesce(total, 9) > 5
	ruleReduceOuterJoins = settings.DeclareRule("reduce_outer_joins")

	// Derive conditions on single tables from equalities and ORs.
	//
	//	changes: SELECT day FROM orders JOIN customers c ON customer = c.id WHERE c.id < 7
	ruleInferFilters = settings.DeclareRule("infer_filters")

	// Give a shared CTE the OR of its readers' filters.
	//
	//	changes: WITH o AS MATERIALIZED (SELECT id FROM orders) SELECT * FROM o a, o b WHERE a.id = 1 AND b.id = 2
	//	leaves:  WITH o AS MATERIALIZED (SELECT id FROM orders) SELECT * FROM o a, o b WHERE a.id = 1
	ruleFilterCTEs = settings.DeclareRule("filter_ctes")

	// Stop an uncorrelated EXISTS at its first row.
	//
	//	changes: SELECT EXISTS (SELECT FROM orders)
	//	leaves:  SELECT EXISTS (SELECT FROM orders WHERE note::int > 0)
	ruleLimitExists = settings.DeclareRule("limit_exists")

	// Repeat a LIMIT beneath row_number() OVER ().
	//
	//	changes: SELECT row_number() OVER () FROM orders LIMIT 3
	//	leaves:  SELECT row_number() OVER (ORDER BY day) FROM orders LIMIT 3
	ruleLimitRowNumber = settings.DeclareRule("limit_row_number")

	// Compute after grouping a key that follows from the others. Equal numerics may print differently, so they do not count.
	//
	//	changes: SELECT customer, customer - 1 FROM orders GROUP BY 1, 2
	//	leaves:  SELECT total, total::text FROM orders GROUP BY 1, 2
	ruleRemoveDerivedKeys = settings.DeclareRule("remove_derived_keys")

	// Compute equal calls once, drop a needless DISTINCT or argument, and make a FILTER of a CASE.
	//
	//	changes: SELECT count(id) FROM orders
	//	leaves:  SELECT count(customer) FROM orders
	ruleSimplifyAggregates = settings.DeclareRule("simplify_aggregates")

	// Compute each grouping set from the next finer one.
	//
	//	changes: SELECT customer, day, count(*) FROM orders GROUP BY ROLLUP (1, 2)
	//	leaves:  SELECT customer, day, count(DISTINCT note) FROM orders GROUP BY ROLLUP (1, 2)
	ruleCascadeGroupingSets = settings.DeclareRule("cascade_grouping_sets")

	// Compute a repeated aggregation once.
	//
	//	changes: SELECT * FROM (SELECT max(id) FROM orders) a, (SELECT max(id) FROM orders) b
	//	leaves:  SELECT * FROM (SELECT max(random()) FROM orders) a, (SELECT max(random()) FROM orders) b
	ruleShareAggregates = settings.DeclareRule("share_aggregates")

	// Correct the estimates of a query with joins by a sample of each table's rows.
	//
	//	changes: SELECT name FROM customers JOIN visits ON id = visitor WHERE page = 1 AND referrer = 1
	//	leaves:  SELECT visitor FROM visits WHERE page = 1 AND referrer = 1
	ruleSampleTables = settings.DeclareRule("sample_tables")

	// Choose the order of joins by cost.
	//
	//	changes: SELECT count(*) FROM orders, regions r, customers c WHERE customer = c.id AND region = r.id
	//	leaves:  SELECT count(*) FROM orders FULL JOIN customers c ON customer = c.id FULL JOIN regions r ON region = r.id
	ruleReorderJoins = settings.DeclareRule("reorder_joins")

	// Build the hash table of the cheaper side, and not of the one that is written second.
	//
	//	changes: SELECT count(*) FROM customers c JOIN orders ON customer = c.id
	ruleChooseBuildSide = settings.DeclareRule("choose_build_side")

	// Test first the conditions that drop most rows for least work.
	//
	//	changes: SELECT day FROM orders WHERE customer > 5 AND id = 7
	ruleOrderConditions = settings.DeclareRule("order_conditions")

	// Aggregate before a join where that is cheaper (eager aggregation).
	//
	//	changes: SELECT r.name, sum(id2) FROM (SELECT quantity, supplier AS id2 FROM items) i JOIN regions r ON quantity = r.id GROUP BY 1
	//	leaves:  SELECT r.name, sum(100 / supplier) FROM items JOIN regions r ON quantity = r.id GROUP BY 1
	ruleAggregateBeforeJoins = settings.DeclareRule("aggregate_before_joins")

	// Group and count the inputs of joins that multiply their rows, so that an aggregate does not see each pair.
	//
	//	changes: SELECT sum(quantity), sum(held) FROM items JOIN stock USING (supplier)
	//	leaves:  SELECT sum(quantity), sum(total) FROM items JOIN orders ON order_id = id
	ruleGroupManyToManyJoins = settings.DeclareRule("group_many_to_many_joins")

	// Look up by hash the rows that a row is IN, or NOT IN, where nulls keep that from being a semi or anti join.
	//
	//	changes: SELECT quantity FROM items WHERE (product, supplier) NOT IN (SELECT product, supplier FROM stock)
	ruleHashRowTests = settings.DeclareRule("hash_row_tests")

	// Filter the large side of a mark join by its small side (semi-join reduction).
	//
	//	changes: SELECT EXISTS (SELECT FROM orders WHERE customer = r.id) FROM regions r
	ruleReduceBuildSide = settings.DeclareRule("reduce_build_side")

	// Keep of a shared CTE's rows those that the join above some reader could match: the OR of its readers' dynamic filters.
	//
	//	changes: WITH o AS MATERIALIZED (SELECT customer FROM orders) SELECT 1 FROM o JOIN regions ON customer = id UNION ALL SELECT 2 FROM o JOIN regions ON customer = id + 25
	//	leaves:  WITH o AS MATERIALIZED (SELECT customer FROM orders) SELECT 1 FROM o JOIN regions ON customer = id UNION ALL SELECT 2 FROM o
	ruleReduceCTEs = settings.DeclareRule("reduce_ctes")

	// Filter a join's build side by the keys of a small table on its probe side.
	//
	//	changes: SELECT quantity, n FROM items JOIN customers c ON supplier = c.id LEFT JOIN (SELECT visitor, count(*) n FROM visits GROUP BY 1) v ON visitor = supplier WHERE region = 1
	//	leaves:  SELECT quantity, n FROM items JOIN (SELECT id FROM customers LIMIT 4000) c ON supplier = c.id LEFT JOIN (SELECT visitor, count(*) n FROM visits GROUP BY 1) v ON visitor = supplier
	ruleTransferFilters = settings.DeclareRule("transfer_filters")

	// Let a Sort beneath a Limit keep only the leading rows.
	//
	//	changes: SELECT id FROM orders ORDER BY day LIMIT 3
	//	leaves:  SELECT id FROM orders ORDER BY day FETCH FIRST 3 ROWS WITH TIES
	ruleTopN = settings.DeclareRule("top_n")

	// Give a join on an OR of equalities a hash table for each branch.
	//
	//	changes: SELECT name FROM orders o JOIN customers c ON customer = c.id OR note = name
	//	leaves:  SELECT name FROM orders o JOIN customers c ON customer = c.id OR note < name
	ruleHashAlternatives = settings.DeclareRule("hash_alternatives")

	// Search a join's sorted rows by its inequalities, or by the ends of its ranges or networks.
	//
	//	changes: SELECT id FROM orders a WHERE NOT EXISTS (SELECT FROM orders b WHERE b.customer = a.customer AND b.id > a.id)
	//	leaves:  SELECT name FROM orders o JOIN customers c ON customer = c.id AND note::int > region
	ruleBandJoins = settings.DeclareRule("band_joins")

	// Stop a join at each row's first matches, if a LIMIT, DISTINCT ON, rank, min or max would drop the others.
	//
	//	changes: SELECT (SELECT total FROM orders WHERE id <= c.id ORDER BY id DESC LIMIT 1) FROM customers c
	//	leaves:  SELECT (SELECT sum(total) FROM orders WHERE id <= c.id) FROM customers c
	ruleTopMatches = settings.DeclareRule("top_matches")

	// Let a Window beneath a limit on its row_number or rank keep only the leading rows of each partition.
	//
	//	changes: SELECT DISTINCT ON (day) id FROM orders ORDER BY day, total
	//	leaves:  SELECT DISTINCT ON (id) day FROM orders ORDER BY id, total
	ruleTopOfPartitions = settings.DeclareRule("top_of_partitions")

	// Let a join pass its keys to the scans that feed it (sideways information passing).
	//
	//	changes: SELECT day FROM orders JOIN customers c ON customer = c.id WHERE region = 1
	//	leaves:  SELECT day, name FROM orders LEFT JOIN customers c ON customer = c.id AND region = 1
	ruleJoinFilters = settings.DeclareRule("join_dynamic_filters")

	// Let a top-N pass its cutoff to the scans that feed it.
	//
	//	changes: SELECT id FROM orders ORDER BY day LIMIT 3
	ruleTopNFilters = settings.DeclareRule("top_n_dynamic_filters")
)

// Rules returns the names that disabled_optimizer_rules takes.
func Rules() []string { return (^settings.RuleSet(0)).Names() }
