package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object"
)

// urlOf takes user:password.
func urlOf(node *server.Node, login string) string {
	return "postgres://" + login + "@" + node.SQLAddress() + "/shoal"
}

func expectLogins(t *testing.T, node *server.Node, outcomes map[string]string) {
	t.Helper()
	for login, want := range outcomes {
		if got := logIn(t, urlOf(node, login)); got != want {
			t.Errorf("%s: got %s, want %s", login, got, want)
		}
	}
}

// startWithReader returns a superuser on one node, and on the other a user who may read t and v.
func startWithReader(t *testing.T) (admin, reader client) {
	a, b := startPair(t, t.TempDir())
	admin = connect(t, a.URL())
	admin.expect(`CREATE USER bi PASSWORD 'pw'; CREATE TABLE t WITH (rows_per_block = 2) AS SELECT n FROM generate_series(1, 5) n;
		CREATE TABLE hidden AS SELECT 7 AS n; CREATE VIEW v AS SELECT n FROM hidden; GRANT SELECT ON t, v TO bi`, "")
	return admin, connect(t, urlOf(b, "bi:pw"))
}

// pencil is the verifier of that password in RFC 7677's example, as psql's \password would send it.
const pencil = "SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU="

func TestRolesLogIn(t *testing.T) {
	store := t.TempDir()
	a, b := startPair(t, store)
	admin := connect(t, a.URL())
	admin.expect(`CREATE USER ann PASSWORD 'one'; CREATE USER blank; CREATE ROLE team PASSWORD 'one';
		CREATE USER late PASSWORD 'one' VALID UNTIL '2001-01-01'; CREATE USER hashed PASSWORD '`+pencil+`'`, "")
	expectLogins(t, b, map[string]string{
		"ann:one": "ok", "ann:two": "28P01", "ann": "28P01", "blank": "28P01", "team:one": "28000", "late:one": "28P01", "hashed:pencil": "ok",
	})
	admin.expect("BEGIN; ALTER ROLE ann PASSWORD 'two'", "")
	expectLogins(t, b, map[string]string{"ann:one": "ok", "ann:two": "28P01"})
	admin.expect("ROLLBACK; ALTER ROLE ann PASSWORD 'three'; ALTER ROLE ann RENAME TO anne; ALTER ROLE hashed PASSWORD NULL; DROP ROLE team, late", "")
	expectLogins(t, b, map[string]string{"anne:one": "28P01", "anne:two": "28P01", "anne:three": "ok", "hashed:pencil": "28P01"})
	if left := must(filepath.Glob(filepath.Join(store, "secrets/passwords/*"))); len(left) != 1 {
		t.Errorf("one password is in use, and the store has %v", left)
	}

	admin.expect("REVOKE CONNECT ON DATABASE shoal FROM PUBLIC; ALTER ROLE shoal PASSWORD 'top'", "")
	expectLogins(t, b, map[string]string{"anne:three": "42501", "shoal": "28P01", "shoal:top": "ok", "nobody:top": "28P01"})
	admin.expect("ALTER ROLE shoal NOLOGIN", "0A000")
	admin.expect("ALTER ROLE anne PASSWORD 'md5"+strings.Repeat("0", 32)+"'", "0A000")

	// A lost verifier opens nothing, and lets a node that starts set another.
	if err := os.Remove(must(filepath.Glob(filepath.Join(store, "secrets/passwords/10-*")))[0]); err != nil {
		t.Fatal(err)
	}
	expectLogins(t, b, map[string]string{"shoal": "28P01", "shoal:top": "28P01"})
	start(t, server.Config{Store: store, Password: "again"})
	expectLogins(t, b, map[string]string{"shoal:again": "ok"})
}

