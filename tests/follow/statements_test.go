package follow_test

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	"github.com/shoaldb/shoal/storage/txn/txntest"
)

// These tests need no source. Their subscriptions never connect, and the tests are their appliers.

const unconnected = "CREATE SUBSCRIPTION s CONNECTION 'host=127.0.0.1 dbname=shop user=app password=sesame sslmode=require' PUBLICATION p WITH (connect = false"

func TestStatements(t *testing.T) {
	t.Parallel()
	c := dial(t, startNode(t, server.Config{}).URL())
	for options, code := range map[string]string{
		"enabled = true": "42601", "colour = 1": "42601", "connect = false": "42601", "slot_name = 'A b'": "42602", "origin = none": "0A000", "failover": "0A000",
		"schemas = 'a'": "22P02", "pause_at = 'soon'": "22P02",
	} {
		wantCode(t, c, unconnected+", "+options+")", code)
	}
	c.Run("BEGIN; " + unconnected + "); ROLLBACK; " + unconnected + ", streaming = on)")
	wantCode(t, c, unconnected+")", "42710")
	c.Run("ALTER SUBSCRIPTION s ADD PUBLICATION q, r; ALTER SUBSCRIPTION s DROP PUBLICATION p; ALTER SUBSCRIPTION s OWNER TO shoal; ALTER SUBSCRIPTION s RENAME TO t")
	c.Want("SELECT subname, subenabled, subconninfo, subslotname, subpublications FROM pg_subscription", "t|f|host=127.0.0.1 port=5432 dbname=shop user=app sslmode=require|s|{q,r}")
	c.Want("SELECT name, state, applied_lsn IS NULL, pid IS NULL FROM system.subscriptions JOIN pg_stat_subscription ON subname = name", "t|disabled|t|t")
	for statement, code := range map[string]string{
		"s ENABLE": "42704", "t DROP PUBLICATION q, r": "42P17", "t ADD PUBLICATION q": "42710", "t SKIP (lsn = '0/1')": "0A000", "t CONNECTION 'nonsense'": "42601",
		"t SET (slot_name = NONE); ALTER SUBSCRIPTION t ENABLE": "55000",
	} {
		wantCode(t, c, "ALTER SUBSCRIPTION "+statement, code)
	}
	c.Run("CREATE ROLE plain; SET ROLE plain")
	c.Want("SELECT subname, subconninfo FROM pg_subscription", "t|")
	wantCode(t, c, "ALTER SUBSCRIPTION t DISABLE", "42501")
	c.Run("RESET ROLE")
	c.Run("DROP SUBSCRIPTION t")
	c.Want("DROP SUBSCRIPTION IF EXISTS t; SELECT count(*) FROM pg_subscription", "0")
}

// page returns one of the node's HTTP routes.
func page(t *testing.T, node *server.Node, route string) string {
	request := txntest.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://shoal@"+node.HTTPAddress()+route, nil))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	return string(txntest.Must(io.ReadAll(response.Body)))
}

// filesWith names the objects of a store that have a text.
func filesWith(t *testing.T, store, text string) (names []string) {
	check(t, fs.WalkDir(os.DirFS(store), ".", func(name string, entry fs.DirEntry, _ error) error {
		data, _ := fs.ReadFile(os.DirFS(store), name) // a folder has none, and a lease may have gone
		if strings.Contains(string(data), text) {
			names = append(names, name)
		}
		return nil
	}))
	return names
}

func TestThePasswordStaysASecretAndABackupIsSevered(t *testing.T) {
	t.Parallel()
	store, copied := t.TempDir(), t.TempDir()
	node := startNode(t, server.Config{Store: store})
	c := dial(t, node.URL())
	c.Run("CREATE DATABASE other")
	other := dial(t, strings.TrimSuffix(node.URL(), "shoal")+"other")
	other.Run(unconnected + ", own_publication)")
	other.HangUp()
	wantCode(t, c, "DROP DATABASE other", "55006")
	c.Run(unconnected + ", slot_name = NONE)")
	c.Run("ALTER SUBSCRIPTION s CONNECTION 'postgres://app@127.0.0.1/shop?password=sesame'")
	for _, wrong := range []string{"'postgres://app:sesame@[127.0.0.1/shop'", "'password=sesame port=x'", "'password = sesame' 'sesame'"} {
		if _, err := c.Try("ALTER SUBSCRIPTION s CONNECTION " + wrong); err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s: got %v", wrong, err)
		}
	}
	c.Want("SELECT count(*) FROM system.query_log l WHERE l::text LIKE '%ses' || 'ame%'", "0")
	c.Run("DROP SUBSCRIPTION s")
	if files := filesWith(t, store, "sesame"); len(files) != 1 || !strings.HasPrefix(files[0], "secrets/subscriptions/") {
		t.Errorf("the password is in %v", files)
	}

	objects := object.NewClient(object.Options{})
	txntest.Must(backup.Copy(t.Context(), txntest.Must(objects.Open(t.Context(), store)), txntest.Must(objects.Open(t.Context(), copied)), func(int64, int64) {}))
	if files := filesWith(t, copied, "sesame"); files != nil {
		t.Errorf("the backup has the password in %v", files)
	}
	restored := dial(t, strings.TrimSuffix(startNode(t, server.Config{Store: copied}).URL(), "shoal")+"other")
	restored.Want("SELECT subname, subenabled, subslotname IS NULL FROM pg_subscription", "s|f|t")
	wantCode(t, restored, "ALTER SUBSCRIPTION s ENABLE", "55000")
}

