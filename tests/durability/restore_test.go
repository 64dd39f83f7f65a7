package durability_test

import (
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func now(c *rig.Client) string { return "'" + c.Run("SELECT max(number) FROM system.commits") + "'" }

func TestRestoreUndoesMistakes(t *testing.T) {
	const (
		setUp = `DROP SCHEMA IF EXISTS public CASCADE; CREATE SCHEMA public;
			CREATE TABLE t (n int NOT NULL CHECK (n > 0), s text) WITH (rows_per_block = 4);
			INSERT INTO t SELECT i, 'v' || i FROM generate_series(1, 6) i; INSERT INTO t VALUES (7, 'v7'), (8, 'v8');
			DELETE FROM t WHERE n IN (2, 8); ALTER TABLE t ADD extra int DEFAULT 5`
		rows = "1|v1|5; 3|v3|5; 4|v4|5; 5|v5|5; 6|v6|5; 7|v7|5"
	)
	store, clients := startNodes(t, 2, 1<<30)
	c, other := clients[0], clients[1]
	for _, mistakes := range [][]string{
		{"DELETE FROM t"},
		{"UPDATE t SET s = NULL", "OPTIMIZE TABLE t", "INSERT INTO t VALUES (9)"},
		{"TRUNCATE t"},
		{"DROP TABLE t"},
		{"DROP SCHEMA public CASCADE", "CREATE SCHEMA public"},
		{"DROP TABLE t", "CREATE TABLE t AS SELECT now()"},
		{"ALTER TABLE t RENAME TO u"},
		{"ALTER TABLE t DROP s, ALTER n TYPE numeric, ADD more text DEFAULT 'x'", "OPTIMIZE TABLE t"},
	} {
		c.Run(setUp)
		moment := now(c)
		for _, mistake := range mistakes {
			c.Run(mistake)
		}
		other.Run("RESTORE TABLE t TO " + moment)
		c.Want("SELECT * FROM t ORDER BY n", rows)
		wantCode(t, c, "INSERT INTO t VALUES (0)", "23514")
		c.Run("ALTER TABLE t ADD later text; DELETE FROM t WHERE n IN (1, 7); INSERT INTO t VALUES (10)")
		other.Want("SELECT sum(n), count(later), sum(extra) FROM t", "28|0|25")
	}

	c.Run(setUp)
	instant := c.Run("SELECT max(committed_at) FROM system.commits")
	c.Run("CREATE VIEW v AS SELECT count(*) FROM t; DELETE FROM t")
	c.Run("BEGIN; RESTORE TABLE public.t TO '" + instant + "'; DELETE FROM t WHERE n > 5")
	other.Want("TABLE v", "0")
	c.Want("TABLE v", "4")
	c.Run("ROLLBACK; RESTORE TABLE t TO '" + instant + "'")
	c.Want("SELECT summary ~ '^restore table t to commit \\d+ \\(6 rows\\)$' FROM system.commits ORDER BY number DESC LIMIT 1", "t")
	c.Run("ALTER TABLE t ADD later int")
	wantCode(t, c, "RESTORE TABLE t TO '"+instant+"'", "2BP01")
	wantCode(t, c, "RESTORE TABLE v TO "+now(c), "42809")

	// The files were a dropped table's, and must now be kept as this one's.
	moment := now(c)
	c.Run("DROP TABLE t CASCADE")
	c.Run("RESTORE TABLE t TO " + moment)
	c.Run("ALTER SYSTEM SET history_retention = 0")
	other.Run("SET enable_block_cache = off; SELECT 1")
	awaitTidy(t, store, c)
	other.Want("SELECT n, s, extra FROM t ORDER BY n", rows)
	wantCode(t, c, "RESTORE TABLE t TO '"+instant+"'", "72000")
}

func TestRestoreOfPartitions(t *testing.T) {
	const byPartition = "SELECT partition_name, sum(row_count) FROM system.blocks WHERE table_name = 'p' GROUP BY 1 ORDER BY 1"
	_, clients := startNodes(t, 1, 1<<30)
	c := clients[0]
	c.Run(`CREATE TABLE p (n int, k int) PARTITION BY LIST (k) DISTRIBUTED BY (n) BUCKETS 2 WITH (rows_per_block = 4);
		CREATE TABLE one PARTITION OF p FOR VALUES IN (1); CREATE TABLE two PARTITION OF p FOR VALUES IN (2); CREATE TABLE rest PARTITION OF p DEFAULT;
		INSERT INTO p SELECT i, i % 4 FROM generate_series(1, 40) i; DELETE FROM p WHERE n = 1`)
	moment := now(c)

	c.Run("DROP TABLE one; TRUNCATE two; DELETE FROM rest WHERE k = 3")
	c.Run("RESTORE TABLE one TO " + moment + "; RESTORE TABLE two TO " + moment)
	c.Want(byPartition, "one|9; rest|10; two|10")
	c.Run("CREATE TABLE three PARTITION OF p FOR VALUES IN (3); INSERT INTO p VALUES (99, 3)")
	wantCode(t, c, "RESTORE TABLE rest TO "+moment, "55000")

	for _, mistake := range []string{"DROP TABLE two", "DROP TABLE p", "ALTER TABLE p DETACH PARTITION one; ALTER TABLE one RENAME TO apart"} {
		c.Run(mistake)
		c.Run("RESTORE TABLE p TO " + moment)
		c.Want("SELECT count(*), sum(n), count(*) FILTER (WHERE n = 5) FROM p", "39|819|1")
		c.Want("SELECT k FROM p WHERE n = 6", "2")
	}
	c.Want(byPartition, "one|9; rest|20; two|10")
	c.Want("SELECT count(*) FROM apart", "9")
}
