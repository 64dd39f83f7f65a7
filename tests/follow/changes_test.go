package follow_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/cmd/shoal/follower"
	"github.com/shoaldb/shoal/server"
)

// scenario is a database, and then transactions that are a line each.
type scenario struct {
	name, setUp, steps string
	// copies is set if a table may be copied again. Otherwise the stream alone must do.
	copies bool
}

// big is a value that is kept out of line, and so is not sent while it stays the same.
const big = `(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 200))`

var rowScenarios = []scenario{
	{name: "keys", setUp: `
		CREATE TABLE t (id int PRIMARY KEY, v text UNIQUE); INSERT INTO t SELECT i, i FROM generate_series(1, 9) i;
		CREATE TABLE u (a numeric NOT NULL, b char(3) NOT NULL, v int); CREATE UNIQUE INDEX ab ON u (b, a); ALTER TABLE u REPLICA IDENTITY USING INDEX ab;
		CREATE TABLE child (id int PRIMARY KEY, t int REFERENCES t ON UPDATE CASCADE ON DELETE CASCADE, n int UNIQUE DEFERRABLE);
		INSERT INTO u VALUES (1.0, 'a', 1), (2, 'a', 2); INSERT INTO child VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3)`, steps: `
		UPDATE t SET id = 100 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (1, 'again'); UPDATE child SET n = n + 1
		UPDATE t SET id = 0 WHERE id = 3; UPDATE t SET id = 3 WHERE id = 4; UPDATE t SET id = 4 WHERE id = 0
		UPDATE u SET a = 1.00 WHERE v = 1; UPDATE u SET b = 'b' WHERE v = 2; UPDATE u SET v = v + 1
		BEGIN; INSERT INTO t VALUES (50, NULL); SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; DELETE FROM t WHERE id = 9; COMMIT`},
	{name: "toast", setUp: `
		CREATE TABLE t (id int PRIMARY KEY, n int, a text, b jsonb); CREATE TABLE f (LIKE t); ALTER TABLE f REPLICA IDENTITY FULL;
		INSERT INTO t SELECT i, 0, i || ` + big + `, to_jsonb(i || ` + big + `) FROM generate_series(1, 4) i; INSERT INTO f TABLE t;
		CREATE TABLE k (id text PRIMARY KEY, n int); INSERT INTO k VALUES (left(` + big + `, 2500), 0)`, steps: `
		UPDATE t SET n = 1; UPDATE f SET n = 1; UPDATE k SET n = 1
		UPDATE t SET id = 11 WHERE id = 1; UPDATE t SET id = 1, a = NULL WHERE id = 2; UPDATE t SET id = 2 WHERE id = 11; UPDATE f SET id = id + 1
		INSERT INTO t VALUES (5, 0, ` + big + `, NULL); UPDATE t SET id = 6 WHERE id = 5; UPDATE t SET n = 2; DELETE FROM t WHERE id = 3`},
	{name: "truncate", setUp: `
		CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (id int PRIMARY KEY REFERENCES t); INSERT INTO t VALUES (1), (2); INSERT INTO u VALUES (1)`, steps: `
		INSERT INTO t VALUES (3); TRUNCATE t CASCADE; INSERT INTO t VALUES (1), (4)
		VACUUM FULL t
		INSERT INTO u VALUES (4); DELETE FROM t WHERE id = 1`},
	{name: "equal rows", setUp: `
		CREATE TABLE t (n numeric, f float8, j json, p point, s text, i interval); ALTER TABLE t REPLICA IDENTITY FULL;
		INSERT INTO t SELECT n, f, '{"a": 1}', '(1,2)', NULL, i FROM generate_series(1, 3), (VALUES (1.0, 0, interval '1 day'), (1.00, '-0'::float8, '24 hours')) v (n, f, i);
		CREATE TABLE nothing (); ALTER TABLE nothing REPLICA IDENTITY FULL; INSERT INTO nothing SELECT FROM generate_series(1, 3)`, steps: `
		DELETE FROM t WHERE ctid = (SELECT max(ctid) FROM t WHERE n::text = '1.00'); DELETE FROM nothing WHERE ctid = '(0,1)'
		UPDATE t SET s = '' WHERE ctid IN (SELECT ctid FROM t WHERE n::text = '1.0' LIMIT 2); INSERT INTO nothing SELECT FROM generate_series(1, 2)
		INSERT INTO t TABLE t; DELETE FROM t WHERE ctid IN (SELECT ctid FROM t WHERE s = '' LIMIT 3)`},
	{name: "generated", setUp: `
		CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, twice int GENERATED ALWAYS AS (n * 2) STORED, n int, a text, size int GENERATED ALWAYS AS (length(a)) STORED);
		INSERT INTO t (n, a) VALUES (1, ` + big + `), (NULL, 'x')`, steps: `
		UPDATE t SET n = 5; INSERT INTO t (n) VALUES (7)`},
	{name: "values", setUp: `
		CREATE SCHEMA "o'd.d"; CREATE EXTENSION citext; CREATE TYPE "o'd.d"."Mood" AS ENUM ('', 'a''b', 'z'); CREATE DOMAIN positive AS numeric(5, 2) CHECK (VALUE > 0);
		CREATE TYPE spot AS (name text, m "o'd.d"."Mood"); CREATE TYPE floatrange AS RANGE (subtype = float8);
		CREATE TABLE "o'd.d"."Tä ""b"", $1" ("select" text, "a\b" numeric, "c1" float8, o timestamptz, t date, y bytea, a int[], m "o'd.d"."Mood"[], p positive, s spot,
			r floatrange, ci citext, i interval, c money, v varchar(3), ip inet, x xml, bits bit(3), ts tsvector, r4 real, ch "char", u uuid, tz timetz);
		ALTER TABLE "o'd.d"."Tä ""b"", $1" REPLICA IDENTITY FULL;
		INSERT INTO "o'd.d"."Tä ""b"", $1" VALUES
			(E'\uFEFFa\tb\nc\\N\r', 1e300 + 1e-100, 'NaN', 'infinity', '-infinity', '\x00ff', '[0:1][1:1]={{1},{NULL}}', '{a''b,""}', 1.5, ('"', 'z'),
				'[1,2)', 'Ab', '-1 year 2 days -00:00:01.5', -1.5, 'ab ', '::1/64', '<a/>', '101', 'a:1 b', 0.1, 'x', gen_random_uuid(), '01:02+03'),
			('\.', 'Infinity', 5e-324, '0044-03-15 12:00 BC', '4713-01-01 BC', '', '{}', NULL, NULL, (NULL, NULL),
				'empty', '', 'infinity', 0, '', '10.0.0.1', NULL, NULL, '', '-Infinity', NULL, NULL, NULL)`, steps: `
		INSERT INTO "o'd.d"."Tä ""b"", $1" TABLE "o'd.d"."Tä ""b"", $1"
		UPDATE "o'd.d"."Tä ""b"", $1" SET "a\b" = -"a\b", ci = upper(ci)`},
	{name: "partitions", copies: true, setUp: `
		CREATE TABLE t (id int, k int, v text, PRIMARY KEY (id, k)) PARTITION BY RANGE (k); CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10);
		CREATE TABLE t2 (v text, k int NOT NULL, id int NOT NULL) PARTITION BY HASH (id); ALTER TABLE t ATTACH PARTITION t2 FOR VALUES FROM (10) TO (20);
		CREATE TABLE t2a PARTITION OF t2 FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE t2b PARTITION OF t2 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
		CREATE TABLE rest PARTITION OF t DEFAULT; INSERT INTO t SELECT i, i, i FROM generate_series(0, 24) i`, steps: `
		UPDATE t SET k = k + 5 WHERE id < 12; TRUNCATE t2a; DELETE FROM t WHERE id = 0
		DELETE FROM rest; CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (1, 25, 'new'), (1, 45, 'rest')
		ALTER TABLE t1 SET UNLOGGED; INSERT INTO t VALUES (99, 1, 'never sent'); ALTER TABLE t1 SET LOGGED
		ALTER TABLE t ADD w int DEFAULT 3; ALTER TABLE t RENAME v TO "V"; UPDATE t SET w = id WHERE id % 2 = 1
		ALTER TABLE t DETACH PARTITION t1; DROP TABLE t2b; DELETE FROM t1 WHERE id = 1
		ALTER TABLE t ATTACH PARTITION t1 FOR VALUES FROM (-5) TO (10); ALTER TABLE t ALTER w TYPE text`},
}

