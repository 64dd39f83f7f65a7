package settings

import (
	"math"
	"time"
)

// engineSettings are Shoal's own.
var engineSettings = []*Setting{
	{
		Name: "pipeline_dop", Default: "0", Group: Distribution,
		Description: "Workers that a query may use on each node; 0 is every core.",
		Domain:      integer(0, 1024, func(v *Values) *int { return &v.PipelineDOP }),
	}, {
		Name: "local_execution_max_blocks", Default: "2", Group: Distribution,
		Description: "A query that reads at most so many blocks stays on one node; 0 always distributes.",
		Domain:      integer(0, math.MaxInt32, func(v *Values) *int { return &v.LocalExecutionMaxBlocks }),
	}, {
		Name: "auto_block_shuffle_threshold", Default: "5", Group: Distribution,
		Description: "Assign blocks, not segments, when a table has fewer segments than nodes times this; 0 never does.",
		Domain:      integer(0, math.MaxInt32, func(v *Values) *int { return &v.AutoBlockShuffleThreshold }),
	}, {
		Name: "broadcast_join_threshold", Default: "32MB", Group: Distribution,
		Description: "The largest build side to broadcast; 0 forces partitioned joins.",
		Domain:      byteSize(func(v *Values) *int64 { return &v.BroadcastJoinThreshold }),
	}, {
		Name: "enable_adaptive_execution", Default: "on", Group: Distribution,
		Description: "Let a join choose broadcast or shuffle, and its build side, by measured sizes, and split hot keys across nodes. Let idle nodes take over blocks from slow ones.",
		Domain:      boolean(func(v *Values) *bool { return &v.EnableAdaptiveExecution }),
	}, {
		Name: "adaptive_execution_mode", Default: "auto", Group: Distribution,
		Description: "Adapt where that pays (auto), or for tests make even tiny joins and scans change their plans (force_switch), or split their keys.",
		Domain:      enum(func(v *Values) *AdaptiveMode { return &v.AdaptiveExecutionMode }, "auto", "force_switch", "force_split"),
	}, {
		Name: "enable_colocate_plan", Default: "on", Group: Distribution,
		Description: "Use the tables' distribution to leave out exchanges.",
		Domain:      boolean(func(v *Values) *bool { return &v.EnableColocatePlan }),
	}, {
		Name: "enable_bucket_shuffle_join", Default: "on", Group: Distribution,
		Description: "Move only one side of a join, into the other's buckets.",
		Domain:      boolean(func(v *Values) *bool { return &v.EnableBucketShuffleJoin }),
	}, {
		Name: "min_tablets_for_dup_table_shuffle", Default: "64", Group: Distribution,
		Description: "A write that targets fewer tablets skips the tablet shuffle.",
		Domain:      integer(0, math.MaxInt32, func(v *Values) *int { return &v.MinTabletsForShuffle }),
	}, {
		Name: "query_retries", Default: "2", Group: Distribution,
		Description: "New attempts after losing a node.",
		Domain:      integer(0, 10, func(v *Values) *int { return &v.QueryRetries }),
	}, {
		Name: "disabled_optimizer_rules", Group: Distribution, Flags: List,
		Description: "The rules that the optimizer leaves out. EXPLAIN shows the effect; the planner's manual lists them.",
		Domain:      ruleList(func(v *Values) *RuleSet { return &v.DisabledOptimizerRules }),
	}, {
		Name: "enable_block_pruning", Default: "on", Group: Scanning,
		Description: "Skip stored rows by their metadata.",
		Domain:      boolean(func(v *Values) *bool { return &v.EnableBlockPruning }),
	}, {
		Name: "enable_block_cache", Default: "on", Group: Scanning,
		Description: "Keep decoded columns in memory; off reads and decodes from the store every time.",
		Domain:      boolean(func(v *Values) *bool { return &v.EnableBlockCache }),
	}, {
		Name: "enable_dynamic_filter_pushdown", Default: "on", Group: Scanning,
		Description: "Let joins filter their scans at run time.",
		Domain:      boolean(func(v *Values) *bool { return &v.EnableDynamicFilters }),
	}, {
		Name: "hash_join_dynamic_filter_partitioned_expr_style", Default: "auto", Group: Scanning,
		Description: "How the filters of a partitioned join are applied to rows.",
		Domain:      enum(func(v *Values) *FilterStyle { return &v.DynamicFilterStyle }, "auto", "global_or", "case"),
	}, {
		Name: "dynamic_filter_wait_timeout", Default: "1s", Group: Scanning,
		Description: "How long a scan waits for a filter.",
		Domain:      duration(func(v *Values) *time.Duration { return &v.DynamicFilterWaitTimeout }),
	}, {
		Name: "query_memory_limit", Default: "0", Group: Memory,
		Description: "The memory of one query on each node; 0 leaves it to the node's budget.",
		Domain:      byteSize(func(v *Values) *int64 { return &v.QueryMemoryLimit }),
	}, {
		Name: "enable_spill", Default: "on", Group: Memory,
		Description: "Let operators use disk; off fails a query that is over its memory with 53200.",
		Domain:      boolean(func(v *Values) *bool { return &v.EnableSpill }),
	}, {
		Name: "spill_mode", Default: "auto", Group: Memory,
		Description: "Spill under memory pressure (auto), or at the first chance (force).",
		Domain:      enum(func(v *Values) *SpillMode { return &v.SpillMode }, "auto", "force"),
	}, {
		Name: "spillable_operator_mask", Default: "-1", Group: Memory,
		Description: "The operators that may spill: 1 hash join, 2 aggregate, 4 distinct and set operations, " +
			"8 sort, 16 nested loop, 32 multicast, 64 window, 128 exchange.",
		Domain: integer(-1, 255, func(v *Values) *int { return &v.SpillableOperatorMask }),
	}, {
		Name: WorkloadGroupName, Default: DefaultGroup, Group: Connection,
		Description: "The workload group whose share and limits the session's statements have. Only a superuser sets or resets it.",
		Domain:      anyText(func(v *Values) *string { return &v.WorkloadGroup }),
	}, {
		Name: "snapshot_at", Group: Connection,
		Description: "Read, and only read, as of this commit number or time; empty is the present.",
		Domain:      anyText(func(v *Values) *string { return &v.SnapshotAt }),
	}, {
		Name: "history_retention", Default: "1d", Group: Connection, Flags: SystemOnly,
		Description: "How long old snapshots stay readable. Only ALTER SYSTEM sets it.",
		Domain: quantity(inMilliseconds, 0, (36500 * 24 * time.Hour).Milliseconds(),
			func(v *Values, n int64) { v.HistoryRetention = time.Duration(n) * time.Millisecond }),
	}, {
		Name: "query_history_retention", Default: "7d", Group: Connection, Flags: SystemOnly,
		Description: "How long system.query_history keeps a statement; 0 keeps none. Only ALTER SYSTEM sets it.",
		Domain: quantity(inMilliseconds, 0, (36500 * 24 * time.Hour).Milliseconds(),
			func(v *Values, n int64) { v.QueryHistoryRetention = time.Duration(n) * time.Millisecond }),
	},
}
