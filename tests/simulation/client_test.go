package simulation_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

// patiently gives up after so long that whatever has not ended has hung.
func patiently() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 2*time.Minute)
}

// fate is what a client was told of a transaction.
type fate int

const (
	unknown fate = iota // as yet, or for good
	acknowledged
	refused
)

// client is a connection to whichever node runs in one place. It connects again when it must.
type client struct {
	*world
	place int
	// settings are a URL's query.
	settings string
	conn     *pgconn.PgConn
	node     *host
	// expected has the errors that the workload at hand may bring on itself.
	expected []sqlerr.Code
}

// answer is how some statements went. rows are those of the last that returns any.
type answer struct {
	fate fate
	rows [][]string
	// code is the SQLSTATE of a refusal.
	code sqlerr.Code
}

// number returns the first value, or 0 if there is none.
func (a answer) number() int64 {
	if len(a.rows) == 0 {
		return 0
	}
	return numberOf(a.rows[0][0])
}

func numberOf(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // a null is 0
	return n
}

func (c *client) connect(ctx context.Context) error {
	if c.conn != nil && !c.conn.IsClosed() {
		return nil
	}
	c.node = c.host(c.place)
	config, err := pgconn.ParseConfig(c.node.URL() + "?sslmode=disable&" + c.settings)
	if err != nil {
		return err
	}
	config.DialFunc = func(ctx context.Context, _, address string) (net.Conn, error) { return c.outside.Dial(ctx, address) }
	c.conn, err = pgconn.ConnectConfig(ctx, config)
	if err == nil && locked(c.world, func() bool { return c.node.killed }) {
		c.hangUp() // errors are judged by the node's faults, and this may be its successor
		return net.ErrClosed
	}
	return err
}

func (c *client) hangUp() {
	if c.conn != nil {
		_ = c.conn.Close(context.Background()) // it may be broken
	}
}

// run sends statements, and fails the test for a hang, or for an error that the node has had no cause for. A block that fails is rolled back.
func (c *client) run(format string, arguments ...any) (a answer) {
	ctx, cancel := patiently()
	defer cancel()
	sql := fmt.Sprintf(format, arguments...)
	var results []*pgconn.Result
	err := c.connect(ctx)
	if err == nil {
		results, err = c.conn.Exec(ctx, sql).ReadAll()
	}
	if err != nil {
		a = c.judge(sql, err)
		if c.conn != nil && c.conn.TxStatus() == 'E' {
			_, _ = c.conn.Exec(ctx, "ROLLBACK").ReadAll() // a lost connection does the same
		}
		return a
	}
	for _, result := range results {
		if result.FieldDescriptions != nil {
			a.rows = textOf(result.Rows)
		}
	}
	a.fate = acknowledged
	return a
}

// must is run in a world without faults.
func (c *client) must(format string, arguments ...any) answer {
	a := c.run(format, arguments...)
	if a.fate != acknowledged {
		c.t.Errorf("n%d: %s: %s", c.place, fmt.Sprintf(format, arguments...), a.code)
	}
	return a
}

func textOf(rows [][][]byte) (texts [][]string) {
	for _, row := range rows {
		var values []string
		for _, value := range row {
			values = append(values, string(value))
		}
		texts = append(texts, values)
	}
	return texts
}

func (c *client) judge(sql string, err error) answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := answer{fate: unknown}
	var told *pgconn.PgError
	explained := c.node.killed && !errors.Is(err, context.DeadlineExceeded)
	if errors.As(err, &told) {
		a.code, explained = sqlerr.Code(told.Code), c.hasCause(told)
		if a.code != sqlerr.TransactionResolutionUnknown {
			a.fate = refused
		}
		err = fmt.Errorf("%w %s", err, told.Detail)
	}
	if !explained {
		c.t.Errorf("n%d: %s: %v", c.place, sql, err)
	}
	return a
}

// hasCause reports whether the world's faults, or other clients, can explain an error.
func (c *client) hasCause(err *pgconn.PgError) bool {
	switch sqlerr.Code(err.Code) {
	case sqlerr.SerializationFailure, sqlerr.DeadlockDetected, sqlerr.SystemError:
		return true
	case sqlerr.TransactionResolutionUnknown:
		return c.node.doubtful
	case sqlerr.DataCorrupted, sqlerr.SnapshotTooOld:
		return c.expired
	default:
		return slices.Contains(c.expected, sqlerr.Code(err.Code)) || strings.Contains(err.Message+err.Detail, objecttest.ErrInjected.Error()) || c.node.doubtful && sqlerr.Code(err.Code) == sqlerr.IOError
	}
}
