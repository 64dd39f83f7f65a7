package server_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/server"
)

func TestOfTwoTransactionsThatBreakAKeyTogetherTheSecondFails(t *testing.T) {
	t.Parallel()
	a, b := startPair(t, t.TempDir())
	first, second := connect(t, a.URL()), connect(t, b.URL())
	// More keys than a claim has hashes for.
	const many = "generate_series(100, 20100)"
	for _, c := range []struct{ first, second, want, rows string }{
		{"INSERT INTO parent VALUES (3)", "INSERT INTO parent VALUES (3)", "23505", "3|1"},
		{"INSERT INTO parent VALUES (3)", "UPDATE parent SET id = 3 WHERE id = 2", "23505", "3|1"},
		{"INSERT INTO parent VALUES (3)", "INSERT INTO parent VALUES (4)", "", "4|1"},
		{"INSERT INTO parent SELECT " + many, "INSERT INTO parent VALUES (200)", "23505", "20003|1"},
		{"INSERT INTO parent VALUES (200)", "INSERT INTO parent SELECT " + many, "23505", "3|1"},
		{"INSERT INTO parent SELECT " + many, "INSERT INTO parent SELECT -" + many, "", "40004|1"},
		{"DELETE FROM parent WHERE id = 2", "INSERT INTO child VALUES (2)", "40001", "1|1"},
		{"INSERT INTO child VALUES (2)", "DELETE FROM parent WHERE id = 2", "23503", "2|2"},
		{"INSERT INTO child VALUES (2)", "UPDATE parent SET id = 3 WHERE id = 2", "23503", "2|2"},
		{"INSERT INTO child VALUES (2)", "UPDATE parent SET note = 'seen'", "", "2|2"},
		{"INSERT INTO parent VALUES (3); INSERT INTO child VALUES (3)", "INSERT INTO parent VALUES (3)", "23505", "3|2"},
	} {
		first.expect(`DROP TABLE IF EXISTS parent, child; CREATE TABLE parent (id int PRIMARY KEY, note text); CREATE TABLE child (parent bigint REFERENCES parent);
			INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1)`, "")
		// The second does not see the first, whether or not it waits for it, and compaction moves the rows in between.
		second.expect("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 FROM child", "1")
		first.expect(c.first, "")
		first.expect("OPTIMIZE TABLE parent, child", "")
		if got := second.ask(c.second + "; COMMIT"); got != c.want {
			t.Errorf("after %s, %s gave %q, not %q", c.first, c.second, got, c.want)
		}
		second.expect("ROLLBACK", "")
		second.expect("SELECT (SELECT count(*) FROM parent), count(*) FROM child", c.rows)
	}
}

func TestRacingWritersKeepKeys(t *testing.T) {
	t.Parallel()
	a, b := startPair(t, t.TempDir())
	admin := connect(t, a.URL())
	admin.expect("CREATE TABLE parent (id int PRIMARY KEY, n int); CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE)", "")
	statements := []string{
		"INSERT INTO parent VALUES (%d, 0)", "INSERT INTO parent VALUES (%d, 0) ON CONFLICT (id) DO UPDATE SET n = parent.n + 1",
		"INSERT INTO child VALUES (%d)", "DELETE FROM parent WHERE id = %d",
	}
	var writers sync.WaitGroup
	for i, statement := range statements {
		for _, url := range []string{a.URL(), b.URL()} {
			c := connect(t, url)
			writers.Go(func() {
				for round := range 20 {
					if got, allowed := c.ask(fmt.Sprintf(statement, round%2)), []string{"23505", "", "23503", ""}[i]; got != "" && got != allowed {
						t.Errorf("%s gave %s", statement, got)
					}
				}
			})
		}
	}
	checker := connect(t, b.URL())
	for range 20 {
		checker.expect("SELECT count(*) - count(DISTINCT id), (SELECT count(*) FROM child WHERE parent NOT IN (SELECT id FROM parent)) FROM parent", "0|0")
	}
	writers.Wait()
}

