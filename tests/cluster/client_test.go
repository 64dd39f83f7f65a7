package cluster_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// patience turns a hang into a failure. No test waits it out.
const patience = time.Minute

// client is a connection whose queries are always distributed.
type client struct {
	*pgconn.PgConn
	t *testing.T
}

func connect(t *testing.T, url string) *client {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url+"?sslmode=disable&local_execution_max_blocks=0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return &client{conn, t}
}

// try returns the last statement's rows, with "|" between values and "; " between rows.
func (c *client) try(sql string) (string, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	results, err := c.Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", err
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		values := make([]string, len(row))
		for i, value := range row {
			values[i] = string(value)
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return strings.Join(rows, "; "), nil
}

func (c *client) run(sql string) string {
	c.t.Helper()
	rows, err := c.try(sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

func (c *client) want(sql, want string) {
	c.t.Helper()
	if got := c.run(sql); got != want {
		c.t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// await repeats a query until it gives the wanted rows.
func (c *client) await(sql, want string) {
	c.t.Helper()
	deadline := time.Now().Add(patience)
	for got := c.run(sql); got != want; got = c.run(sql) {
		if time.Now().After(deadline) {
			c.t.Fatalf("%s\n still %s\n want %s", sql, got, want)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (c *client) awaitIdle() {
	c.t.Helper()
	c.await("SELECT name FROM system.nodes WHERE memory_reserved_bytes > 0 OR temp_bytes > 0", "")
}

// start runs a statement in the background, and returns the function that waits for it.
func (c *client) start(sql string) (wait func() (string, error)) {
	var rows string
	done := make(chan error, 1)
	go func() {
		var err error
		rows, err = c.try(sql)
		done <- err
	}()
	return func() (string, error) {
		err := <-done
		return rows, err
	}
}

// byNode is the query for a metric of the last statement, summed on each node.
func byNode(metric string) string {
	return "SELECT sum(value) FROM system.query_profile WHERE query_id = last_query_id() AND metric = '" + metric + "' GROUP BY node ORDER BY node"
}

// wantOnlyTotalsSent checks that the last statement sent nothing between nodes but a count or a receipt from each worker.
func (c *client) wantOnlyTotalsSent() {
	c.t.Helper()
	c.want(`SELECT detail, max(value) BETWEEN 1 AND 2 FROM system.query_profile
		WHERE query_id = last_query_id() AND metric = 'rows_sent' GROUP BY detail`, "Gather|t")
}

func code(err error) string {
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return refusal.Code
	}
	return ""
}