const plainTable = `CREATE TABLE t (id int PRIMARY KEY, a text NOT NULL, b int); INSERT INTO t SELECT i, 'a' || i, i FROM generate_series(1, 5) i;`

var schemaScenarios = []scenario{
	{name: "add", setUp: plainTable + `CREATE TABLE f AS TABLE t; ALTER TABLE f REPLICA IDENTITY FULL`, steps: `
		INSERT INTO t VALUES (6, 'before'); ALTER TABLE t ADD c text NOT NULL DEFAULT 'it''s'; ALTER TABLE t ALTER c SET DEFAULT 'later'; INSERT INTO t VALUES (7, 'after')
		ALTER TABLE t ADD d timestamptz DEFAULT now(), ADD e int[] DEFAULT '{1,2}', ADD g int; UPDATE t SET g = 1 WHERE id = 1
		DELETE FROM f WHERE id = 1; ALTER TABLE f ADD c bool DEFAULT true; UPDATE f SET b = 0 WHERE id = 2`},
	{name: "drop and rename", setUp: plainTable + `CREATE TABLE u (LIKE t INCLUDING ALL); CREATE VIEW v AS SELECT id, b FROM t`, steps: `
		UPDATE t SET b = 0 WHERE id = 1; DROP VIEW v; ALTER TABLE t DROP b; CREATE VIEW v AS SELECT id, a FROM t; INSERT INTO t VALUES (6, 'x')
		ALTER TABLE t RENAME a TO tmp; ALTER TABLE t RENAME id TO a; ALTER TABLE t RENAME tmp TO id; DELETE FROM t WHERE a = 2
		ALTER TABLE t RENAME TO tmp; ALTER TABLE u RENAME TO t; ALTER TABLE tmp RENAME TO u; INSERT INTO t VALUES (1, 'y'); DELETE FROM u WHERE a = 3
		CREATE SCHEMA s; ALTER TABLE u SET SCHEMA s; ALTER VIEW v RENAME TO w; DELETE FROM s.u WHERE a = 4
		ALTER SCHEMA s RENAME TO z; INSERT INTO t VALUES (2, 'z'); DROP TABLE t`},
	{name: "constraints", setUp: plainTable + `ALTER TABLE t ADD UNIQUE (b)`, steps: `
		ALTER TABLE t DROP CONSTRAINT t_b_key, ALTER a DROP NOT NULL; INSERT INTO t VALUES (6, NULL, 1), (7, 'a1', NULL)
		DELETE FROM t WHERE id > 5; ALTER TABLE t ADD UNIQUE (a), ALTER b SET NOT NULL
		ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (b); UPDATE t SET id = 0`},
	{name: "enums", setUp: `CREATE TYPE e AS ENUM ('b', 'd'); CREATE TABLE t (id int PRIMARY KEY, e e); INSERT INTO t VALUES (1, 'b'), (2, 'd');
		CREATE VIEW v AS SELECT id, rank() OVER (ORDER BY e) FROM t`, steps: `
		ALTER TYPE e RENAME VALUE 'd' TO 'dd'; ALTER TYPE e ADD VALUE 'z' BEFORE 'b'; ALTER TYPE e ADD VALUE 'c' AFTER 'b'; ALTER TYPE e RENAME TO f
		INSERT INTO t VALUES (3, 'z'), (4, 'c'), (5, 'dd')`},
	{name: "views and routines", setUp: plainTable + `
		CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 2; CREATE VIEW v AS SELECT twice(id), b FROM t; CREATE VIEW over AS SELECT sum(twice) FROM v`, steps: `
		CREATE OR REPLACE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 3; CREATE OR REPLACE VIEW v AS SELECT twice(id), 0 AS b, a FROM t; ALTER TABLE t DROP b
		ALTER FUNCTION twice RENAME TO thrice; DROP VIEW over; CREATE VIEW over AS SELECT thrice(4)`},
	{name: "new tables", setUp: plainTable, steps: `
		CREATE SCHEMA s; CREATE TYPE s.e AS ENUM ('x'); CREATE TABLE s.u (id int PRIMARY KEY REFERENCES t, e s.e); INSERT INTO s.u VALUES (1, 'x'); DELETE FROM t WHERE id = 5
		INSERT INTO s.u VALUES (2, NULL); CREATE TABLE brief (id int PRIMARY KEY); INSERT INTO brief VALUES (1); DROP TABLE brief`},
	{name: "rewrites", copies: true, setUp: plainTable, steps: `
		ALTER TABLE t ALTER b TYPE int USING b * 10
		UPDATE t SET b = 1 WHERE id = 1; ALTER TABLE t ALTER b TYPE numeric(6, 1), ALTER id TYPE bigint; UPDATE t SET b = 2.5 WHERE id = 2
		ALTER TABLE t ADD r float8 DEFAULT random(), ADD g int GENERATED ALWAYS AS (length(a)) STORED
		ALTER TABLE t ALTER g SET EXPRESSION AS (length(a) + 1)
		ALTER TABLE t ALTER g DROP EXPRESSION; UPDATE t SET g = 0 WHERE id = 1`},
	{name: "the same name again", copies: true, setUp: plainTable + `CREATE TYPE e AS ENUM ('x', 'y'); CREATE TYPE c AS (a int, b int);
		CREATE TABLE u (id int PRIMARY KEY, e e, c c); INSERT INTO u VALUES (1, 'x', (1, 2)), (2, 'y', NULL)`, steps: `
		UPDATE t SET b = 9 WHERE id = 1; ALTER TABLE t DROP b; ALTER TABLE t ADD b int; UPDATE t SET b = 8 WHERE id = 2
		ALTER TABLE t ADD x int; UPDATE t SET x = 1; ALTER TABLE t DROP x; ALTER TABLE t ADD x int
		DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, b text, more int); INSERT INTO t VALUES (1, 'new', 1)
		INSERT INTO u VALUES (3, 'x'); ALTER TYPE e RENAME VALUE 'x' TO 'tmp'; ALTER TYPE e RENAME VALUE 'y' TO 'x'; ALTER TYPE e RENAME VALUE 'tmp' TO 'y'
		INSERT INTO u VALUES (4, 'x', (3, 4)); ALTER TYPE c DROP ATTRIBUTE a, ADD ATTRIBUTE z int
		ALTER TYPE e RENAME TO old; CREATE TYPE e AS ENUM ('y', 'x', 'w'); ALTER TABLE u ALTER e TYPE e USING e::text::e; DROP TYPE old`},
}

