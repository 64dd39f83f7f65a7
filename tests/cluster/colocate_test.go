package cluster_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

var exchangeKind = regexp.MustCompile(`Exchange (\w+)`)

// wantPlan checks a statement's exchanges, from the result down, and that its plan has some words.
func wantPlan(t *testing.T, c *rig.Client, sql, exchanges string, words ...string) {
	t.Helper()
	plan := strings.ReplaceAll(c.Run("EXPLAIN "+sql), "; ", "\n")
	var kinds []string
	for _, match := range exchangeKind.FindAllStringSubmatch(plan, -1) {
		kinds = append(kinds, match[1])
	}
	missing := slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(plan, word) })
	if missing || exchanges != "" && strings.Join(kinds, " ") != exchanges {
		t.Errorf("%s\nwant exchanges %q and %q in\n%s", sql, exchanges, words, plan)
	}
}

// wantLocalAnswer checks that the cluster gives the rows that one node does.
func wantLocalAnswer(t *testing.T, c *rig.Client, sql string) {
	t.Helper()
	sorted := func() []string { return slices.Sorted(strings.SplitSeq(c.Run(sql), "; ")) }
	got := sorted()
	c.Run("SET local_execution_max_blocks = 1000000")
	want := sorted()
	c.Run("SET local_execution_max_blocks = 0")
	if !slices.Equal(got, want) {
		t.Errorf("%s\n got %q\nwant %q", sql, got, want)
	}
}

const createBucketed = `
	CREATE TABLE t DISTRIBUTED BY (k1, k2) BUCKETS 8 AS SELECT n % 7 AS k1, nullif(n % 5, 0) AS k2, n AS k3 FROM generate_series(1, 200) n;
	CREATE TABLE t1 DISTRIBUTED BY (id) BUCKETS 8 WITH (colocate_with = 'g') AS SELECT nullif(n, 3) AS id, n % 9 AS v FROM generate_series(1, 60) n;
	CREATE TABLE t2 DISTRIBUTED BY (id) BUCKETS 8 WITH (colocate_with = 'g') AS SELECT nullif(2 * n, 4) AS id, n % 4 AS v FROM generate_series(1, 40) n;
	CREATE TABLE t3 DISTRIBUTED BY (id) BUCKETS 8 WITH (colocate_with = 'g') AS SELECT 3 * n AS id, n AS v FROM generate_series(1, 3) n;
	CREATE TABLE wide DISTRIBUTED BY (id) BUCKETS 8 AS SELECT n::bigint AS id FROM generate_series(1, 50) n;
	CREATE TABLE loose AS SELECT n AS id FROM generate_series(1, 50) n;
	CREATE TABLE days (day int, id int) PARTITION BY RANGE (day) DISTRIBUTED BY (id) BUCKETS 8;
	CREATE TABLE days_0 PARTITION OF days FOR VALUES FROM (0) TO (10) WITH (buckets = 3);
	CREATE TABLE days_1 PARTITION OF days FOR VALUES FROM (10) TO (20);
	CREATE TABLE days_2 PARTITION OF days FOR VALUES FROM (20) TO (MAXVALUE) WITH (buckets = 16);
	INSERT INTO days SELECT n % 30, n % 47 FROM generate_series(1, 900) n`