func TestRoleLimitsAndDefaults(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	connect(t, a.URL()).expect(`CREATE ROLE team; CREATE USER bi PASSWORD 'pw' CONNECTION LIMIT 2 IN ROLE team; ALTER ROLE bi SET role = team;
		ALTER ROLE bi IN DATABASE shoal SET query_retries = 3; ALTER ROLE bi SET query_retries = 4;
		ALTER ROLE bi SET pipeline_dop = 1; ALTER DATABASE shoal SET pipeline_dop = 2; ALTER DATABASE shoal SET statement_timeout = '1h'`, "")
	const show = "SELECT current_user, current_setting('query_retries'), current_setting('pipeline_dop'), current_setting('statement_timeout')"
	first, second := connect(t, urlOf(a, "bi:pw")), connect(t, urlOf(b, "bi:pw")+"?query_retries=9")
	first.expect(show, "team|3|1|1h")
	second.expect("SET ROLE NONE; SET pipeline_dop = 8;"+show, "bi|9|8|1h")
	second.expect("DISCARD ALL", "")
	second.expect(show, "team|9|1|1h")
	expectLogins(t, b, map[string]string{"bi:pw": "53300"})
	for _, sql := range []string{"SET SESSION AUTHORIZATION shoal", "SET ROLE shoal", "ALTER SYSTEM RESET ALL"} {
		first.expect(sql, "42501")
	}
	first.expect("SET is_superuser = on", "55P02")
	first.Close(t.Context())
	connect(t, b.URL()).await("SELECT count(*) FROM pg_stat_activity WHERE usename = 'bi'", "1")
	if got := logIn(t, urlOf(b, "bi:pw")+"?role=shoal"); got != "42501" {
		t.Errorf("logging in with another's role gave %s", got)
	}
	expectLogins(t, b, map[string]string{"bi:pw": "ok"})
}

func TestRevokeOnAnotherNodeStopsWhatIsOpen(t *testing.T) {
	admin, reader := startWithReader(t)
	must(reader.Prepare(t.Context(), "wire", "SELECT n FROM t"))
	for _, c := range []struct{ open, goOn string }{
		{"PREPARE p AS SELECT n FROM t; EXECUTE p", "EXECUTE p"},
		{"BEGIN; DECLARE c CURSOR FOR SELECT n FROM t", "FETCH c"},
		{"BEGIN; DECLARE c CURSOR FOR SELECT n FROM t; FETCH c", "MOVE c"},
		{"DECLARE held CURSOR WITH HOLD FOR SELECT n FROM t", "FETCH held"},
		{"BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT n FROM t", "SELECT n FROM t"},
	} {
		must(reader.PgConn().Exec(t.Context(), c.open).ReadAll())
		admin.expect("REVOKE SELECT ON t FROM bi", "")
		reader.expect(c.goOn, "42501")
		reader.expect("ROLLBACK", "")
		if err := reader.PgConn().ExecPrepared(t.Context(), "wire", nil, nil, nil).Read().Err; err == nil || sqlState(err) != "42501" {
			t.Errorf("the protocol's prepared statement gave %v", err)
		}
		admin.expect("GRANT SELECT ON t TO bi", "")
	}
	admin.expect("DROP OWNED BY bi; GRANT pg_read_all_data TO bi", "")
	reader.expect("SELECT n FROM hidden", "7")
	admin.expect("DROP ROLE bi", "")
	reader.expect("SELECT n FROM hidden", "42501")
	reader.expect("CREATE TEMP TABLE mine (n int)", "42704")
}

