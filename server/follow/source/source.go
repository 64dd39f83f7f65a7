// Package source is Shoal's side of a PostgreSQL database that it follows: connections, the catalog, the
// publication, the slot, snapshots and the stream of changes. It knows nothing of where the rows go.
//
// It writes nothing there but slots and a publication of its own, and never publishes a table whose UPDATEs would then fail.
// A connection string is a secret, so no error quotes one. A Conn belongs to one goroutine.
package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// oldestVersion is the first whose publications say which rows and columns they have.
const oldestVersion = 15

// Settings make a value's text, and a definition's, mean the same at both ends.
var Settings = [][2]string{
	{"client_encoding", "UTF8"}, {"DateStyle", "ISO, MDY"}, {"IntervalStyle", "postgres"}, {"TimeZone", "UTC"}, {"extra_float_digits", "3"},
	{"bytea_output", "hex"}, {"search_path", "pg_catalog"}, {"standard_conforming_strings", "on"}, {"check_function_bodies", "off"},
	{"row_security", "off"}, {"statement_timeout", "0"}, {"lock_timeout", "0"}, {"idle_in_transaction_session_timeout", "0"},
}

// Database is a source that can be connected to.
type Database struct{ config *pgconn.Config }

var errSyntax = sqlerr.New(sqlerr.SyntaxError, "invalid connection string").
	WithDetail("It is not quoted, since it may hold a password.").WithHint("Check its syntax, its port, and any files that it names.")

// Parse reads a connection string. application is what the source calls the connections.
func Parse(connection, application string) (*Database, error) {
	config, err := pgconn.ParseConfig(connection)
	if err != nil || strings.TrimSpace(connection) == "" {
		return nil, errSyntax
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	config.RuntimeParams["application_name"] = application
	delete(config.RuntimeParams, "replication")
	return &Database{config}, nil
}

var sslMode = regexp.MustCompile(`\bsslmode\s*=\s*'?(disable|allow|prefer|require|verify-ca|verify-full)\b`)

// Redact returns the part of a connection string that says where it leads.
func Redact(connection string) (string, error) {
	d, err := Parse(connection, "")
	if err != nil {
		return "", err
	}
	c := d.config
	shown := fmt.Sprintf("host=%s port=%d dbname=%s user=%s", keywordValue(c.Host), c.Port, keywordValue(d.Name()), keywordValue(c.User))
	if mode := sslMode.FindStringSubmatch(connection); mode != nil {
		shown += " sslmode=" + mode[1]
	}
	return shown, nil
}

// Complete adds to a connection string what this process would take from its environment and its password file, for another to use.
func Complete(connection string) (string, error) {
	d, err := Parse(connection, "")
	if err != nil {
		return "", err
	}
	c := d.config
	pairs := [][2]string{{"dbname", d.Name()}, {"user", c.User}, {"password", c.Password}}
	if !slices.ContainsFunc(c.Fallbacks, func(f *pgconn.FallbackConfig) bool { return f.Host != c.Host || f.Port != c.Port }) {
		pairs = append(pairs, [2]string{"host", c.Host}, [2]string{"port", strconv.Itoa(int(c.Port))})
	}
	if mode := os.Getenv("PGSSLMODE"); !sslMode.MatchString(connection) {
		pairs = append(pairs, [2]string{"sslmode", mode})
	}
	isURL := strings.HasPrefix(connection, "postgres://") || strings.HasPrefix(connection, "postgresql://")
	for _, pair := range pairs {
		switch escaped := strings.ReplaceAll(url.QueryEscape(pair[1]), "+", "%20"); {
		case pair[1] == "":
		case !isURL:
			connection += " " + pair[0] + "=" + keywordValue(pair[1])
		case strings.Contains(connection, "?"):
			connection += "&" + pair[0] + "=" + escaped
		default:
			connection += "?" + pair[0] + "=" + escaped
		}
	}
	return connection, nil
}

func keywordValue(value string) string {
	if value != "" && !strings.ContainsAny(value, " \t\r\n\v\f'\\") {
		return value
	}
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
}

// Name returns the database's.
func (d *Database) Name() string { return cmp.Or(d.config.Database, d.config.User) }

// Address returns its first host, with the port.
func (d *Database) Address() string {
	return net.JoinHostPort(d.config.Host, strconv.Itoa(int(d.config.Port)))
}

// Conn is a connection to a source.
type Conn struct {
	database *Database
	pg       *pgconn.PgConn
}

// Connect opens an ordinary connection.
func (d *Database) Connect(ctx context.Context) (*Conn, error) { return d.connect(ctx, false) }

func (d *Database) connect(ctx context.Context, replication bool) (*Conn, error) {
	config := d.config.Copy()
	if replication {
		config.RuntimeParams["replication"] = "database"
	}
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, sqlerr.New(sqlerr.ConnectionFailure, "could not connect to the source: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	c, version := &Conn{d, pg}, 0
	_, _ = fmt.Sscanf(pg.ParameterStatus("server_version"), "%d", &version) // 0 is refused
	if version < oldestVersion {
		c.Close()
		return nil, sqlerr.Unsupported("following a PostgreSQL older than %d", oldestVersion)
	}
	set := "SET lc_monetary = 'C'; SET idle_session_timeout = 0; SET wal_sender_timeout = '60s'; SET jit = off; SET quote_all_identifiers = off;"
	if version >= 17 {
		set += "SET transaction_timeout = 0;"
	}
	for _, setting := range Settings {
		set += "SET " + setting[0] + " = " + text.QuoteLiteral(setting[1]) + ";"
	}
	if err := c.Exec(ctx, set); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends any transaction.
func (c *Conn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.pg.Close(ctx) // nothing is waiting to be committed
}

// Exec runs statements.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	return fromSource(c.pg.Exec(ctx, sql).Close())
}

// query decodes each row of a result into a T, by the names of its columns.
func query[T any](ctx context.Context, c *Conn, sql string, args ...string) ([]T, error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	result := c.pg.ExecParams(ctx, "SELECT row_to_json(result) FROM (\n"+sql+"\n) result", values, nil, nil, nil).Read()
	rows := make([]T, len(result.Rows))
	for i, row := range result.Rows {
		if err := json.Unmarshal(row[0], &rows[i]); err != nil {
			return nil, err
		}
	}
	return rows, fromSource(result.Err)
}

// queryRow is query for a result of one row.
func queryRow[T any](ctx context.Context, c *Conn, sql string, args ...string) (row T, _ error) {
	rows, err := query[T](ctx, c, sql, args...)
	if err == nil && len(rows) > 0 {
		row = rows[0]
	}
	return row, err
}

// Array returns the literal of a list.
func Array[T string | uint32](items []T) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(fmt.Sprint(item)) + `"`
	}
	return "{" + strings.Join(quoted, ",") + "}"
}

// fromSource says whose error it is.
func fromSource(err error) error {
	if refusal, is := errors.AsType[*pgconn.PgError](err); is {
		return sqlerr.New(sqlerr.Code(refusal.Code), "the source says: %s", refusal.Message).WithDetail("%s", refusal.Detail).WithHint("%s", refusal.Hint)
	} else if err != nil {
		return sqlerr.New(sqlerr.ConnectionFailure, "lost the connection to the source: %s", err)
	}
	return nil
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return context.Cause(ctx)
}