func TestColocatedPlans(t *testing.T) {
	c := startNodes(t, 3)[1]
	c.Run(createBucketed + "; SET broadcast_join_threshold = 0")
	const colocated, byBucket = "colocate: true", "assignment: bucket"
	for _, q := range []struct{ sql, exchanges, word string }{
		{"select * from (select k1, k2 from t group by k1, k2) a, t b where a.k1 = b.k1 and a.k2 = b.k2", "Gather", colocated},
		{"select k1, k2 from t where k1 = 1 group by k1, k2", "Gather", byBucket},
		{"select k2, count(*) from t where k1 = 1 group by k2", "Gather", colocated},
		{"select k1, sum(k3) over (partition by k1, k2 order by k3) from t", "Gather", colocated},
		{"select id from t1 intersect select id from t2 intersect select id from t3", "Gather", colocated},
		{"select id from t1 union select id from t2 except select id from t3", "Gather", colocated},
		{"select k1, sum(k2) over (partition by k1 order by k2) from t", "Gather Hash", "assignment: block"},
		{"select k1, k2, count(*) from t group by rollup (k1, k2)", "", "colocate: false"},
		{"select t1.id, count(*) from t1 left join t2 using (id) group by 1", "Gather", colocated},
		{"select t2.id, count(*) from t1 left join t2 using (id) group by 1", "Gather Hash", colocated},
		{"select t1.v, count(*) from t1 left join (select * from t2 where id = 8) t2 using (id) group by 1", "Gather Hash", colocated},
		{"select v, count(*) from t1 where not exists (select from t2 where t2.id = t1.id and t2.id = 8) group by 1", "Gather Hash", ""},
		{"select * from t a join t b on a.k1 = b.k2 and a.k2 = b.k1", "Gather Bucket", ""},
		{"select a.k3 from t a join t b on a.k1 = b.k1", "Gather Hash Hash", "neither side"},
		{"select * from t1 join t2 using (v)", "Gather Hash Hash", "assignment: block"},
		{"select * from t1 full join wide using (id)", "Gather", colocated},
		{"select * from t1 full join loose using (id)", "Gather Bucket", byBucket},
		{"select * from loose left join (select * from t3 where id = 6) t3 using (id)", "Gather Bucket", byBucket},
		{"select id, count(*) from days group by id", "Gather Hash", "different bucket counts"},
		{"select id, count(*) from days where day >= 10 group by id", "Gather", colocated},
		{"select * from days join t1 using (id) where day >= 10", "Gather", colocated},
		{"select * from days_0 join t1 using (id)", "Gather Bucket", ""},
	} {
		wantPlan(t, c, q.sql, q.exchanges, q.word)
		wantLocalAnswer(t, c, q.sql)
	}

	c.Run("SELECT count(*) FROM t1 JOIN t2 USING (id)")
	wantOnlyTotalsSent(t, c)
	c.Run("SET enable_bucket_shuffle_join = off")
	wantPlan(t, c, "select * from t1 join loose using (id)", "Gather Hash Hash", "enable_bucket_shuffle_join is off")
	c.Run("SET enable_colocate_plan = off")
	wantPlan(t, c, "select * from t1 join t2 using (id)", "Gather Hash Hash", "enable_colocate_plan is off")
	wantPlan(t, c, "select distinct id from t1", "Gather Hash", "enable_colocate_plan is off")
}

func TestSkewedBucketsAreShuffled(t *testing.T) {
	c := startNodes(t, 3)[0]
	c.Run("CREATE TABLE lopsided DISTRIBUTED BY (id) BUCKETS 1 AS SELECT n AS id FROM generate_series(1, 60000) n")
	wantPlan(t, c, "select distinct id from lopsided", "Gather Hash", "skew", "100% of the rows of lopsided", "assignment: block")
}

func TestPartitionsAndBucketsArePruned(t *testing.T) {
	c := startNodes(t, 2)[0]
	c.Run(createBucketed + `;
		CREATE TABLE lists (a int, b text) PARTITION BY LIST (a, b);
		CREATE TABLE lists_1 PARTITION OF lists FOR VALUES IN ((1, 'x'), (9, 'z'));
		CREATE TABLE lists_2 PARTITION OF lists FOR VALUES IN ((5, NULL));
		INSERT INTO lists VALUES (1, 'x'), (9, 'z'), (5, NULL)`)
	for _, q := range []struct{ from, rows, blocks string }{
		{"t1 WHERE id = 30", "1", "1"},
		{"t1 WHERE id = 30::bigint", "1", "1"},
		{"t1 WHERE id IS NULL", "1", "1"},
		{"t WHERE k1 = 3 AND k2 = 2", "6", "1"},
		{"days WHERE id = 20 AND day < 20", "12", "2"},
		{"days WHERE day >= 10 AND day < 20", "300", "8"},
		{"lists WHERE a = 5", "1", "1"},
		{"lists WHERE a = 1 AND b = 'z'", "0", "0"},
		{"lists WHERE b IS NULL", "1", "1"},
	} {
		c.Want("SELECT count(*) FROM "+q.from, q.rows)
		c.Want("SELECT sum(sum) FROM ("+rig.ByNode("blocks_assigned")+") s", q.blocks)
	}
	c.Want("SELECT count(*) FROM t WHERE k1 IN (1, 2, 3) AND (k2 = 4 OR k2 IS NULL)", "34")
}

