package follow_test

import (
	"compress/gzip"
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/cmd/shoal/follower"
	"github.com/shoaldb/shoal/server"
)

var dump = flag.String("dump", "", "a gzipped SQL `file`, such as Pagila's, to load into a source and follow")

func wantWords(t *testing.T, output string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(output, word) {
			t.Errorf("%q is not in:\n%s", word, output)
		}
	}
}

func (p *pair) refused(options follower.Options, words ...string) {
	p.t.Helper()
	output, err := p.command(options)
	if err == nil {
		p.t.Fatalf("it succeeded:\n%s", output)
	}
	wantWords(p.t, output, words...)
}

func (p *pair) wantSourceUntouched() {
	p.t.Helper()
	p.source.Want("SELECT slot_name FROM pg_replication_slots WHERE database = current_database() UNION ALL SELECT pubname FROM pg_publication", "")
}

func TestASourceThatIsNotSetUp(t *testing.T) {
	t.Parallel()
	source := startPostgres(t, "wal_level = replica", "max_replication_slots = 1", "synchronous_standby_names = '*'", "synchronous_commit = local")
	p := source.pair(t, startNode(t, server.Config{}).URL(), plainTable+`
		CREATE USER app PASSWORD 'p@ss word'; CREATE TABLE bare AS TABLE t; CREATE VIEW v AS SELECT count(*) FROM bare; GRANT SELECT ON t, bare TO app;
		CREATE TABLE policed (id int PRIMARY KEY); ALTER TABLE policed ENABLE ROW LEVEL SECURITY; GRANT SELECT ON policed TO app; CREATE TABLE closed (id int PRIMARY KEY)`)
	p.sourceURL = source.url("app:p%40ss%20word", p.name)
	p.refused(follower.Options{DryRun: true}, "SET wal_level = logical", "SET max_replication_slots = 2", "SET max_slot_wal_keep_size", "synchronous_standby_names",
		"ALTER ROLE app REPLICATION", "GRANT CREATE ON DATABASE", "GRANT postgres TO app", "GRANT SELECT ON public.closed TO app", "ALTER ROLE app BYPASSRLS",
		"ALTER TABLE public.bare REPLICA IDENTITY FULL")
	p.refused(follower.Options{Tables: []string{"nowhere"}}, "nowhere is not a table")
	p.refused(follower.Options{Once: true}, "BYPASSRLS")
	p.wantSourceUntouched()
	p.shoal.Want(relationNames, "")

	once := follower.Options{Once: true, Verify: true, Except: []string{"policed", "closed"}}
	wantWords(t, p.follow(once), "tables copied: 2, with rows: 10", "no difference")
	p.sameRows("t", "bare", "v")
	p.refused(once, "has rows")
	p.shoal.Run("UPDATE t SET b = b + 1 WHERE id = 1")
	p.refused(follower.Options{Verify: true, Tables: []string{"t", "bare"}}, "public.t differs", "1 of 2")
}

func TestSubscriptions(t *testing.T) {
	t.Parallel()
	source, node := startPostgres(t), startNode(t, server.Config{MemoryLimit: 128 << 20})
	for name, test := range map[string]func(*testing.T, *pair){
		"tables without an identity": tablesWithoutIdentity, "an idle publication": idlePublication, "a lost slot": lostSlot, "options of its own": ownOptions,
		"a user's publication": usersPublication, "an interrupted copy": interruptedCopy, "what cannot be followed": cannotBeFollowed, "a large transaction": largeTransaction,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, source.pair(t, node.URL(), plainTable))
		})
	}
	t.Run("metrics", func(t *testing.T) {
		p := source.pair(t, node.URL(), plainTable)
		p.follow(follower.Options{})
		p.source.Run("DELETE FROM t WHERE id < 4")
		p.catchUp()
		wantWords(t, page(t, node, "/metrics"), "shoal_subscription_copies_total 1\n", "shoal_subscription_changes_total 3\n", "shoal_subscription_failed 0\n")
	})
}

func tablesWithoutIdentity(t *testing.T, p *pair) {
	p.source.Run(`CREATE TABLE bare AS TABLE t; CREATE TABLE logs (k int) PARTITION BY LIST (k);
		CREATE TABLE logs1 PARTITION OF logs FOR VALUES IN (1); ALTER TABLE logs1 REPLICA IDENTITY FULL`)
	wantWords(t, p.follow(follower.Options{}), "left out: table public.bare has no replica identity")
	p.source.Run("UPDATE bare SET b = 0; CREATE TABLE later AS TABLE t; DELETE FROM later WHERE id = 1")
	p.catchUp()
	p.source.Run("DELETE FROM later WHERE id = 2; ALTER TABLE bare REPLICA IDENTITY FULL")
	p.catchUp()
	p.sameRows("bare")
	p.shoal.Want(p.status("left_out[1] LIKE '%public.later has no replica identity%'"), "t")

	// The source's writes come first. The copy stops, rather than go on without them.
	p.source.Run("CREATE TABLE logs2 PARTITION OF logs FOR VALUES IN (2); INSERT INTO logs VALUES (1), (2), (2); UPDATE logs SET k = k; ALTER TABLE t DROP CONSTRAINT t_pkey")
	p.shoal.Await(p.status("state, error_message LIKE '%no longer published%'"), "failed|t")
	p.source.Run("DELETE FROM t WHERE id = 1; ALTER TABLE t ADD PRIMARY KEY (id); ALTER TABLE logs2 REPLICA IDENTITY FULL")
	p.catchUp()
	p.sameRows("t", "logs")
}

