// Package follow_test has Shoal follow PostgreSQL servers that it starts itself, and compares the two by the same queries.
package follow_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/cmd/shoal/follower"
	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/tests/rig"
)

var postgresBin = flag.String("postgres-bin", "", "the `directory` of PostgreSQL 17's programs; without it the tests that need a source are skipped")

func TestMain(m *testing.M) { rig.Main(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// postgres is a server on loopback, which ends with its test.
type postgres struct {
	t         *testing.T
	dir       string
	port      int
	databases atomic.Int32
}

func startPostgres(t *testing.T, settings ...string) *postgres {
	if *postgresBin == "" {
		t.Skip("needs -postgres-bin")
	}
	dir, err := os.MkdirTemp("", "shoal-source-") // the server's user could not enter t.TempDir
	check(t, err)
	check(t, os.Chmod(dir, 0o777))
	p := &postgres{t: t, dir: dir}
	t.Cleanup(func() {
		_ = p.command("pg_ctl", "-m", "immediate", "stop").Run() // it may not have started
		check(t, os.RemoveAll(dir))
	})
	p.run("initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p.port = listener.Addr().(*net.TCPAddr).Port
	check(t, listener.Close())
	settings = append([]string{
		"listen_addresses = '127.0.0.1'", fmt.Sprint("port = ", p.port), "unix_socket_directories = ''", "fsync = off", "shared_buffers = 32MB",
		"wal_level = logical", "max_replication_slots = 60", "max_wal_senders = 60", "max_connections = 200",
	}, settings...)
	check(t, os.WriteFile(filepath.Join(dir, "data", "postgresql.conf"), []byte(strings.Join(settings, "\n")+"\n"), 0o600))
	hba := "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
	check(t, os.WriteFile(filepath.Join(dir, "data", "pg_hba.conf"), []byte(hba), 0o600))
	p.control("start")
	return p
}

// command runs one of PostgreSQL's programs, which refuse to be root.
func (p *postgres) command(program string, args ...string) *exec.Cmd {
	words := append([]string{filepath.Join(*postgresBin, program)}, args...)
	if os.Getuid() == 0 {
		words = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, words...)
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = p.dir, []string{"PGDATA=" + filepath.Join(p.dir, "data"), "PATH=" + os.Getenv("PATH")}
	return command
}

func (p *postgres) run(program string, args ...string) string {
	output, err := p.command(program, args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func (p *postgres) control(args ...string) {
	p.run("pg_ctl", append([]string{"-w", "-l", filepath.Join(p.dir, "log")}, args...)...)
}

func (p *postgres) url(user, database string) string {
	return fmt.Sprintf("postgres://%s@127.0.0.1:%d/%s", user, p.port, database)
}

func startNode(t *testing.T, config server.Config) *server.Node {
	if config.Store == "" {
		config.Store = t.TempDir()
	}
	if config.MemoryLimit == 0 {
		config.MemoryLimit = 1 << 30
	}
	config.TempDir, config.Workers = t.TempDir(), 2
	if testing.Verbose() {
		config.Logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	node, err := server.Start(config)
	check(t, err)
	t.Cleanup(func() { check(t, node.Close()) })
	return node
}

func dial(t *testing.T, url string) *rig.Client {
	t.Helper()
	return rig.Dial(t, url, func(config *pgconn.Config) { config.RuntimeParams = map[string]string{"TimeZone": "UTC"} })
}

func wantCode(t *testing.T, c *rig.Client, sql, code string) {
	t.Helper()
	if _, err := c.Try(sql); rig.Code(err) != code {
		t.Errorf("%s\n got %v\nwant %s", sql, err, code)
	}
}

// pair is a database at a source, and one of the same name in Shoal. A subscription gets that name too.
type pair struct {
	t                   *testing.T
	name                string
	sourceURL, shoalURL string
	source, shoal       *rig.Client
}

func (p *postgres) pair(t *testing.T, shoalURL, setUp string) *pair {
	name := fmt.Sprint("db", p.databases.Add(1))
	for _, url := range []string{p.url("postgres", "postgres"), shoalURL} {
		c := dial(t, url)
		c.Run("CREATE DATABASE " + name)
		c.HangUp()
	}
	both := &pair{t: t, name: name, sourceURL: p.url("postgres", name), shoalURL: strings.TrimSuffix(shoalURL, "shoal") + name}
	both.source, both.shoal = dial(t, both.sourceURL), dial(t, both.shoalURL)
	both.source.Run(setUp)
	return both
}

// command runs shoal follow, and returns all that it prints.
func (p *pair) command(options follower.Options) (string, error) {
	ctx, cancel := context.WithTimeout(p.t.Context(), 5*rig.Patience)
	defer cancel()
	var output strings.Builder
	options.URL, options.Out, options.Notes = p.shoalURL, &output, &output
	err := follower.Run(ctx, p.sourceURL, options)
	if err != nil {
		fmt.Fprintln(&output, err, sqlerr.From(err).Detail, sqlerr.From(err).Hint)
	}
	return output.String(), err
}

func (p *pair) follow(options follower.Options) string {
	p.t.Helper()
	output, err := p.command(options)
	if err != nil {
		p.t.Fatal(output)
	}
	return output
}

func (p *pair) alter(action string) { p.shoal.Run("ALTER SUBSCRIPTION " + p.name + " " + action) }

// status returns the query of the subscription's row.
func (p *pair) status(columns string) string {
	return "SELECT " + columns + " FROM system.subscriptions WHERE database = current_database()"
}

// catchUp returns once Shoal has all that the source has committed.
func (p *pair) catchUp() {
	p.t.Helper()
	// The position of the last commit is reached before its DDL is visible, so this waits for a later one.
	p.source.Run("SELECT pg_logical_emit_message(true, 'mark', '')")
	caughtUp := p.status("state = 'streaming' AND applied_lsn >= '" + p.source.Run("SELECT pg_current_wal_flush_lsn()") + "'")
	for deadline := time.Now().Add(rig.Patience); p.shoal.Run(caughtUp) != "t"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("it has not caught up: %s", p.shoal.Run(p.status("*")))
		}
	}
}

func (p *pair) same(queries ...string) {
	p.t.Helper()
	for _, query := range queries {
		if got, want := p.shoal.Run(query), p.source.Run(query); got != want {
			p.t.Fatalf("%s\n got %.2000s\nwant %.2000s", query, got, want)
		}
	}
}

const (
	userRelations = ` pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname !~ '^pg_|^information_schema$' AND relkind IN ('r', 'p', 'v')`
	relationNames = `SELECT quote_ident(nspname) || '.' || quote_ident(relname) FROM` + userRelations + ` ORDER BY 1`
	columnTypes   = `SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull FROM pg_attribute,` + userRelations +
		` AND attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY relname, attnum`
	keyNames = `SELECT relname, conname, contype FROM pg_constraint,` + userRelations + ` AND conrelid = c.oid AND NOT relispartition AND contype <> 'c' ORDER BY 1, 2`
)

// sameRows compares those of some relations, without the command's own way of doing so.
func (p *pair) sameRows(relations ...string) {
	p.t.Helper()
	for _, relation := range relations {
		p.same("SELECT ROW(r.*)::text COLLATE \"C\" FROM " + relation + " r ORDER BY 1")
	}
}

// sameEverything compares every table and view, with its columns and keys.
func (p *pair) sameEverything() {
	p.t.Helper()
	p.same(relationNames, columnTypes, keyNames)
	p.sameRows(strings.Split(p.source.Run(relationNames), "; ")...)
}

// copies changes whenever a table is copied again, which could otherwise hide a change that was applied wrongly.
func (p *pair) copies() map[string]string {
	copies := map[string]string{}
	for row := range strings.SplitSeq(p.shoal.Run("SELECT srrelid, srsublsn FROM pg_subscription_rel WHERE srsublsn IS NOT NULL"), "; ") {
		table, position, _ := strings.Cut(row, "|")
		copies[table] = position
	}
	return copies
}

// copiedSince counts the tables that have been copied again.
func (p *pair) copiedSince(before map[string]string) (tables int) {
	for table, position := range p.copies() {
		if was, known := before[table]; known && was != position {
			tables++
		}
	}
	return tables
}