func TestThePastTakesTodaysRightsToo(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect("CREATE TABLE gone AS SELECT 1 AS n; CREATE VIEW narrowed AS SELECT n FROM hidden; GRANT SELECT ON gone, narrowed TO bi", "")
	admin.expect("CREATE VIEW outer_view AS SELECT n FROM narrowed; GRANT SELECT ON outer_view TO bi", "")
	past := "SET snapshot_at = " + admin.ask("SELECT max(number) FROM system.commits")
	admin.expect("REVOKE SELECT ON t FROM bi; DROP TABLE gone; CREATE OR REPLACE VIEW narrowed AS SELECT n FROM hidden WHERE n < 0", "")
	reader.expect(past, "")
	for relation, want := range map[string]string{"t": "42501", "gone": "42501", "hidden": "42501", "narrowed": "42501", "outer_view": "42501", "v": "7"} {
		reader.expect("SELECT n FROM "+relation, want)
	}
	reader.expect("SELECT count(*) FROM system.blocks", "0")
	admin.expect("GRANT SELECT ON hidden TO bi", "")
	reader.expect("SELECT n FROM hidden", "42501")
	admin.expect(past, "")
	admin.expect("SELECT n FROM gone", "1")
}

func TestOtherUsersStatementsAreHidden(t *testing.T) {
	admin, reader := startWithReader(t)
	pid := admin.ask("SELECT pg_backend_pid()")
	for sql, want := range map[string]string{
		"SELECT DISTINCT user_name FROM system.query_log":                                                  "bi",
		"SELECT DISTINCT user_name FROM system.sessions":                                                   "bi",
		"SELECT count(*) FROM system.query_profile WHERE operator = 'TableSink'":                           "0",
		"SELECT DISTINCT table_name FROM system.blocks":                                                    "t",
		"SELECT count(*) > 0, count(summary), count(user_name) FROM system.commits":                        "t|0|0",
		"SELECT usename, query, state IS NULL, client_addr IS NULL FROM pg_stat_activity WHERE pid=" + pid: "shoal|<insufficient privilege>|t|t",
		"SELECT pg_cancel_backend(" + pid + ")":                                                            "42501",
		"SELECT pg_terminate_backend(" + pid + ")":                                                         "42501",
	} {
		reader.expect(sql, want)
	}
	admin.expect("SELECT count(DISTINCT user_name) FROM system.query_log", "2")
	own := connect(t, reader.Config().ConnString())
	own.expect(fmt.Sprintf("SELECT pg_terminate_backend(%d)", reader.PgConn().PID()), "t")
}

func TestErrorsShowNoRowToAWriterWhoCannotRead(t *testing.T) {
	admin, writer := startWithReader(t)
	admin.expect("CREATE TABLE pay (n int NOT NULL, salary int); INSERT INTO pay VALUES (1, 98765); GRANT UPDATE ON pay TO bi", "")
	for c, shown := range map[client]bool{admin: true, writer: false} {
		_, err := c.Exec(t.Context(), "UPDATE pay SET n = NULL")
		if failure, _ := errors.AsType[*pgconn.PgError](err); failure == nil || failure.Code != "23502" || strings.Contains(failure.Detail, "98765") != shown {
			t.Errorf("%s got %#v", c.Config().User, err)
		}
	}
}

func TestCopyFromTheClientTakesInsert(t *testing.T) {
	admin, user := startWithReader(t)
	load := func() error {
		_, err := user.PgConn().CopyFrom(t.Context(), strings.NewReader("6\n"), "COPY t FROM STDIN")
		return err
	}
	if err := load(); err == nil || sqlState(err) != "42501" {
		t.Errorf("without INSERT: %v", err)
	}
	admin.expect("GRANT INSERT ON t TO bi; REVOKE SELECT ON t FROM bi", "")
	if err := load(); err != nil {
		t.Errorf("with INSERT alone: %v", err)
	}
	admin.expect("SELECT count(*) FROM t", "6")
}