func TestTargetTablets(t *testing.T) {
	c := startNodes(t, 3)[0]
	c.Run(createNumbers + `;
		CREATE TABLE three AS SELECT n % 3 AS day, n FROM numbers;
		CREATE TABLE b63 (n int) DISTRIBUTED BY (n) BUCKETS 63;
		CREATE TABLE b64 (n int) DISTRIBUTED BY (n) BUCKETS 64;
		CREATE TABLE auto (day int DEFAULT 7, n int) PARTITION BY LIST (day) DISTRIBUTED BY (n) BUCKETS 8 WITH (auto_partition = true);
		INSERT INTO auto VALUES (7, 0);
		ALTER TABLE auto SET (buckets = 32);
		CREATE TABLE sales (day int, n int) PARTITION BY RANGE (day) DISTRIBUTED BY (n) BUCKETS 32;
		CREATE TABLE sales_rest PARTITION OF sales DEFAULT WITH (buckets = 5)`)
	for day := range 4 {
		c.Run(fmt.Sprintf("CREATE TABLE sales_%d PARTITION OF sales FOR VALUES FROM (%d) TO (%d)", day, 10*day, 10*day+10))
	}
	const skipped, shuffled = "Gather", "Gather Tablet"
	for _, q := range []struct{ insert, exchanges, target string }{
		{"sales PARTITION (sales_0, sales_rest) SELECT * FROM three", skipped, "37 (explicit partitions)"},
		{"sales PARTITION (sales_0, sales_1) SELECT * FROM three", shuffled, "64 (explicit partitions)"},
		{"sales_0 SELECT * FROM three", skipped, "32 (explicit partitions)"},
		{"b63 SELECT n FROM numbers", skipped, "63 (unpartitioned table)"},
		{"b64 SELECT n FROM numbers", shuffled, "64 (unpartitioned table)"},
		{"sales SELECT '15', n FROM numbers", skipped, "32 (constant keys)"},
		{"sales SELECT * FROM three WHERE day = 1", skipped, "32 (constant keys)"},
		{"sales VALUES (1, 1), (2.2, 1), (11, 1), (NULL, 1)", shuffled, "69 (constant keys)"},
		{"auto (n) SELECT n FROM numbers", skipped, "8 (constant keys)"},
		{"auto SELECT 8, n FROM numbers UNION ALL SELECT 7, n FROM numbers", skipped, "40 (constant keys)"},
		{"auto SELECT * FROM three", shuffled, "96 (statistics)"},
		{"sales SELECT * FROM three", skipped, "37 (statistics)"},
		{"auto SELECT n % 2, n FROM numbers", skipped, "unknown"},
	} {
		wantPlan(t, c, "INSERT INTO "+q.insert, q.exchanges, "target tablets: "+q.target)
	}

	total := func(metric string) string { return "SELECT sum(sum) FROM (" + rig.ByNode(metric) + ") s" }
	c.Run("INSERT INTO sales_0 SELECT 0, n FROM numbers")
	wantOnlyTotalsSent(t, c)
	c.Run("INSERT INTO b64 SELECT n FROM numbers")
	c.Want(total("tablets_written"), "64")
	c.Run("INSERT INTO auto SELECT * FROM three")
	c.Want(total("tablets_written"), "96")
	c.Want("SELECT count(*), sum(n) FROM auto", "6001|18003000")

	c.Run("CREATE TABLE sorted WITH (sort_by = 'n') AS SELECT -n AS n FROM numbers")
	c.Want(rig.ByNode("tablets_written"), "1; 1; 1")
}
