package cluster_test

import (
	"fmt"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func total(operator, detail, metric string) string {
	return fmt.Sprintf(`SELECT sum(value) FROM system.query_profile WHERE query_id = last_query_id() AND operator = '%s' AND detail LIKE '%s%%' AND metric = '%s'`,
		operator, detail, metric)
}

func TestDynamicFiltersPruneOnEveryNode(t *testing.T) {
	c := startNodes(t, 3)[0]
	c.Run(`SET broadcast_join_threshold = 0; SET dynamic_filter_wait_timeout = '1min';
		CREATE TABLE ordered WITH (rows_per_block = 1000) AS SELECT i FROM generate_series(0, 59999) i;
		CREATE TABLE bucketed DISTRIBUTED BY (i) BUCKETS 8 AS SELECT i FROM generate_series(0, 59999) i;
		CREATE TABLE wanted WITH (rows_per_block = 1) AS SELECT unnest(ARRAY[5, 7, 30000, 59999]) i`)
	for style, blocks := range map[string]string{"auto": "3", "global_or": "3", "case": "60"} {
		c.Run("SET hash_join_dynamic_filter_partitioned_expr_style = '" + style + "'")
		for metric, want := range map[string]string{"blocks_read": blocks, "rows_out": "4"} {
			c.Want("SELECT sum(i) FROM ordered JOIN wanted USING (i)", "90011")
			c.Want(total("Scan", "ordered", metric), want)
		}
	}
	c.Run("RESET hash_join_dynamic_filter_partitioned_expr_style")
	c.Want("SELECT sum(i) FROM bucketed JOIN wanted USING (i) WHERE wanted.i % 10000 = 0", "30000")
	c.Want(total("Scan", "bucketed", "blocks_read"), "1")
	c.Want("SELECT i FROM ordered ORDER BY i DESC LIMIT 1", "59999")
	c.Want("SELECT sum < 30 FROM ("+total("Scan", "ordered", "blocks_read")+") s", "t")
}

func TestSpillFilesAreBoundedAndFreed(t *testing.T) {
	c := startNodes(t, 2)[0]
	const query = "SELECT count(*) FROM (SELECT DISTINCT s FROM wide) d"
	c.Run(`CREATE TABLE wide AS SELECT md5(i::text) || repeat('x', 100) s FROM generate_series(1, 400000) i; SET query_memory_limit = '32MB'`)
	c.Want(query, "400000")
	c.Want("SELECT sum > 0 FROM ("+total("Aggregate", "", "spill_write_bytes")+") s", "t")
	c.Run("SET enable_spill = off")
	if _, err := c.Try(query); rig.Code(err) != "53200" {
		t.Errorf("without spilling: %v", err)
	}
	c.AwaitIdle()
}