func TestAViolationNamesItsKey(t *testing.T) {
	t.Parallel()
	c := connect(t, start(t, server.Config{}).URL())
	c.expect(`CREATE TABLE p (a int, b text, PRIMARY KEY (a, b)); CREATE UNIQUE INDEX folded ON p (lower(b)); CREATE TABLE c (x int, y text, CONSTRAINT up FOREIGN KEY (x, y) REFERENCES p);
		INSERT INTO p VALUES (1, 'A'); INSERT INTO c VALUES (1, 'A')`, "")
	for sql, want := range map[string]string{
		"INSERT INTO p VALUES (1, 'A')": `p p_pkey Key (a, b)=(1, A) already exists.`,
		"INSERT INTO p VALUES (2, 'a')": `p folded Key (lower(b))=(a) already exists.`,
		"INSERT INTO c VALUES (2, 'A')": `c up Key (x, y)=(2, A) is not present in table "p".`,
		"DELETE FROM p":                 `c up Key (a, b)=(1, A) is still referenced from table "c".`,
	} {
		_, err := c.Exec(t.Context(), sql)
		if failure, is := errors.AsType[*pgconn.PgError](err); !is || failure.TableName+" "+failure.ConstraintName+" "+failure.Detail != want {
			t.Errorf("%s gave %#v", sql, err)
		}
	}
}

func TestALookUpByARandomKeyReadsOneBlock(t *testing.T) {
	t.Parallel()
	c := connect(t, start(t, server.Config{}).URL())
	c.expect(`CREATE TABLE t (id uuid PRIMARY KEY, a int, b text) WITH (rows_per_block = 500); INSERT INTO t SELECT md5(n::text)::uuid, n % 7, n FROM generate_series(1, 5000) n;
		CREATE UNIQUE INDEX ON t (b, a); DELETE FROM t WHERE b = '78'`, "")
	for condition, want := range map[string]string{
		"id = md5('777')::uuid": "777", "id = md5('78')::uuid": "", "a = 0::bigint AND b IN ('777', '778')": "777", "id IN (SELECT md5(n::text)::uuid FROM generate_series(777, 777) n)": "777",
	} {
		c.expect("SELECT b FROM t WHERE "+condition, want)
		if plan := c.ask("EXPLAIN ANALYZE SELECT b FROM t WHERE " + condition); !strings.Contains(plan, "blocks_read=1,") {
			t.Errorf("%s read other than one block: %s", condition, plan)
		}
	}
}

func TestAJoinToAValidKeyThatNothingReadsIsLeftOut(t *testing.T) {
	t.Parallel()
	c := connect(t, start(t, server.Config{}).URL())
	c.expect("CREATE TABLE t (valid int PRIMARY KEY, loose int NOT NULL UNIQUE NOT ENFORCED, late int NOT NULL UNIQUE DEFERRABLE); INSERT INTO t VALUES (1, 1, 1)", "")
	for column, joins := range map[string]bool{"valid": false, "loose": true, "late": true} {
		if plan := c.ask("EXPLAIN SELECT n FROM generate_series(1, 3) n LEFT JOIN t ON n = " + column); strings.Contains(plan, "Join") != joins {
			t.Errorf("the join on %s has the plan %s", column, plan)
		}
	}
}

func TestAnExportedSnapshotIsReadOnAnotherNode(t *testing.T) {
	t.Parallel()
	a, b := startPair(t, t.TempDir())
	exporter, importer := connect(t, a.URL()), connect(t, b.URL())
	exporter.expect("CREATE TABLE t AS VALUES (1)", "")
	name := exporter.ask("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_export_snapshot()")
	importer.expect("INSERT INTO t VALUES (2)", "")
	importer.expect("BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '"+name+"'; SELECT ctid, * FROM t", "(0,1)|1")
	importer.expect("SET TRANSACTION SNAPSHOT '"+name+"'", "25001")
	importer.expect("ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT 'FFF-FFF-F'", "42704")
}
