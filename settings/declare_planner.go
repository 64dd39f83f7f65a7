package settings

import (
	"math"
	"strings"
)

// plannerSettings tune PostgreSQL's planner and executor. They change no answer, so scripts that set them may run.
var plannerSettings = func() (all []*Setting) {
	add := func(names, initial string, domain Domain) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, inert(name, initial, domain, "Tunes PostgreSQL's plans, and not Shoal's."))
		}
	}
	add(`enable_async_append enable_bitmapscan enable_gathermerge enable_group_by_reordering enable_hashagg enable_hashjoin
		enable_incremental_sort enable_indexonlyscan enable_indexscan enable_material enable_memoize enable_mergejoin enable_nestloop
		enable_parallel_append enable_parallel_hash enable_partition_pruning enable_presorted_aggregate enable_seqscan enable_sort
		enable_tidscan geqo parallel_leader_participation`, "on", boolean(nil))
	add("enable_partitionwise_aggregate enable_partitionwise_join", "off", boolean(nil))
	add("constraint_exclusion", "partition", enum[string](nil, "partition", "on", "off"))
	add("plan_cache_mode", "auto", enum[string](nil, "auto", "force_generic_plan", "force_custom_plan"))
	add("debug_parallel_query", "off", enum[string](nil, "off", "on", "regress"))

	cost := realNumber(0, math.Inf(1), nil)
	add("seq_page_cost", "1", cost)
	add("random_page_cost", "4", cost)
	add("cpu_tuple_cost", "0.01", cost)
	add("cpu_index_tuple_cost", "0.005", cost)
	add("cpu_operator_cost", "0.0025", cost)
	add("parallel_setup_cost", "1000", cost)
	add("parallel_tuple_cost", "0.1", cost)
	add("jit_above_cost", "100000", realNumber(-1, math.Inf(1), nil))
	add("jit_inline_above_cost jit_optimize_above_cost", "500000", realNumber(-1, math.Inf(1), nil))
	add("cursor_tuple_fraction", "0.1", realNumber(0, 1, nil))
	add("recursive_worktable_factor", "10", realNumber(0.001, 1e6, nil))
	add("hash_mem_multiplier", "2", realNumber(1, 1000, nil))
	add("geqo_seed", "0", realNumber(0, 1, nil))
	add("geqo_selection_bias", "2", realNumber(1.5, 2, nil))

	add("from_collapse_limit join_collapse_limit", "8", integer(1, math.MaxInt32, nil))
	add("default_statistics_target", "100", integer(1, 10000, nil))
	add("geqo_threshold", "12", integer(2, math.MaxInt32, nil))
	add("geqo_effort", "5", integer(1, 10, nil))
	add("geqo_generations geqo_pool_size", "0", integer(0, math.MaxInt32, nil))
	add("effective_io_concurrency", "1", integer(0, 1000, nil))
	add("max_parallel_workers", "8", integer(0, 1024, nil))
	add("max_parallel_maintenance_workers", "2", integer(0, 1024, nil))

	pages := quantity(inPages, 0, math.MaxInt32, func(*Values, int64) {})
	add("effective_cache_size", "4GB", pages)
	add("min_parallel_table_scan_size temp_buffers", "8MB", pages)
	add("min_parallel_index_scan_size", "512kB", pages)
	return all
}()
