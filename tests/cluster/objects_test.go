package cluster_test

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/tests/rig"
)

func wantCode(t *testing.T, c *rig.Client, sql, code string) {
	t.Helper()
	if _, err := c.Try(sql); rig.Code(err) != code {
		t.Errorf("%s: got %v, want %s", sql, err, code)
	}
}

// everywhere runs statements from all the clients at once.
func everywhere(t *testing.T, clients []*rig.Client, rounds int, statement func(round int) string) {
	var running sync.WaitGroup
	for _, c := range clients {
		running.Go(func() {
			for round := range rounds {
				if _, err := c.Try(statement(round)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
}

func TestConcurrentUpsertsInsertEachKeyOnce(t *testing.T) {
	nodes, clients := startServers(t, 3)
	for _, node := range nodes {
		clients = append(clients, rig.Dial(t, node.URL()))
	}
	clients[0].Run("CREATE TABLE counts (k int PRIMARY KEY, n int); CREATE TABLE seen (k text); CREATE UNIQUE INDEX ON seen (lower(k))")
	everywhere(t, clients, 10, func(round int) string {
		return fmt.Sprintf("INSERT INTO counts VALUES (%d, 1) ON CONFLICT (k) DO UPDATE SET n = counts.n + 1", round/2)
	})
	clients[1].Want("SELECT count(*), min(n), max(n) FROM counts", "5|12|12")
	// The second round has too many keys for the log to list.
	everywhere(t, clients, 2, func(round int) string {
		return fmt.Sprintf("INSERT INTO seen SELECT 'K' || g FROM generate_series(1, %d) g ON CONFLICT DO NOTHING", 10+round*2000)
	})
	clients[2].Want("SELECT count(*), count(DISTINCT k) FROM seen", "2010|2010")
}

func TestSequencesAcrossNodes(t *testing.T) {
	c := startNodes(t, 3)
	c[0].Run("CREATE TABLE t (id serial, n int)")
	everywhere(t, c, 5, func(round int) string {
		return fmt.Sprintf("INSERT INTO t (n) SELECT generate_series(0, %d)", 40*round)
	})
	c[0].Want("SELECT count(*), count(DISTINCT id), max(id) <= (SELECT last_value FROM t_id_seq) FROM t", "1215|1215|t")
	// The ranges that the other nodes hold are void.
	c[0].Run("SELECT setval('t_id_seq', 1000000)")
	c[1].Want("SELECT nextval('t_id_seq')", "1000001")
	c[0].Run("ALTER SEQUENCE t_id_seq RESTART WITH 7")
	c[1].Want("SELECT nextval('t_id_seq')", "7")
	c[0].Run("BEGIN; ALTER SEQUENCE t_id_seq INCREMENT 2")
	c[2].Run("SELECT nextval('t_id_seq')")
	wantCode(t, c[0], "COMMIT", "40001")
}

func TestCopyNumbersRowsInTheOrderOfItsInput(t *testing.T) {
	c := startNodes(t, 1)[0]
	c.Run("CREATE TABLE t (id bigint GENERATED ALWAYS AS IDENTITY, n int) WITH (rows_per_block = 1000)")
	var input strings.Builder
	for n := range 50000 {
		fmt.Fprintln(&input, n+1)
	}
	if _, err := c.CopyFrom(t.Context(), strings.NewReader(input.String()), "COPY t (n) FROM STDIN"); err != nil {
		t.Fatal(err)
	}
	c.Want("SELECT count(*) FROM t WHERE id = n", "50000")
}

func TestRestoreBringsBackWhatATableNeeds(t *testing.T) {
	c := startNodes(t, 1)[0]
	c.Run("CREATE TYPE size AS ENUM ('s', 'l'); CREATE TABLE t (id serial, size size); CREATE UNIQUE INDEX ON t (id)")
	c.Run("INSERT INTO t (size) VALUES ('l'), ('s')")
	restore := "RESTORE TABLE t TO '" + c.Run("SELECT max(number) FROM system.commits") + "'"
	for _, mistake := range []string{"DROP TABLE t; DROP TYPE size", "TRUNCATE t RESTART IDENTITY", "ALTER TABLE t DROP COLUMN id"} {
		c.Run(mistake)
		c.Run(restore)
		c.Run("INSERT INTO t (size) VALUES ('s') ON CONFLICT (id) DO NOTHING")
		c.Want("SELECT count(DISTINCT id), max(size), pg_get_serial_sequence('t', 'id') FROM t", "3|l|public.t_id_seq")
	}
}

func TestDatabases(t *testing.T) {
	nodes, c := startServers(t, 2)
	c[0].Run("CREATE DATABASE other ENCODING 'UTF8' TEMPLATE template0")
	wantCode(t, c[1], "CREATE DATABASE other", "42P04")
	wantCode(t, c[1], "CREATE DATABASE latin ENCODING 'LATIN1'", "0A000")
	wantCode(t, c[1], "SELECT; CREATE DATABASE third", "25001")
	c[0].Run("ALTER DATABASE other RENAME TO second")
	c[0].Run("COMMENT ON DATABASE second IS 'spare'")
	c[1].Want("SELECT datname, description FROM pg_database LEFT JOIN pg_shdescription ON objoid = oid WHERE shobj_description(oid, 'pg_database') = description", "second|spare")
	c[1].Want("SELECT datname FROM pg_database ORDER BY 1", "second; shoal")
	inside := func(config *pgconn.Config) { config.Database = "second" }
	visitor := rig.Dial(t, nodes[1].URL(), inside)
	visitor.Run("CREATE TABLE t (id serial); INSERT INTO t DEFAULT VALUES")
	wantCode(t, c[0], "SELECT * FROM t", "42P01")
	wantCode(t, c[0], "SELECT nextval("+visitor.Run("SELECT 't_id_seq'::regclass::oid")+")", "42P01")
	wantCode(t, visitor, "DROP DATABASE second", "55006")
	wantCode(t, c[0], "DROP DATABASE second", "55006")
	c[0].Run("DROP DATABASE second WITH (FORCE)")
	c[0].Run("DROP DATABASE IF EXISTS second")
	if _, err := rig.TryDial(t, nodes[1].URL(), inside); rig.Code(err) != "3D000" {
		t.Errorf("connecting to a dropped database: %v", err)
	}
}

func TestEnumsInTheBinaryProtocol(t *testing.T) {
	c := startNodes(t, 2)
	c[0].Run("CREATE TYPE size AS ENUM ('s', 'l')")
	oid, _ := strconv.ParseUint(c[0].Run("SELECT 'size'::regtype::oid"), 10, 32)
	if _, err := c[0].Prepare(t.Context(), "p", "SELECT $1, $1 < 'l', ARRAY[$1]", []uint32{uint32(oid)}); err != nil {
		t.Fatal(err)
	}
	c[1].Run("ALTER TYPE size ADD VALUE 'm' AFTER 's'")
	result := c[0].ExecPrepared(t.Context(), "p", [][]byte{[]byte("m")}, []int16{1}, []int16{1}).Read()
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	array := binary.BigEndian.AppendUint32([]byte("\x00\x00\x00\x01\x00\x00\x00\x00"), uint32(oid))
	want := [][]byte{[]byte("m"), {1}, append(array, "\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01m"...)}
	if !reflect.DeepEqual(result.Rows[0], want) || result.FieldDescriptions[0].DataTypeOID != uint32(oid) {
		t.Errorf("got %q of %v, want %q", result.Rows[0], result.FieldDescriptions, want)
	}
}