func TestPrivilegesUnderConcurrency(t *testing.T) {
	admin, _ := startWithReader(t)
	other := connect(t, admin.Config().ConnString())
	admin.expect("CREATE ROLE x; CREATE ROLE y; CREATE ROLE z; CREATE ROLE w", "")
	for _, c := range []struct{ open, meanwhile, outcome string }{
		{"INSERT INTO t VALUES (6); ALTER TABLE t ADD m int", "GRANT INSERT ON t TO x", ""},
		{"GRANT x TO y", "GRANT y TO x", "40001"},
		{"GRANT SELECT ON t TO z", "DROP ROLE z", "40001"},
		{"DROP ROLE w", "GRANT w TO y", "40001"},
	} {
		admin.expect("BEGIN;"+c.open, "")
		other.expect(c.meanwhile, "")
		admin.expect("COMMIT", c.outcome)
	}
	admin.expect("BEGIN; GRANT DELETE ON t TO x", "")
	other.expect("SET lock_timeout = 1; GRANT UPDATE ON t TO x", "55P03")
	admin.expect("COMMIT; SELECT relacl FROM pg_class WHERE relname = 't'", "{shoal=arwdDxtm/shoal,bi=r/shoal,x=ad/shoal}")
}

func TestAutomaticPartitionBelongsToItsTablesOwner(t *testing.T) {
	admin, writer := startWithReader(t)
	admin.expect("CREATE TABLE days (d int) PARTITION BY LIST (d) WITH (auto_partition = true); GRANT INSERT ON days TO bi", "")
	writer.expect("INSERT INTO days VALUES (1); SELECT tableowner FROM pg_tables WHERE tablename = 'days_1'", "shoal")
	writer.expect("SELECT * FROM days_1", "42501")
}

