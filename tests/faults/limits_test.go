package faults_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/tests/rig"
)

// listOf spells a format for each number below n, with commas between.
func listOf(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ", ")
}

// The limits are those in docs/limits.md. Some go by the node's memory, so they need a process.
func TestLimitsRefuseAndSpareTheNode(t *testing.T) {
	n := startCluster(t, 1, "--memory-limit", "256MB")[0]
	n.Run("CREATE TABLE parted (n int) PARTITION BY LIST (n) WITH (auto_partition = true)")
	var took []time.Duration
	for _, limit := range []struct{ name, within, beyond, code string }{
		{"nesting", "SELECT 1" + strings.Repeat("+1", 1000), "SELECT 1" + strings.Repeat("+1", 50_000), "54001"},
		{"nesting of JSON", "SELECT (repeat('[', 5000) || repeat(']', 5000))::jsonb IS NULL", "SELECT repeat('[', 100000)::jsonb", "54001"},
		{"tokens", "SELECT 5 IN (" + listOf(100_000, "%d") + ")", "SELECT 5 IN (" + strings.Repeat("1,", 2_000_000) + "1)", "53200"},
		{"columns of a result", "SELECT " + listOf(1664, "%d"), "SELECT " + listOf(1665, "%d"), "54011"},
		{"columns of a table", "CREATE TABLE wide (" + listOf(1600, "c%d int") + ")", "CREATE TABLE wider (" + listOf(1601, "c%d int") + ")", "54011"},
		{"arguments", "SELECT concat(" + listOf(100, "%d") + ")", "SELECT concat(" + listOf(101, "%d") + ")", "54023"},
		{"grouping sets", "SELECT FROM numbers WHERE false GROUP BY CUBE (" + listOf(6, "n + %d") + ")", "SELECT FROM numbers GROUP BY CUBE (" + listOf(12, "n + %d") + "), CUBE (n)", "54001"},
		{"buckets", "CREATE TABLE many (n int) DISTRIBUTED BY (n) BUCKETS 4096", "CREATE TABLE more (n int) DISTRIBUTED BY (n) BUCKETS 4097", "22023"},
		{"new partitions", "INSERT INTO parted SELECT generate_series(1, 20)", "INSERT INTO parted SELECT generate_series(1, 1000000)", "54000"},
		{"repeat", "SELECT length(repeat('x', 20000000))", "SELECT repeat('xx', 600000000)", "54000"},
		{"lpad", "SELECT length(lpad('x', 20000000))", "SELECT lpad('x', 300000000)", "54000"},
		{"replace", "", "SELECT replace(repeat('x', 100000), 'x', repeat('y', 100000))", "54000"},
		{"array_fill", "", "SELECT array_fill(1, ARRAY[100000, 100000])", "54000"},
		{"a value beyond the node", "", "SELECT repeat('x', 1000000000)", "53200"},
		{"padding beyond the node", "", "SELECT format('%200000000s', 'x')", "53200"},
		{"pieces beyond the node", "", "SELECT array_remove(string_to_array(repeat('x', 10000000), NULL), 'y')", "53200"},
		{"a batch beyond the node", "SELECT max(length(repeat('x', 10000 + n))) FROM numbers", "SELECT max(length(repeat('x', 1000000 + n))) FROM numbers", "53200"},
		{"WITH queries", chainOfCTEs(300), chainOfCTEs(4001), "54001"},
		{"a jsonpath", "", "SELECT ('$.' || repeat('a', 2000000))::jsonpath", "54001"},
		{"tokens after a quote in a comment", "", "SELECT /* ' */ 5 IN (" + strings.Repeat("1,", 2_000_000) + "1)", "53200"},
		{"string_agg", "", "SELECT string_agg(repeat('x', 10000), '') FROM numbers a, numbers b", "53200"},
	} {
		if limit.within != "" {
			if _, err := n.Try(limit.within); err != nil {
				t.Errorf("within the limit on %s: %v", limit.name, err)
			}
		}
		began := time.Now()
		if _, err := n.Try(limit.beyond); rig.Code(err) != limit.code {
			t.Errorf("beyond the limit on %s: got %v, want %s", limit.name, err, limit.code)
		}
		took = append(took, time.Since(began))
		if time.Since(began) > time.Second {
			t.Logf("refusing %s took %v", limit.name, time.Since(began))
		}
	}
	wantWithin(t, "refusing", time.Second, took...)
	n.AwaitIdle()
	n.Want(reads[0].sql, reads[0].want)
}

// openSocket connects to a node and says nothing.
func openSocket(t *testing.T, n node) net.Conn {
	t.Helper()
	socket, err := net.Dial("tcp", n.Conn().RemoteAddr().String())
	if err == nil {
		t.Cleanup(func() { _ = socket.Close() })
		err = socket.SetDeadline(time.Now().Add(rig.Patience))
	}
	if err != nil {
		t.Fatal(err)
	}
	return socket
}

func TestConnectionsAreLimited(t *testing.T) {
	n := startCluster(t, 1, "--max-connections", "3")[0]
	n.Await("SELECT count(*) FROM system.sessions", "1")
	rig.Dial(t, n.URL())
	last := rig.Dial(t, n.URL())
	if _, err := rig.TryDial(t, n.URL()); rig.Code(err) != "53300" {
		t.Errorf("a fourth client got %v", err)
	}
	last.HangUp()
	n.Await("SELECT count(*) FROM system.sessions", "2")
	rig.Dial(t, n.URL())

	for range 510 {
		openSocket(t, n)
	}
	answer, err := pgproto3.NewFrontend(openSocket(t, n), io.Discard).Receive()
	if refusal, is := answer.(*pgproto3.ErrorResponse); !is || refusal.Code != "53300" {
		t.Errorf("beyond 500 that are logging in: got %v, %v", answer, err)
	}
	n.Want("SELECT 1", "1")
}

func TestALoginThatStallsIsClosed(t *testing.T) {
	n := startCluster(t, 1, "--login-timeout", "3s")[0]
	socket := openSocket(t, n)
	if _, err := socket.Write([]byte{0, 0}); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(socket); err != nil {
		t.Errorf("the socket stayed open: %v", err)
	}
	n.Want("SELECT 1", "1") // which logged in longer ago than that
}
