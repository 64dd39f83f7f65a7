package rig

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Patience turns a hang into a failure. No test waits it out.
const Patience = time.Minute

// Client is a connection to one node, whose queries are always distributed.
type Client struct {
	*pgconn.PgConn
	t testing.TB
}

// Dial connects until the test ends.
func Dial(t testing.TB, url string, adjust ...func(*pgconn.Config)) *Client {
	t.Helper()
	c, err := TryDial(t, url, adjust...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// TryDial is Dial for a node that may refuse.
func TryDial(t testing.TB, url string, adjust ...func(*pgconn.Config)) (*Client, error) {
	config, err := pgconn.ParseConfig(url + "?sslmode=disable&local_execution_max_blocks=0")
	if err != nil {
		return nil, err
	}
	for _, change := range adjust {
		change(config)
	}
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &Client{conn, t}
	t.Cleanup(c.HangUp)
	return c, nil
}

// HangUp closes the socket without a word, even during a statement.
func (c *Client) HangUp() { _ = c.Conn().Close() }

// Try returns the last statement's rows, with "|" between values and "; " between rows.
// After a failure they are the rows that came before it.
func (c *Client) Try(sql string) (string, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), Patience)
	defer cancel()
	results, err := c.Exec(ctx, sql).ReadAll()
	if len(results) == 0 {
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
	return strings.Join(rows, "; "), err
}

// Run is Try for statements that have to succeed.
func (c *Client) Run(sql string) string {
	c.t.Helper()
	rows, err := c.Try(sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

// Want checks a query's rows.
func (c *Client) Want(sql, want string) {
	c.t.Helper()
	if got := c.Run(sql); got != want {
		c.t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// Await repeats a query until it gives the wanted rows.
func (c *Client) Await(sql, want string) {
	c.t.Helper()
	deadline := time.Now().Add(Patience)
	for got := c.Run(sql); got != want; got = c.Run(sql) {
		if time.Now().After(deadline) {
			c.t.Fatalf("%s\n still %s\n want %s", sql, got, want)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// AwaitAlive returns once the client's node sees exactly so many nodes alive.
func (c *Client) AwaitAlive(nodes int) {
	c.t.Helper()
	c.Await("SELECT count(*) FROM system.nodes WHERE state = 'alive'", strconv.Itoa(nodes))
}

// holders lists the nodes on which some statement has memory or spill files.
const holders = "SELECT name, memory_reserved_bytes, temp_bytes FROM system.nodes WHERE memory_reserved_bytes <> 0 OR temp_bytes <> 0"

// AwaitIdle returns once no node holds anything for a statement.
func (c *Client) AwaitIdle() {
	c.t.Helper()
	c.Await(holders, "")
}

// Start runs a statement in the background, and returns the function that waits for it.
func (c *Client) Start(sql string) (wait func() (string, error)) {
	var rows string
	done := make(chan error, 1)
	go func() {
		var err error
		rows, err = c.Try(sql)
		done <- err
	}()
	return func() (string, error) {
		err := <-done
		return rows, err
	}
}

// Code returns the SQLSTATE of an error that the server sent, and otherwise "".
func Code(err error) string {
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return refusal.Code
	}
	return ""
}

// ByNode returns the query for a metric of the last statement, summed on each node.
func ByNode(metric string) string {
	return "SELECT sum(value) FROM system.query_profile WHERE query_id = last_query_id() AND metric = '" + metric + "' GROUP BY node ORDER BY node"
}