// Each scenario is followed step by step, and then as a backlog, in which the source's catalog is far ahead of its stream.
func TestScenarios(t *testing.T) {
	t.Parallel()
	source, store := startPostgres(t), t.TempDir()
	node := startNode(t, server.Config{Store: store})
	startNode(t, server.Config{Store: store})
	for _, s := range slices.Concat(rowScenarios, schemaScenarios) {
		t.Run(s.name+"/live", func(t *testing.T) { s.run(source.pair(t, node.URL(), s.setUp), false) })
		t.Run(s.name+"/backlog", func(t *testing.T) { s.run(source.pair(t, node.URL(), s.setUp), true) })
	}
}

func (s scenario) run(p *pair, backlog bool) {
	p.t.Parallel()
	if output := p.follow(follower.Options{}); strings.Contains(output, "left out") {
		p.t.Error(output)
	}
	p.sameEverything()
	before := p.copies()
	if backlog {
		p.alter("DISABLE")
	}
	for step := range strings.Lines(strings.TrimSpace(s.steps)) {
		p.source.Run(step)
		if !backlog {
			p.catchUp()
			p.sameEverything()
		}
	}
	if backlog {
		p.alter("ENABLE")
		p.follow(follower.Options{Verify: true})
		p.sameEverything()
	}
	if copied := p.copiedSince(before); copied > 0 && !s.copies {
		p.t.Errorf("tables copied again: %d", copied)
	}
	p.shoal.Want(p.status("left_out"), "{}")
	p.shoal.Run("DROP SUBSCRIPTION " + p.name)
	p.source.Want("SELECT slot_name FROM pg_replication_slots WHERE database = current_database() AND NOT temporary UNION ALL SELECT pubname FROM pg_publication", "")
}

// A commit that waits for a synchronous standby is in the stream, while the source's catalog does not yet show it.
func TestDDLThatIsStreamedBeforeItIsVisible(t *testing.T) {
	t.Parallel()
	source := startPostgres(t, "synchronous_standby_names = 'absent'", "synchronous_commit = local")
	p := source.pair(t, startNode(t, server.Config{}).URL(), plainTable)
	p.follow(follower.Options{})
	before := p.copies()
	committed := dial(t, p.sourceURL).Start("SET synchronous_commit = on; ALTER TABLE t ADD c int; UPDATE t SET c = id")
	const waiting = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
	p.source.Await("SELECT count(*)"+waiting, "1")
	p.source.Await("SELECT sent_lsn >= '"+p.source.Run("SELECT pg_current_wal_flush_lsn()")+"' FROM pg_stat_replication", "t")
	time.Sleep(time.Second) // in which the applier would take the new column for a fault
	p.source.Run("SELECT pg_cancel_backend(pid)" + waiting)
	_, err := committed()
	check(t, err)
	p.catchUp()
	p.sameEverything()
	if p.copiedSince(before) > 0 {
		t.Error("the table was copied again")
	}
}
