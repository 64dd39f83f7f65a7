package server_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.uber.org/goleak"

	"github.com/shoaldb/shoal/server"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB, config server.Config) *server.Node {
	t.Helper()
	config.Store = cmp.Or(config.Store, t.TempDir())
	node, err := server.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := node.Close(); err != nil {
			t.Error(err)
		}
	})
	return node
}

// startPair returns a cluster of the nodes a and b.
func startPair(t *testing.T, store string) (a, b *server.Node) {
	t.Helper()
	a, b = start(t, server.Config{Store: store, NodeName: "a"}), start(t, server.Config{Store: store, NodeName: "b"})
	if err := errors.Join(a.AwaitCluster(t.Context(), 2), b.AwaitCluster(t.Context(), 2)); err != nil {
		t.Fatal(err)
	}
	return a, b
}

type client struct {
	t testing.TB
	*pgx.Conn
}

func connect(t testing.TB, url string) client {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.PgConn().Conn().Close() })
	return client{t, conn}
}

func sqlState(err error) string {
	var failure *pgconn.PgError
	if errors.As(err, &failure) {
		return failure.Code
	}
	return err.Error()
}

// ask returns the rows of the last statement as "a|b; c|d", or the SQLSTATE.
func (c client) ask(sql string) string {
	results, err := c.PgConn().Exec(c.t.Context(), sql).ReadAll()
	if err != nil {
		return sqlState(err)
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, string(cell))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, "; ")
}

func (c client) expect(sql, want string) {
	c.t.Helper()
	if got := c.ask(sql); got != want {
		c.t.Fatalf("%s\n got: %s\nwant: %s", sql, got, want)
	}
}

// await asks until the answer is the one wanted.
func (c client) await(sql, want string) {
	c.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); c.ask(sql) != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.expect(sql, want)
		}
	}
}

// later runs a statement in the background.
func (c client) later(sql string) <-chan string {
	answer := make(chan string, 1)
	go func() { answer <- c.ask(sql) }()
	return answer
}
