package cluster_test

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func wantAnalysis(t *testing.T, c *rig.Client, sql, words string, present bool) {
	t.Helper()
	if plan := c.Run("EXPLAIN ANALYZE " + sql); strings.Contains(plan, words) != present {
		t.Errorf("%s\nwant %q to be there: %t\n%s", sql, words, present, strings.ReplaceAll(plan, "; ", "\n"))
	}
}

const bytesSent = "(SELECT sum(value) FROM system.query_profile WHERE query_id = last_query_id() AND metric = 'bytes_sent')"

func TestJoinsChooseTheirExchangeByMeasuredSize(t *testing.T) {
	c := startNodes(t, 3)[0]
	c.Run(`SET broadcast_join_threshold = '32kB';
		CREATE TABLE facts WITH (rows_per_block = 5000) AS SELECT nullif(n, 9) AS n FROM generate_series(1, 30000) n;
		CREATE TABLE sizes AS SELECT 60000 AS size`)
	const (
		many = "(SELECT 2 * generate_series(1, size) AS k FROM sizes) b"
		few  = "(SELECT -n AS k FROM facts GROUP BY n HAVING count(*) + n < 6) b"
	)
	for _, q := range []struct{ sql, want, change string }{
		{"SELECT count(*), count(k) FROM facts LEFT JOIN " + many + " ON n = k", "30000|15000", "the broadcast became a shuffle"},
		{"SELECT count(*), count(k) FROM facts LEFT JOIN " + few + " ON -n = k", "30000|4", "the shuffle became a broadcast"},
	} {
		c.Want(q.sql, q.want)
		wantAnalysis(t, c, q.sql, q.change, true)
		c.Run("SET enable_adaptive_execution = off")
		wantAnalysis(t, c, q.sql, "adapted", false)
		c.Run("RESET enable_adaptive_execution")
	}

	// An aggregate that needs no exchange of its own relies on the join's.
	const grouped = "SELECT count(*), max(rows) FROM (SELECT count(*) AS rows FROM (SELECT n % -7 AS r FROM facts) f LEFT JOIN " + few + " ON r = k GROUP BY r) g"
	c.Run("SET disabled_optimizer_rules = aggregate_before_joins, remove_unused_joins")
	c.Want(grouped, "8|4286")
	wantAnalysis(t, c, grouped, "adapted", false)
}

// busiest is the query for how many times the mean node's rows the busiest one received.
const busiest = `(SELECT max(rows) / avg(rows) FROM (SELECT sum(value) AS rows FROM system.query_profile
	WHERE query_id = last_query_id() AND operator = 'Receive' AND metric = 'rows_out' GROUP BY node) nodes)`

func TestHotKeysAreSplitAcrossNodes(t *testing.T) {
	c := startNodes(t, 3)[0]
	// The hot key comes last, and all the rows are in one block.
	c.Run(`SET broadcast_join_threshold = 0; SET disabled_optimizer_rules = aggregate_before_joins;
		CREATE TABLE facts AS SELECT n, CASE WHEN n > 6000 THEN 8 ELSE n END AS k, CASE WHEN n <= 6000 THEN n END AS sparse FROM generate_series(1, 30000) n;
		CREATE TABLE keys WITH (rows_per_block = 1000) AS SELECT 2 * (n % 3500) AS id, n AS v FROM generate_series(1, 4000) n`)
	const first = "SELECT count(*), sum(n), sum(v) FROM facts JOIN keys ON k = id"
	for _, sql := range []string{
		first,
		"SELECT count(*), sum(n), sum(v) FROM facts LEFT JOIN keys ON sparse = id",
		"SELECT count(*), sum(n), sum(v) FROM facts RIGHT JOIN keys ON k = id",
		"SELECT count(*), sum(n), sum(v) FROM facts FULL JOIN keys ON k + 2 = id",
		"SELECT count(*), sum(n) FROM facts WHERE EXISTS (SELECT FROM keys WHERE k = id AND v < n)",
		"SELECT count(*), sum(v) FROM keys WHERE EXISTS (SELECT FROM facts WHERE k = id)",
		"SELECT count(*), sum(v) FROM keys WHERE NOT EXISTS (SELECT FROM facts WHERE k = id)",
		"SELECT count(*), sum(n), sum(total) FROM facts JOIN (SELECT id, sum(v) AS total FROM keys GROUP BY id) g ON k = id",
		"SELECT count(*), max(rows) FROM (SELECT count(*) AS rows, sum(n + v) FROM facts JOIN keys ON k = id GROUP BY k) g",
	} {
		wantPlan(t, c, sql, "", "hot keys: 1 split")
		wantLocalAnswer(t, c, sql)
		c.Run(sql)
		c.Want("SELECT "+busiest+" < 1.3", "t")
	}
	const padded = "SELECT count(*), sum(b.v) FROM facts LEFT JOIN keys a ON n = a.id LEFT JOIN keys b ON a.v = b.id"
	wantLocalAnswer(t, c, padded)
	c.Run(padded)
	c.Want("SELECT "+busiest+" < 1.3", "t")
	c.Run("SET spill_mode = force")
	wantLocalAnswer(t, c, "SELECT count(*), sum(n), sum(v) FROM facts RIGHT JOIN keys ON k = id")

	c.Run("RESET spill_mode; SET disabled_optimizer_rules = reorder_joins, choose_build_side, aggregate_before_joins")
	const hotBuild = "SELECT count(*), sum(n), sum(v) FROM keys JOIN facts ON k = id"
	c.Want(hotBuild, c.Run(first))
	c.Want("SELECT "+busiest+" < 1.3", "t")

	c.Run("SET enable_adaptive_execution = off")
	c.Run(first)
	c.Want("SELECT "+busiest+" > 2", "t")
}

