package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
)

// client is a connection to Shoal, or to anything else that speaks its protocol.
type client struct{ conn *pgconn.PgConn }

func connect(ctx context.Context, url string, settings []string) (*client, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	// A query that times out is canceled, and the connection goes on to the next.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: 10 * time.Second}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &client{conn}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := c.drain(ctx, "SELECT set_config("+literal(name)+", "+literal(value)+", false)"); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

func (c *client) Close() { c.conn.Close(context.Background()) }

// drain runs statements and fetches their rows.
func (c *client) drain(ctx context.Context, text string) error { return c.conn.Exec(ctx, text).Close() }

func (c *client) rows(ctx context.Context, text string) ([]row, error) {
	const numericOID = 1700
	results, err := c.conn.Exec(ctx, text).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(results) != 1 {
		return nil, errors.New("the server did not send one result")
	}
	var all []row
	for _, values := range results[0].Rows {
		r := make(row, len(values))
		for i, value := range values {
			r[i] = (cell{text: string(value), null: value == nil})
			if value != nil && results[0].FieldDescriptions[i].DataTypeOID == numericOID {
				r[i] = numberCell(r[i].text)
			}
		}
		all = append(all, r)
	}
	return all, nil
}

func (c *client) copyFrom(ctx context.Context, table, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = c.conn.CopyFrom(ctx, file, "COPY "+table+" FROM STDIN (FORMAT csv)")
	return err
}
