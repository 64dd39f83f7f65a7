package pgwire_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"
)

// TestTranscripts runs each conversation on its own connection, in a schema that has the empty table t (n int).
func TestTranscripts(t *testing.T) {
	address, user := *postgres, "postgres"
	if address == "" {
		address, user = startNode(t).SQLAddress(), "shoal"
	}
	for name, converse := range transcripts {
		t.Run(name, func(t *testing.T) {
			schema := "wire_" + strings.ToLower(rand.Text())
			keeper := logIn(t, address, user, "search_path", schema, "client_min_messages", "error")
			keeper.exchange("CREATE SCHEMA; CREATE TABLE; Ready I", query("CREATE SCHEMA "+schema+"; CREATE TABLE t (n int)"))
			defer keeper.exchange("DROP SCHEMA; Ready I", query("DROP SCHEMA "+schema+" CASCADE"))
			w := logIn(t, address, user, "search_path", schema)
			defer w.Close()
			converse(w)
		})
	}
}

func (w *wire) expectSum(sum string) {
	w.t.Helper()
	w.exchange("Columns sum:20; Row "+sum+"; SELECT 1; Ready I", query("SELECT sum(n) FROM t"))
}

var transcripts = map[string]func(w *wire){
	"simple query": func(w *wire) {
		w.exchange("Columns a:23 b:25 c:1700(327686); Row 1 null 2.50; SELECT 1; Columns; Row; SELECT 1; Ready I",
			query("SELECT 1 AS a, NULL AS b, 2.5::numeric(5,2) AS c; SELECT"))
		w.exchange("EmptyQueryResponse; Ready I", query(" ; -- nothing"))
		w.exchange("ERROR 42703 at 15; Ready I", query("SELECT 'ééé', nonesuch"))
	},
	"a Query is one transaction": func(w *wire) {
		w.exchange("INSERT 0 1; ERROR 42P01 at 41; Ready I", query("INSERT INTO t VALUES (1); SELECT * FROM nonesuch"))
		w.exchange("INSERT 0 1; WARNING 25P01; COMMIT; INSERT 0 1; ERROR 42704; Ready I",
			query("INSERT INTO t VALUES (2); COMMIT; INSERT INTO t VALUES (4); SET nonesuch = 1"))
		w.exchange("INSERT 0 1; BEGIN; Ready T", query("INSERT INTO t VALUES (8); BEGIN"))
		w.exchange("ROLLBACK; Ready I", query("ROLLBACK"))
		w.expectSum("2")
	},
	"all up to Sync is one transaction": func(w *wire) {
		w.exchange("ParseComplete; BindComplete; INSERT 0 1; ERROR 22P02; Ready I; BindComplete; INSERT 0 1; Ready I",
			parse("s", "INSERT INTO t VALUES ($1)"), bind("", "s", "1"), execute("", 0), bind("", "s", "x"), execute("", 0),
			bind("", "s", "2"), execute("", 0), sync, bind("", "s", "4"), execute("", 0), sync)
		w.expectSum("4")
	},
	"failed block": func(w *wire) {
		w.exchange("BEGIN; INSERT 0 1; SAVEPOINT; INSERT 0 1; ERROR 22012; Ready E",
			query("BEGIN; INSERT INTO t VALUES (1); SAVEPOINT a; INSERT INTO t VALUES (2); INSERT INTO t VALUES (1/0)"))
		w.exchange("ERROR 25P02; Ready E; ERROR 25P02; Ready E", query("SHOW jit"), parse("", "SELECT 1"), sync)
		w.exchange("ERROR 3B001; Ready E; ROLLBACK; RELEASE; COMMIT; Ready I", query("ROLLBACK TO b"), query("ROLLBACK TO a; RELEASE a; COMMIT"))
		w.exchange("BEGIN; ERROR 25006; Ready E; ROLLBACK; Ready I", query("BEGIN READ ONLY; TRUNCATE t"), query("COMMIT"))
		w.expectSum("1")
	},
	"describe": func(w *wire) {
		w.exchange("ParseComplete; Parameters [21 23 20]; Columns n:23 x:21; Ready I",
			parse("s", "SELECT n, $1 AS x FROM t WHERE n > $2 LIMIT $3", 21), describe('S', "s"), sync)
		w.exchange("ParseComplete; Parameters [23]; NoData; BindComplete; NoData; Ready I",
			parse("", "INSERT INTO t VALUES ($1)"), describe('S', ""), bind("", "", "1"), describe('P', ""), sync)
		w.exchange("ParseComplete; BindComplete; NoData; EmptyQueryResponse; Ready I",
			parse("", ""), bind("", ""), describe('P', ""), execute("", 0), sync)
		w.expectSum("null")
	},
	"a format for each value": func(w *wire) {
		w.exchange(`ParseComplete; BindComplete; Columns a:23 b:21b c:25; Row 258 \x00\a null; SELECT 1; Ready I`,
			parse("", "SELECT $1::int AS a, $2::int2 AS b, $3::text AS c"),
			&pgproto3.Bind{
				Parameters: [][]byte{{0, 0, 1, 2}, []byte("7"), nil}, ParameterFormatCodes: []int16{1, 0, 0}, ResultFormatCodes: []int16{0, 1, 0},
			},
			describe('P', ""), execute("", 0), sync)
	},
	"misused statements and portals": func(w *wire) {
		w.exchange("ParseComplete; ERROR 42P05; Ready I", parse("s", "SELECT $1::text"), parse("s", "SELECT 2"), sync)
		w.exchange("ERROR 08P01; Ready I; ERROR 22021; Ready I", bind("", "s"), sync, bind("", "s", "\xff"), sync)
		w.exchange("BindComplete; ERROR 42P03; Ready I", bind("p", "s", "a"), bind("p", "s", "b"), sync)
		w.exchange("ERROR 34000; Ready I; ERROR 42601; Ready I", execute("p", 0), sync, parse("", "SELECT 1; SELECT 2"), sync)
		w.exchange("CloseComplete; ERROR 26000; Ready I", &pgproto3.Close{ObjectType: 'S', Name: "s"}, bind("", "s", "a"), sync)
		w.exchange("ParseComplete; BindComplete; INSERT 0 1; ERROR 55000; Ready I",
			parse("", "INSERT INTO t VALUES (1)"), bind("", ""), execute("", 0), execute("", 0), sync)
	},
	"suspended portals": func(w *wire) {
		w.exchange("BEGIN; Ready T; ParseComplete; BindComplete; BindComplete; Row 1; Row 2; PortalSuspended; Row 1; PortalSuspended; Ready T",
			query("BEGIN"), parse("s", "SELECT * FROM generate_series(1, $1::int)"), bind("a", "s", "4"), bind("b", "s", "100000"),
			execute("a", 2), execute("b", 1), sync)
		w.exchange("Row 3; Row 4; PortalSuspended; Row 2; PortalSuspended; SELECT 0", execute("a", 2), execute("b", 1), execute("a", 2), flush)
		w.exchange("Ready T; COMMIT; Ready I; ERROR 34000; Ready I", sync, query("COMMIT"), execute("b", 1), sync)
	},
	"cursors": func(w *wire) {
		w.exchange("ERROR 25P01; Ready I", query("DECLARE c CURSOR FOR SELECT 1"))
		w.exchange("BEGIN; DECLARE CURSOR; DECLARE CURSOR; MOVE 4999; Columns i:23; Row 5000; FETCH 1; COMMIT; Ready I", query(`BEGIN;
			DECLARE c CURSOR FOR SELECT 1; DECLARE held CURSOR WITH HOLD FOR SELECT i FROM generate_series(1, 9000) AS g(i);
			MOVE 4999 IN held; FETCH held; COMMIT`))
		w.exchange("ERROR 34000; Ready I; Columns i:23; Ready I", query("FETCH c"), describe('P', "held"), sync)
		w.exchange("MOVE 3999; Columns i:23; Row 9000; FETCH 1; CLOSE CURSOR; Ready I", query("MOVE 3999 IN held; FETCH ALL held; CLOSE held"))
	},
	"names of objects as values": func(w *wire) {
		w.exchange("ParseComplete; BindComplete; Row t; SELECT 1; Ready I", parse("", "SELECT $1::regclass"), bind("", "", "T"), execute("", 0), sync)
		w.exchange("BEGIN; DECLARE CURSOR; Columns r:2205; Row t; FETCH 1; COMMIT; Ready I", query(`BEGIN;
			DECLARE c CURSOR FOR SELECT 't'::regclass AS r FROM pg_stat_activity WHERE pid = pg_backend_pid(); FETCH c; COMMIT`))
	},
	"prepared statements in SQL": func(w *wire) {
		w.exchange("PREPARE; Columns x:23; Row 42; SELECT 1; Ready I", query("PREPARE p (int) AS SELECT $1 * 2 AS x; EXECUTE p (20 + 1)"))
		w.exchange("BindComplete; Row 8; SELECT 1; ParseComplete; Ready I", bind("", "p", "4"), execute("", 0), parse("q", "SELECT 1"), sync)
		w.exchange("DEALLOCATE; Ready I; DISCARD ALL; Ready I; ERROR 26000; Ready I", query("DEALLOCATE q"), query("DISCARD ALL"), query("EXECUTE p (1)"))
	},
	"a result's type changes": func(w *wire) {
		w.exchange("ParseComplete; Ready I; DROP TABLE; CREATE TABLE; Ready I; ERROR 0A000; Ready I",
			parse("s", "SELECT * FROM t"), sync, query("DROP TABLE t; CREATE TABLE t (n text)"), bind("", "s"), sync)
	},
	"settings follow their transaction": func(w *wire) {
		w.exchange("SET; application_name=a; Ready I", query("SET application_name = a"))
		w.exchange("BEGIN; SET; application_name=b; Ready T; ROLLBACK; application_name=a; Ready I", query("BEGIN; SET application_name = b"), query("ROLLBACK"))
		w.exchange("BEGIN; SET; SET; DateStyle=German, DMY; Ready T; COMMIT; DateStyle=ISO, DMY; Ready I",
			query("BEGIN; SET datestyle = dmy; SET LOCAL datestyle = german"), query("COMMIT"))
		w.exchange("Columns set_config:25; Row 7; SELECT 1; Columns my.own:25; Row 7; SHOW; Ready I", query("SELECT set_config('my.own', '7', false); SHOW my.own"))
		w.exchange("BEGIN; COMMIT; Columns transaction_isolation:25; Row repeatable read; SHOW; INSERT 0 1; ERROR 25001; Ready E",
			query(`BEGIN ISOLATION LEVEL REPEATABLE READ; COMMIT AND CHAIN; SHOW TRANSACTION ISOLATION LEVEL;
				INSERT INTO t VALUES (1); SET TRANSACTION ISOLATION LEVEL READ COMMITTED`))
	},
	"temporary tables at commit": func(w *wire) {
		w.exchange("ERROR 42P16; Ready I; SELECT 1; Ready I", query("CREATE TABLE u () ON COMMIT DROP"), query("CREATE TEMP TABLE t ON COMMIT DROP AS SELECT 1 AS n"))
		w.exchange("INSERT 0 1; CREATE TABLE; INSERT 0 1; Columns n:23; Row 4; SELECT 1; Ready I",
			query("INSERT INTO t VALUES (2); CREATE TEMP TABLE t (n int) ON COMMIT DELETE ROWS; INSERT INTO t VALUES (4); TABLE t"))
		w.exchange("INSERT 0 1; Ready I", query("INSERT INTO t VALUES (8)"))
		w.expectSum("null")
		w.exchange("DISCARD TEMP; Ready I", query("DISCARD TEMP"))
		w.expectSum("2")
	},
	"notices": func(w *wire) {
		w.exchange("NOTICE 00000; DROP TABLE; SET; DROP TABLE; Ready I",
			query("DROP TABLE IF EXISTS u; SET client_min_messages = warning; DROP TABLE IF EXISTS u"))
	},
	"timeouts": func(w *wire) {
		w.exchange("SET; Ready I; Columns pg_sleep:2278; ERROR 57014; Ready I", query("SET statement_timeout = 200"), query("SELECT pg_sleep(50)"))
		w.exchange("SET; BEGIN; Ready T; FATAL 25P03; EOF", query("SET idle_in_transaction_session_timeout = 10; BEGIN"))
	},
	"copy in": func(w *wire) {
		w.exchange("CopyInResponse; COPY 2; Ready I", query("COPY t FROM STDIN"), data("1"), data(""), data("0\n20\n"), &pgproto3.CopyDone{})
		w.exchange("CopyInResponse; ERROR 57014; Ready I", query("COPY t FROM STDIN"), data("1\n"), &pgproto3.CopyFail{Message: "no"})
		w.exchange("CopyInResponse; ERROR 22P02; Ready I", query("COPY t FROM STDIN"), data("1\nx\n"), data("2\n"), &pgproto3.CopyDone{})
		w.exchange("ParseComplete; BindComplete; CopyInResponse", parse("", "COPY t FROM STDIN"), bind("", ""), execute("", 0), sync)
		w.exchange("COPY 1; Ready I", data("4\n"), &pgproto3.CopyDone{}, sync)
		w.expectSum("34")
	},
	"copy out": func(w *wire) {
		w.exchange(`CopyOutResponse; Data "i\n"; Data "1\n"; Data "2\n"; CopyDone; COPY 2; Ready I`,
			query("COPY (SELECT i FROM generate_series(1, 2) AS g(i)) TO STDOUT CSV HEADER"))
		w.exchange(`CopyOutResponse; Data "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x01\x01"; Data "\xff\xff"; CopyDone; COPY 1; Ready I`,
			query("COPY (SELECT true) TO STDOUT (FORMAT binary)"))
	},
}