func TestTablesInTheOrderOfTheirKeyAreColocated(t *testing.T) {
	c := startNodes(t, 3)[1]
	c.Run(`CREATE TABLE orders WITH (rows_per_block = 9000) AS SELECT 2 * n AS id FROM generate_series(1, 270000) n;
		CREATE TABLE items WITH (rows_per_block = 5000, blocks_per_segment = 2) AS SELECT 3::bigint * (n / 2) AS id FROM generate_series(1, 300000) n;
		INSERT INTO orders VALUES (NULL), (6), (450000);
		INSERT INTO items VALUES (NULL), (2)`)
	for sql, want := range map[string]string{
		"SELECT count(*), count(o.id), count(i.id) FROM orders o FULL JOIN items i ON o.id = i.id": "495005|345002|300004",
		"SELECT count(*) FROM (SELECT FROM items GROUP BY id HAVING count(*) = 1) g":               "4",
	} {
		wantPlan(t, c, sql, "Gather", "colocate: true", "assignment: range")
		c.Want(sql, want)
		c.Want("SELECT "+bytesSent+" < 4000", "t")
	}
	c.Run("SET enable_colocate_plan = off")
	wantPlan(t, c, "SELECT DISTINCT id FROM items", "Gather Hash")
}

func TestAWriteOnSeveralNodesKeepsTheOrderOfItsSource(t *testing.T) {
	c := startNodes(t, 3)[1]
	c.Run(`CREATE TABLE source WITH (rows_per_block = 9000) AS SELECT n AS id, n % 7 AS v FROM generate_series(1, 600000) n;
		CREATE TABLE target (id int PRIMARY KEY, v int) WITH (rows_per_block = 9000);
		INSERT INTO target SELECT id, -1 FROM source WHERE id % 2 = 0`)
	const upsert = "INSERT INTO target SELECT * FROM source ON CONFLICT (id) DO UPDATE SET v = excluded.v"
	wantPlan(t, c, upsert, "Gather", "colocate: true", "assignment: range")
	c.Run(upsert)
	c.Want("SELECT count(*), count(DISTINCT id) FROM target WHERE v = id % 7", "600000|600000")
}

