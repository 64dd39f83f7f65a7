package server

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// measure publishes what the node's parts count for themselves.
func (n *Node) measure() {
	m, budget, disk := n.metrics, n.exec.Budget, n.exec.Disk
	m.Gauge("connections", "Clients that are logged in.", func() int64 { return int64(n.engine.Sessions()) })
	m.Gauge("queries_running", "Statements that have started and not ended.", func() int64 { return int64(n.engine.Log.Running()) })
	m.Gauge("queries_queued", "Statements that are waiting to be admitted.", func() int64 { return int64(n.engine.Queued()) })
	m.Counter("query_history_dropped_total", "Statements that came too fast for system.query_history to keep.", n.engine.System.History.Dropped.Load)
	m.Gauge("workers", "How many workers may compute at once.", func() int64 { return int64(n.exec.Pool.Size()) })
	m.Gauge("workers_busy", "Workers that are computing, for any node's statements.", func() int64 { return int64(n.exec.Pool.Busy()) })
	m.Gauge("cluster_live_nodes", "Nodes that this one takes to be alive, itself included.", func() int64 { return int64(len(n.members.Live())) })
	m.Gauge("cluster_known_nodes", "Live nodes and unreachable ones.", func() int64 { return int64(len(n.members.All())) })

	m.Gauge("memory_limit_bytes", "The budget of queries and caches.", budget.Limit)
	m.Gauge("memory_reserved_bytes", "Memory that statements hold.", n.engine.System.ReservedBytes)
	m.Gauge("cache_bytes", "Memory that holds decoded columns.", func() int64 { return n.cache.Stats().Bytes })
	m.Counter("cache_hits_total", "Reads that the cache answered.", func() int64 { return n.cache.Stats().Hits })
	m.Counter("cache_misses_total", "Reads that went to the disk cache or the store.", func() int64 { return n.cache.Stats().Misses })
	if copies := n.diskCache; copies != nil {
		m.Gauge("disk_cache_bytes", "The size of the disk cache, over all nodes that share its folder.", copies.Bytes)
		m.Counter("disk_cache_hits_total", "Reads that the disk cache answered.", copies.Hits.Load)
		m.Counter("disk_cache_writes_total", "Chunks and indexes that were read from the store and added to the disk cache.", copies.Writes.Load)
	}
	m.Gauge("resident_bytes", "Memory that holds inline rows, delete bitmaps and statistics.", n.engine.Transactions.Resident)

	s3 := &n.objects.Counts
	m.Counter("s3_retries_total", "Attempts after an S3 request's first.", s3.Retries.Load)
	m.Counter("s3_throttled_total", "Attempts that S3 answered with 503 or 429.", s3.Throttled.Load)
	m.Counter("s3_timeouts_total", "Attempts that timed out without progress.", s3.Stalled.Load)
	m.Counter("s3_hedges_total", "Reads that were sent a second time because the first was slow.", s3.Hedges.Load)

	m.Counter("commits_total", "Transactions that this node has committed to the log, its own upkeep's among them.", n.engine.Transactions.Commits.Load)
	m.Counter("commit_conflicts_total", "Commits that lost to another, whether or not they were tried again.", n.engine.Transactions.Conflicts.Load)

	done := &n.engine.Upkeep.Counts
	m.Counter("compactions_total", "Compactions that this node has committed.", done.Compactions.Load)
	m.Counter("compaction_failures_total", "Compactions that failed, other than by giving way.", done.CompactionFailures.Load)
	m.Counter("compaction_blocks_total", "Blocks that compactions have replaced.", done.BlocksCompacted.Load)
	m.Counter("compaction_rows_total", "Rows that compactions have rewritten.", done.RowsCompacted.Load)
	m.Counter("compaction_written_bytes_total", "Bytes of the blocks that compactions have written.", done.BytesWritten.Load)
	m.Counter("cleanups_total", "Rounds of clean-up that this node has finished.", done.CleanUps.Load)
	m.Counter("cleanup_failures_total", "Rounds of clean-up that failed.", done.CleanUpFailures.Load)
	m.Counter("cleanup_deleted_files_total", "Files that clean-up has deleted.", done.FilesDeleted.Load)
	m.Counter("cleanup_deleted_bytes_total", "The size of the files that clean-up has deleted.", done.BytesDeleted.Load)
	m.Counter("cleanup_buried_records_total", "Commit records that clean-up has shrunk to tombstones.", done.RecordsTrimmed.Load)
	m.Gauge("snapshots_held", "Transactions and temporary schemas that hold clean-up back.", func() int64 { return int64(n.engine.Transactions.Pins()) })

	n.measureSubscriptions()

	m.Gauge("temp_bytes", "The size of the spill files.", disk.Used)
	m.Counter("spill_written_bytes_total", "Bytes written to spill files.", func() int64 { written, _ := disk.Traffic(); return written })
	m.Counter("spill_read_bytes_total", "Bytes read from spill files.", func() int64 { _, read := disk.Traffic(); return read })
}

// measureSubscriptions has no label for each, since users name them.
func (n *Node) measureSubscriptions() {
	greatest := func(of func(catalog.SubscriptionStatus) int64) func() int64 {
		return func() (most int64) {
			for _, status := range n.follow.Own() {
				most = max(most, of(status))
			}
			return most
		}
	}
	m := n.metrics
	m.Gauge("subscription_failed", "1 while a subscription that this node applies is failing.", greatest(func(s catalog.SubscriptionStatus) int64 {
		return int64(vector.Bit(s.State == catalog.Failed))
	}))
	m.Gauge("subscription_lag_seconds", "The greatest lag of the subscriptions that this node applies.", greatest(func(s catalog.SubscriptionStatus) int64 {
		if !s.AsOf.IsZero() && s.State != catalog.Disabled {
			return int64(s.Lag().Seconds())
		}
		return 0
	}))
	m.Gauge("subscription_retained_bytes", "The most WAL that a source keeps for one of this node's subscriptions.", greatest(func(s catalog.SubscriptionStatus) int64 { return s.Retained }))
	m.Counter("subscription_changes_total", "Inserts, updates and deletes that this node has been sent.", n.follow.Changes.Load)
	m.Counter("subscription_copies_total", "Tables that this node has copied from a source.", n.follow.Copies.Load)
}