func idlePublication(_ *testing.T, p *pair) {
	p.follow(follower.Options{Tables: []string{"t"}})
	p.source.Run("CREATE TABLE busy AS SELECT i FROM generate_series(1, 10000) i")
	end := p.source.Run("SELECT pg_current_wal_flush_lsn()")
	p.source.Await("SELECT confirmed_flush_lsn >= '"+end+"' FROM pg_replication_slots WHERE database = current_database()", "t")
	p.shoal.Await(p.status("state, lag_ms IS NOT NULL, retained_bytes >= 0, node IS NOT NULL"), "streaming|t|t|t")
	p.shoal.Await("SELECT worker_type, received_lsn >= '"+end+"' FROM pg_stat_subscription WHERE subname = current_database()", "apply|t")
	p.shoal.Want(relationNames, "public.t")
}

func lostSlot(t *testing.T, p *pair) {
	p.follow(follower.Options{})
	const slot = " FROM pg_replication_slots WHERE database = current_database()"
	for i, loss := range []string{"pg_drop_replication_slot(slot_name)", "pg_replication_slot_advance(slot_name, pg_current_wal_flush_lsn())"} {
		before := p.copies()
		p.alter("DISABLE")
		p.source.Await("SELECT active"+slot, "f")
		p.source.Run("UPDATE t SET b = b + 1; DELETE FROM t WHERE id = 1 + " + strconv.Itoa(i))
		p.source.Run("SELECT " + loss + slot)
		p.follow(follower.Options{})
		p.sameEverything()
		if p.copiedSince(before) != 1 {
			t.Errorf("after %s the table was not copied again", loss)
		}
	}
}

func ownOptions(t *testing.T, p *pair) {
	p.source.Run(`CREATE EXTENSION hstore; CREATE TABLE words (id int PRIMARY KEY, w text COLLATE "und-x-icu", h hstore, v tsvector GENERATED ALWAYS AS (to_tsvector('english', w)) STORED);
		INSERT INTO words VALUES (1, 'B', 'a=>1'), (2, 'a', NULL)`)
	p.refused(follower.Options{}, "cannot follow table public.words", "--exclude-table")
	p.wantSourceUntouched()
	p.shoal.Run(`CREATE TABLE t (id int PRIMARY KEY, a text, b bigint) WITH (distributed_by = 'id', buckets = 3, sort_by = 'a'); CREATE TABLE words (id int, w text COLLATE "und-x-icu", h text)`)
	p.refused(follower.Options{}, "without the column b integer")
	p.shoal.Run(`ALTER TABLE t ALTER b TYPE int; CREATE TABLE mine (t int REFERENCES t)`)
	wantWords(t, p.follow(follower.Options{}), "words.v: the table was created here without it", "words.h: it is kept as text")
	p.shoal.Run(`CREATE ROLE reader; GRANT SELECT ON t TO reader; ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY odd ON t USING (id % 2 = 1);
		ALTER TABLE t SET (sort_by = 'b'); CREATE VIEW own AS SELECT id FROM t; INSERT INTO mine VALUES (1)`)
	wantCode(t, p.shoal, "DELETE FROM t", "55000")
	p.source.Run("DELETE FROM t WHERE id = 1; UPDATE words SET h = 'b=>2'")
	p.catchUp()
	p.source.Run("ALTER TABLE t ALTER b TYPE text")
	p.follow(follower.Options{Verify: true})
	p.same("SELECT id, h FROM words ORDER BY w")
	p.shoal.Want("SELECT reloptions::text LIKE '%sort_by=b%' AND reloptions::text LIKE '%buckets=3%', (SELECT count(*) FROM own) FROM pg_class WHERE relname = 't'", "t|4")
	p.shoal.Want("SET ROLE reader; SELECT id FROM t ORDER BY id", "3; 5")
}