func TestJoinsChooseTheirBuildSideByMeasuredSize(t *testing.T) {
	c := startNodes(t, 3)[0]
	c.Run(`SET broadcast_join_threshold = '32kB';
		CREATE TABLE facts WITH (rows_per_block = 1000) AS SELECT nullif(150 * n, 900) AS n FROM generate_series(1, 6000) n;
		CREATE TABLE sizes AS SELECT 600000 AS size`)
	const many = "(SELECT generate_series(1, size) AS k FROM sizes) b"
	// On three nodes, and then on one.
	for _, blocks := range []string{"0", "1000"} {
		c.Run("SET local_execution_max_blocks = " + blocks)
		for sql, want := range map[string]string{
			"SELECT count(*), sum(k) FROM facts JOIN " + many + " ON n = k":                      "3999|1200299100",
			"SELECT count(*), count(k) FROM facts LEFT JOIN " + many + " ON n = k":               "6000|3999",
			"SELECT count(*) FROM facts WHERE EXISTS (SELECT FROM " + many + " WHERE n = k)":     "3999",
			"SELECT count(*) FROM facts WHERE NOT EXISTS (SELECT FROM " + many + " WHERE n = k)": "2001",
		} {
			c.Want(sql, want)
			wantAnalysis(t, c, sql, "the sides changed places", true)
		}
		if _, err := c.Try("SELECT sum(n / (k - 450000)) FROM facts JOIN " + many + " ON n = k"); rig.Code(err) != "22012" {
			t.Errorf("an error above the join became %v", err)
		}
	}
}

func TestIdleNodesTakeOverBlocks(t *testing.T) {
	c := startNodes(t, 3)[0]
	// The first segment has nearly all the blocks, and each is long in being read.
	c.Run(`SET auto_block_shuffle_threshold = 0; SET pipeline_dop = 1;
		CREATE TABLE facts (n int) WITH (rows_per_block = 100, blocks_per_segment = 1000);
		INSERT INTO facts SELECT generate_series(1, 6000);
		INSERT INTO facts SELECT generate_series(6001, 6400);
		INSERT INTO facts SELECT generate_series(6401, 6800);
		DELETE FROM facts WHERE n % 100 = 50`)
	const slow = "SELECT count(*), sum(n) FROM facts WHERE md5(repeat(n::text, 20000)) <> ''"
	const takenOver = "SELECT coalesce(sum(value), 0) > 0 FROM system.query_profile WHERE query_id = last_query_id() AND metric = 'blocks_taken_over'"
	c.Run("SET adaptive_execution_mode = force_switch")
	c.Want(slow, "6732|22892200")
	c.Want(takenOver, "t")
	c.Run("SET enable_adaptive_execution = off")
	c.Want(slow, "6732|22892200")
	c.Want(takenOver, "f")
}

func TestDictionariesStayEncodedBetweenNodesAndOnDisk(t *testing.T) {
	c := startNodes(t, 2)[0]
	c.Run(`SET broadcast_join_threshold = 0; SET spill_mode = force;
		CREATE TABLE facts WITH (rows_per_block = 20000) AS SELECT n * 7919 % 100000 AS n, repeat(md5(nullif(n % 5, 0)::text), 8) AS label FROM generate_series(1, 100000) n`)
	c.Want("SELECT count(*) FROM facts a JOIN facts b ON a.n = b.n + 1 WHERE a.label > b.label OR a.n = 5", c.Run("SELECT count(*) FROM (SELECT n, label > lag(label) OVER (ORDER BY n) AS rises FROM facts) f WHERE rises OR n = 5"))
	c.Run("SELECT count(*) FROM facts a JOIN facts b ON a.n = b.n + 1 WHERE a.label > b.label")
	// Spelled out, the labels that change nodes would take 20 MB.
	c.Want("SELECT "+bytesSent+" < 2000000", "t")
}

func TestASmallTableFiltersABuildSideBeforeItIsShuffled(t *testing.T) {
	c := startNodes(t, 2)[0]
	c.Run(`CREATE TABLE facts WITH (rows_per_block = 60000) AS SELECT n, n % 5000 AS k FROM generate_series(1, 600000) n;
		CREATE TABLE keys AS SELECT n AS id, n % 50 AS kind FROM generate_series(1, 4999) n`)
	const sql = `SELECT count(*) FILTER (WHERE n = last), sum(last - n) FROM facts f JOIN keys ON f.k = id
		LEFT JOIN (SELECT k, max(n) AS last FROM facts WHERE k > 1 GROUP BY k) g ON g.k = f.k WHERE kind = 1`
	const want, rowsSent = "99|3534300000", "SELECT sum(value) < 1000 FROM system.query_profile WHERE query_id = last_query_id() AND metric = 'rows_sent'"
	c.Want(sql, want)
	c.Want(rowsSent, "t")
	c.Run("SET disabled_optimizer_rules = transfer_filters")
	c.Want(sql, want)
	c.Want(rowsSent, "f")
}