func TestPasswordsAreNeverShown(t *testing.T) {
	const secret = "hunter2"
	store, log := t.TempDir(), must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	node := start(t, server.Config{Store: store, Logger: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	admin, watcher := connect(t, node.URL()), connect(t, node.URL())
	var shown []string
	for _, sql := range []string{
		"CREATE USER u PASSWORD '%s'", "ALTER USER u WITH ENCRYPTED PASSWORD /* new */ $x$%s$x$", "alter role u password\n-- new\nE'%s'",
		"ALTER USER u PASSWORD %s", `ALTER USER u PASSWORD "%s"`, "ALTER USER u PASSWORD 'x' '%s'", "ALTER USER u PASSWORD '%s",
		"SELECT 1; CREATE USER u PASSWORD '%s'", "EXPLAIN ALTER USER u PASSWORD '%s'", "ALTER USER nobody PASSWORD U&'%s'",
	} {
		_, err := admin.PgConn().Exec(t.Context(), fmt.Sprintf(sql, secret)).ReadAll()
		shown = append(shown, fmt.Sprintf("%#v", err), watcher.ask("SELECT query FROM pg_stat_activity"))
	}
	expectLogins(t, node, map[string]string{"u:" + secret: "ok", "u:not-" + secret: "28P01"})
	shown = append(shown, watcher.ask("SELECT * FROM system.query_log"), watcher.ask("SELECT * FROM system.query_history"), watcher.ask("SELECT * FROM system.commits"), string(must(os.ReadFile(log.Name()))))
	for _, text := range shown {
		if strings.Contains(text, secret) {
			t.Errorf("the password shows in %s", text)
		}
	}
	err := filepath.WalkDir(store, func(path string, entry fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		if bytes.Contains(content, []byte(secret)) || bytes.Contains(content, []byte("stored_key")) && !strings.Contains(path, "/secrets/") {
			t.Errorf("%s holds a password or a verifier", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestBackupCarriesRolesAndRights(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	connect(t, start(t, server.Config{Store: from}).URL()).expect(`CREATE ROLE team; CREATE USER bi PASSWORD 'pw' IN ROLE team;
		ALTER ROLE bi SET query_retries = 5; ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO team;
		CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE closed (n int); REVOKE ALL ON closed FROM team, shoal`, "")
	open := func(path string) object.Store { return must(object.Open(t.Context(), path, object.Options{})) }
	must(backup.Copy(t.Context(), open(from), open(to), func(int64, int64) {}))
	restored := start(t, server.Config{Store: to})
	connect(t, restored.URL()).expect("CREATE TABLE later AS SELECT 2 AS n; SELECT relacl FROM pg_class WHERE relname = 'closed'", "{}")
	reader := connect(t, urlOf(restored, "bi:pw"))
	reader.expect("SELECT t.n, later.n, current_setting('query_retries') FROM t, later", "1|2|5")
	reader.expect("SELECT * FROM closed", "42501")
}

func TestRefreshRunsAsTheOwner(t *testing.T) {
	admin, owner := startWithReader(t)
	admin.expect("GRANT CREATE ON SCHEMA public TO bi", "")
	owner.expect(`CREATE MATERIALIZED VIEW seen AS SELECT DISTINCT user_name, current_user::text AS by FROM system.query_log;
		CREATE MATERIALIZED VIEW setter AS SELECT set_config('search_path', 'mine', false) WITH NO DATA`, "")
	admin.expect("REFRESH MATERIALIZED VIEW seen; SELECT *, current_user FROM seen", "bi|bi|shoal")
	admin.expect("REFRESH MATERIALIZED VIEW setter", "42501")
}

func TestUpkeepIsForOwners(t *testing.T) {
	admin, user := startWithReader(t)
	admin.expect(`GRANT CREATE ON SCHEMA public TO bi; CREATE TABLE gone (n serial); CREATE TABLE mine AS SELECT 1 AS n;
		ALTER TABLE gone OWNER TO bi; ALTER TABLE mine OWNER TO bi; GRANT SELECT ON mine TO PUBLIC`, "")
	moment := " TO '" + admin.ask("SELECT max(number) FROM system.commits") + "'"
	admin.expect("DROP TABLE gone; DELETE FROM mine; REVOKE SELECT ON mine FROM PUBLIC; ALTER TABLE hidden RENAME TO moved", "")
	user.expect("CREATE TABLE hidden (n int)", "")
	for sql, want := range map[string]string{
		"OPTIMIZE TABLE t": "42501", "VACUUM t": "", "OPTIMIZE TABLE mine": "", "RESTORE TABLE mine" + moment: "",
		"RESTORE TABLE t" + moment: "42501", "RESTORE TABLE gone" + moment: "42501", "RESTORE TABLE hidden" + moment: "42501",
	} {
		user.expect(sql, want)
	}
	admin.expect("RESTORE TABLE gone"+moment+"; GRANT MAINTAIN ON t TO bi", "")
	user.expect("OPTIMIZE TABLE t", "")
	admin.expect("SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relname ~ '^(mine|gone)' ORDER BY 1",
		"gone|shoal|; gone_n_seq|shoal|; mine|bi|{bi=arwdDxtm/bi}")
}

func TestDatabasesHaveOwners(t *testing.T) {
	admin, user := startWithReader(t)
	user.expect("CREATE DATABASE own", "42501")
	admin.expect("CREATE DATABASE given OWNER bi", "")
	admin.expect("CREATE DATABASE kept", "")
	in := func(c client, database string) client {
		return connect(t, strings.TrimSuffix(c.Config().ConnString(), "shoal")+database)
	}
	in(user, "given").expect("CREATE TABLE t (n int); CREATE SCHEMA s; SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'public'", "pg_database_owner")
	in(user, "kept").expect("CREATE TABLE t (n int)", "42501")
	visitor := in(admin, "given")
	for _, sql := range []string{"DROP DATABASE kept", "ALTER DATABASE given RENAME TO other", "DROP DATABASE given (FORCE)"} {
		user.expect(sql, "42501")
	}
	admin.expect("DROP OWNED BY bi; DROP ROLE bi", "2BP01")
	visitor.Close(t.Context())
	admin.await("SELECT count(*) FROM pg_stat_activity WHERE datname = 'given' AND usename = 'shoal'", "0")
	user.expect("DROP DATABASE given (FORCE)", "")
	admin.expect("DROP OWNED BY bi; DROP ROLE bi", "")
}
