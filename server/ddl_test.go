package server_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/server"
)

func TestPartitionsShowInSystemBlocks(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	c.expect(`CREATE TABLE t (k int, v int) PARTITION BY LIST (k) DISTRIBUTED BY (v) BUCKETS 2;
		CREATE TABLE one PARTITION OF t FOR VALUES IN (1);
		INSERT INTO t SELECT 1, i FROM generate_series(1, 100) AS g(i);
		ALTER TABLE t SET (buckets = 3);
		CREATE TABLE two AS SELECT i AS v, 2 AS k FROM generate_series(1, 200) AS g(i);
		ALTER TABLE t ATTACH PARTITION two FOR VALUES IN (2)`, "")
	const blocks = "SELECT table_name, partition_name, count(DISTINCT bucket), sum(row_count) FROM system.blocks GROUP BY 1, 2 ORDER BY 1, 2"
	c.expect(blocks, "t|one|2|100; t|two|3|200")
	c.expect("ALTER TABLE t DETACH PARTITION one;"+blocks, "one||2|100; t|two|3|200")
	c.expect("SELECT k, sum(v) FROM t GROUP BY k", "2|20100")
}

func TestAFailingRowIsShownAsItWasWritten(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	c.expect(`CREATE TABLE p (a int, b text) PARTITION BY LIST (a);
		CREATE TABLE q (b text CHECK (b <> 'x'), a int);
		ALTER TABLE p ATTACH PARTITION q FOR VALUES IN (1)`, "")
	for table, row := range map[string]string{"p": "(1, 'x')", "q": "('x', 1)", "q AS outside": "('y', 2)"} {
		_, err := c.Exec(t.Context(), "INSERT INTO "+table+" VALUES "+row)
		if failure, is := errors.AsType[*pgconn.PgError](err); !is || !strings.Contains(failure.Detail, strings.ReplaceAll(row, "'", "")) {
			t.Errorf("%s into %s gave %#v", row, table, err)
		}
	}
}

func TestExplainRunsOnlyWithAnalyze(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	for _, step := range [][2]string{
		{"EXPLAIN CREATE TABLE t AS SELECT 1 AS n", "42P01"},
		{"EXPLAIN ANALYZE CREATE TABLE t AS SELECT 1 AS n", "1"},
		{"PREPARE p AS INSERT INTO t VALUES ($1); EXPLAIN EXECUTE p (2)", "1"},
		{"EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE p (2)", "3"},
	} {
		if plan := c.ask(step[0]); !strings.Contains(plan, "Fragment") {
			t.Errorf("%s gave %s", step[0], plan)
		}
		c.expect("SELECT sum(n) FROM t", step[1])
	}
	c.expect("BEGIN READ ONLY; EXPLAIN ANALYZE EXECUTE p (4)", "25006")
}

func TestTemporaryTablesBelongToOneSession(t *testing.T) {
	store := t.TempDir()
	a, b := startPair(t, store)
	owner, other := connect(t, a.URL()+"?local_execution_max_blocks=0"), connect(t, b.URL())
	other.expect("CREATE TABLE t AS SELECT 1 AS n", "")
	const create = "CREATE TEMP TABLE t AS SELECT i AS n FROM generate_series(1, 20000) AS g(i)"
	owner.expect(create, "")
	owner.expect("SELECT count(*), (SELECT count(*) FROM public.t) FROM t", "20000|1")
	other.expect("SELECT count(*) FROM t", "1")
	owner.expect("BEGIN; DISCARD TEMP; ROLLBACK; SELECT count(*) FROM t", "20000")
	owner.expect("DISCARD ALL", "")
	owner.expect("SELECT count(*) FROM t", "1")

	owner.expect(create, "")
	path := owner.ask("SELECT path FROM system.blocks WHERE table_schema = 'pg_temp'")
	file := filepath.Join(store, path)
	must(os.Stat(file))
	owner.PgConn().Conn().Close()
	other.await("SELECT count(*) FROM system.sessions", "1")
	if _, err := os.Stat(file); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s outlived its session: %v", path, err)
	}
}

// ADBC expects a table's columns in order from such a join, without asking for it.
func TestCatalogJoinsKeepTheirWrittenOrder(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	c.expect(`create table t (c text, a int, b bool, d date);
		select attname from pg_class c join pg_attribute on c.oid = attrelid join pg_type y on atttypid = y.oid where c.oid = 't'::regclass`, "c; a; b; d")
}

func TestAnEnumOutlivesTheTemporaryTablesThatUseIt(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	owner, other := connect(t, a.URL()), connect(t, b.URL())
	other.expect("CREATE SCHEMA s; CREATE TYPE s.mood AS ENUM ('calm')", "")
	owner.expect("BEGIN; CREATE TEMP TABLE t AS SELECT 'calm'::s.mood", "")
	other.expect("DROP TYPE s.mood", "2BP01")
	owner.expect("COMMIT", "")
	other.expect("DROP TYPE s.mood", "2BP01")
	other.expect("DROP SCHEMA s CASCADE", "0A000")
	owner.expect("TABLE t", "calm")
	owner.expect("DROP TABLE t", "")
	other.expect("DROP TYPE s.mood", "")
}

func TestSizeOfAnotherDatabase(t *testing.T) {
	admin, user := startWithReader(t)
	admin.expect("CREATE DATABASE other", "")
	inside := connect(t, strings.TrimSuffix(admin.Config().ConnString(), "shoal")+"other")
	inside.expect("CREATE TABLE big AS SELECT md5(n::text) FROM generate_series(1, 20000) n", "")
	user.expect("SELECT pg_database_size('other') > 100000", "t")
	user.expect("SELECT pg_database_size(oid) FROM pg_database WHERE datname = 'other'", inside.ask("SELECT pg_total_relation_size('big')"))
	admin.expect("REVOKE CONNECT ON DATABASE other FROM PUBLIC", "")
	user.expect("SELECT pg_database_size('other')", "42501")
}

func TestAParsedStatementKeepsItsLiterals(t *testing.T) {
	c := connect(t, start(t, server.Config{Store: t.TempDir()}).URL()+"?TimeZone=UTC")
	must(c.Prepare(t.Context(), "midnight", "SELECT extract(epoch FROM timestamptz '1970-01-02')::int"))
	c.expect("SET TimeZone = 'Asia/Tokyo'", "")
	var seconds int
	if err := c.QueryRow(t.Context(), "midnight").Scan(&seconds); err != nil || seconds != 86400 {
		t.Errorf("got %d, %v; want midnight in the zone that it was parsed in", seconds, err)
	}
}