func usersPublication(t *testing.T, p *pair) {
	p.source.Run(`CREATE TABLE whole (k int PRIMARY KEY) PARTITION BY LIST (k); CREATE TABLE one PARTITION OF whole FOR VALUES IN (1); CREATE TABLE two PARTITION OF whole FOR VALUES IN (2, 3);
		INSERT INTO whole VALUES (1), (2); CREATE TABLE log (n int); CREATE PUBLICATION inserts FOR TABLE t WITH (publish = 'insert');
		CREATE PUBLICATION "P'1" FOR TABLE t (id, b) WHERE (id > 2), whole, log WITH (publish_via_partition_root)`)
	create := "CREATE SUBSCRIPTION " + p.name + " CONNECTION '" + p.sourceURL + "' PUBLICATION "
	wantCode(t, p.shoal, create+"inserts", "0A000")
	wantCode(t, p.shoal, create+"none_such", "42704")
	p.shoal.Run(create + `"P'1"`)
	p.catchUp()
	p.source.Run("UPDATE t SET id = 0 WHERE id = 3; UPDATE t SET id = 9 WHERE id = 1; UPDATE whole SET k = 3 WHERE k = 2; INSERT INTO log VALUES (1), (1)")
	p.catchUp()
	p.shoal.Want("SELECT * FROM t ORDER BY id", "4|4; 5|5; 9|1")
	p.source.Run("TRUNCATE one")
	p.follow(follower.Options{Verify: true})
	p.sameRows("whole", "log")

	p.source.Run(`ALTER PUBLICATION "P'1" DROP TABLE log`)
	p.shoal.Await(p.status("state"), "failed")
	p.alter("REFRESH PUBLICATION")
	p.catchUp()
	p.shoal.Run("DELETE FROM log")
	p.shoal.Run("DROP SUBSCRIPTION " + p.name)
	p.source.Want("SELECT (SELECT count(*) FROM pg_publication), count(*) FROM pg_replication_slots WHERE database = current_database()", "2|0")
}

func interruptedCopy(t *testing.T, p *pair) {
	p.source.Run("CREATE TABLE late (id int PRIMARY KEY, at timestamp); INSERT INTO late VALUES (1, '294276-01-01'); CREATE PUBLICATION p FOR TABLE t")
	// Shoal has no such timestamp, so the second table fails until the source changes it.
	p.shoal.Run("CREATE SUBSCRIPTION " + p.name + " CONNECTION '" + p.sourceURL + "' PUBLICATION p WITH (enabled = false)")
	p.source.Run("ALTER PUBLICATION p ADD TABLE late")
	p.refused(follower.Options{}, "cannot copy table public.late", "DROP SUBSCRIPTION")
	p.shoal.Await("SELECT srsubstate FROM pg_subscription_rel WHERE srrelid = 't'::regclass", "s")
	wantCode(t, p.shoal, "SELECT count(*) FROM t", "55000")
	before := p.copies()
	p.source.Run("UPDATE late SET at = now(); UPDATE t SET b = 0")
	p.catchUp()
	p.sameEverything()
	if p.copiedSince(before) != 0 {
		t.Error("the table that had been copied was copied again")
	}
}

func cannotBeFollowed(_ *testing.T, p *pair) {
	p.follow(follower.Options{})
	p.shoal.Run("CREATE VIEW own AS SELECT b FROM t")
	p.source.Run("DELETE FROM t WHERE id = 1; ALTER TABLE t DROP b")
	p.shoal.Await(p.status("state, error_message LIKE 'cannot follow table public.t: %view own%'"), "failed|t")
	p.shoal.Want("SELECT count(b) FROM t", "5")
	p.shoal.Run("DROP VIEW own")
	p.catchUp()
	p.sameEverything()
}

// The node has so little memory that the transaction is written in several parts, none of which may be seen alone.
func largeTransaction(t *testing.T, p *pair) {
	p.follow(follower.Options{})
	before := p.copies()
	p.source.Run("INSERT INTO t SELECT i, md5(i::text), 0 FROM generate_series(6, 30000) i; UPDATE t SET b = 1 WHERE id % 3 = 0; DELETE FROM t WHERE id % 2 = 0")
	for count := "5"; count != "15000"; time.Sleep(20 * time.Millisecond) {
		count = p.shoal.Run("SELECT count(*) FROM t")
		if count != "5" && count != "15000" || p.shoal.Run(p.status("state")) == "failed" {
			t.Fatalf("a query saw %s rows: %s", count, p.shoal.Run(p.status("*")))
		}
	}
	p.same("SELECT sum(id), sum(b), max(a) FROM t")
	if p.copiedSince(before) != 0 {
		t.Error("the table was copied again")
	}
}

func TestADumpedDatabase(t *testing.T) {
	if *dump == "" {
		t.Skip("needs -dump")
	}
	t.Parallel()
	source := startPostgres(t)
	p := source.pair(t, startNode(t, server.Config{}).URL(), "")
	file, err := os.Open(*dump)
	check(t, err)
	defer file.Close()
	load := source.command("psql", "-qX", "-v", "ON_ERROR_STOP=1", p.sourceURL)
	load.Stdin, err = gzip.NewReader(file)
	check(t, err)
	check(t, load.Run())
	t.Log(p.follow(follower.Options{}))
	p.follow(follower.Options{Verify: true})
	p.same(relationNames, columnTypes, keyNames)
	for relation := range strings.SplitSeq(p.source.Run(relationNames), "; ") {
		p.same("SELECT count(*), sum(length(r::text)) FROM " + relation + " r") // a view may leave the order within a value open
	}
}