func TestOnlyOneApplierWritesWhatIsFollowed(t *testing.T) {
	t.Parallel()
	node := startNode(t, server.Config{})
	c := dial(t, node.URL())
	c.Run(`CREATE SCHEMA s; SET search_path = s; CREATE TYPE e AS ENUM ('a'); CREATE TABLE mine (id int PRIMARY KEY); INSERT INTO mine VALUES (1);
		CREATE TABLE t (id int REFERENCES mine ON DELETE CASCADE, e e) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t FOR VALUES IN (1, 2);
		CREATE VIEW v AS TABLE t; CREATE TABLE spare (LIKE t); CREATE ROLE keeper; GRANT ALL ON SCHEMA s TO keeper`)
	then := c.Run("SELECT max(number) FROM system.commits")
	c.Run(unconnected + ", slot_name = NONE)")
	sub := node.Engine().Transactions.Head().Subscriptions()[0]
	applier := func(sql string) *engine.Applier {
		a := txntest.Must(node.Engine().ConnectApplier(t.Context(), sub, nil))
		t.Cleanup(a.Close)
		txntest.Must(a.Run(sql))
		return a
	}
	first, objects := applier("INSERT INTO s.t VALUES (1, 'a'), (2, 'a')"), map[string]*catalog.Followed{}
	for _, name := range []string{"t", "e"} {
		objects[name] = &catalog.Followed{ID: txntest.Must(first.Adopt(catalog.Name{Schema: "s", Name: name}, sub.ID)), Description: []byte("{}")}
	}
	sub = txntest.Must(first.Commit(sub, catalog.Progress{}, objects))
	wantCode(t, c, "TABLE v", "55000")

	winner, loser := applier("INSERT INTO s.t VALUES (1, NULL)"), applier("INSERT INTO s.t VALUES (1, NULL)")
	next := txntest.Must(winner.Commit(sub, catalog.Progress{Ready: true, Applied: 7}, nil))
	_, err := loser.Commit(sub, catalog.Progress{Ready: true, Applied: 7}, nil)
	txntest.ExpectCode(t, err, sqlerr.SerializationFailure)

	c.Run("ALTER SUBSCRIPTION s DISABLE")
	_, err = winner.Commit(next, catalog.Progress{Ready: true, Applied: 8}, nil)
	txntest.ExpectCode(t, err, sqlerr.SerializationFailure)
	c.Want("SELECT count(*), (SELECT applied_lsn FROM system.subscriptions) FROM t", "3|0/7")
	wantWords(t, page(t, node, "/"), "Subscriptions <small>1</small>", `class="state disabled"`, "Running")

	for _, statement := range []string{
		"INSERT INTO t VALUES (1)", "INSERT INTO part VALUES (1)", "UPDATE v SET e = NULL", "DELETE FROM t WHERE false", "COPY t FROM STDIN", "TRUNCATE part", "DELETE FROM mine",
		"MERGE INTO t USING mine ON true WHEN MATCHED THEN DELETE", "DO $$BEGIN DELETE FROM t; END$$", "TRUNCATE mine CASCADE", "RESTORE TABLE t TO '" + then + "'",
		"DROP TABLE part CASCADE", "DROP SCHEMA s CASCADE", "DROP TYPE e CASCADE", "ALTER TYPE e RENAME VALUE 'a' TO 'b'", "ALTER SCHEMA s RENAME TO z", "ALTER TABLE t RENAME TO u",
		"ALTER TABLE t ADD x int", "ALTER TABLE t RENAME e TO f", "ALTER TABLE t DETACH PARTITION part", "ALTER TABLE t ATTACH PARTITION spare FOR VALUES IN (3)",
	} {
		wantCode(t, c, statement, "55000")
	}
	c.Run("ALTER TABLE t SET (sort_by = 'e'); COMMENT ON TABLE t IS 'x'; CREATE INDEX ON t (e); CREATE POLICY p ON t USING (true); ALTER TABLE t OWNER TO keeper")
	c.Run("OPTIMIZE TABLE t")
	wantCode(t, c, "SET ROLE keeper; ALTER TABLE t ADD CHECK (id > 0)", "55000")
	c.Want("SELECT count(*) FROM t", "3")
	c.Run("DROP SUBSCRIPTION s; DELETE FROM t")
}

func TestASubscriptionNeedsFormat2AndOutlastsACheckpoint(t *testing.T) {
	t.Parallel()
	store := txntest.InFormat1(objecttest.NewStore(t))
	m := txntest.Open(t, store)
	create := func(tx *txn.Txn) error {
		return tx.SetSubscription(t.Context(), 20000, catalog.SubscriptionOptions{Version: 1, Database: tx.DatabaseID(), Name: "s"}, "password=sesame")
	}
	txntest.ExpectCode(t, create(txntest.Begin(m)), sqlerr.ObjectNotInPrerequisiteState)
	check(t, m.UpgradeFormat(t.Context()))
	check(t, txntest.Commit(m, txntest.Create("t"), create, func(tx *txn.Txn) error {
		table := &catalog.Followed{ID: tx.Relations()[0].Describe().ID, CopiedAt: 3, Description: []byte("{}")}
		return tx.AdvanceSubscription(tx.Subscription(20000), catalog.Progress{Applied: 5}, map[string]*catalog.Followed{"t": table})
	}))
	check(t, m.Checkpoint(t.Context()))
	tx := txntest.Begin(txntest.Open(t, store))
	if got, want := tx.Follower(tx.Relations()[0].Describe().ID), m.Head().Subscription(20000); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
