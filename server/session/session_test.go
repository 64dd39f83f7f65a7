package session_test

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/session"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/txn/txntest"
)

// transcript is a client that notes what it is sent.
type transcript struct {
	engine.NoClient
	lines []string
}

func (c *transcript) note(line string)          { c.lines = append(c.lines, line) }
func (c *transcript) Describe([]session.Column) {}
func (c *transcript) Complete(tag string)       { c.note(tag) }
func (c *transcript) Suspend()                  { c.note("suspended") }
func (c *transcript) Notice(severity string, n *sqlerr.Error) {
	c.note(severity + " " + string(n.Code))
}

func (c *transcript) RowWriter(env *function.Env, _ []session.Column) func(*vector.Batch) error {
	return func(batch *vector.Batch) error {
		for row := range batch.Len {
			c.note(codec.DescribeRow(env, batch.Columns, row))
		}
		return nil
	}
}

type connection struct {
	*session.Session
	t      *testing.T
	client *transcript
}

func connect(t *testing.T) connection {
	node := txntest.Must(server.Start(server.Config{Store: t.TempDir(), TempDir: t.TempDir()}))
	t.Cleanup(func() { txntest.Check(node.Close()) })
	c := connection{t: t, client: &transcript{}}
	c.Session = txntest.Must(session.Connect(t.Context(), node.Engine(), engine.Login{Role: access.System.ID, User: "shoal", Database: "shoal"}, c.client))
	t.Cleanup(c.Close)
	c.want(c.Query("CREATE TABLE t AS SELECT generate_series(1, 3) AS n"), "SELECT 3 | I")
	return c
}

// want compares what has been sent since the last call, any error, and the status.
func (c connection) want(err error, want string) {
	c.t.Helper()
	if err != nil {
		failure, _ := c.Fail(err)
		c.client.note(string(failure.Code))
	}
	if got := strings.Join(c.client.lines, "; ") + " | " + string(c.Status()); got != want {
		c.t.Errorf("got %s\nwant %s", got, want)
	}
	c.client.lines = nil
}

func (c connection) open(portal, sql string) {
	txntest.Check(c.Prepare("", sql, nil))
	txntest.Check(c.Bind(portal, "", nil, nil, nil))
}

func TestAFailedBlockTakesOnlyItsEnd(t *testing.T) {
	c := connect(t)
	c.want(c.Query("BEGIN; DELETE FROM t WHERE n = 1; SAVEPOINT s; SET application_name = 'inner'; DELETE FROM t; SELECT 1 / 0"), "BEGIN; DELETE 1; SAVEPOINT; SET; DELETE 2; 22012 | E")
	c.want(c.Query("SHOW application_name"), "25P02 | E")
	c.want(c.Query("ROLLBACK TO s; SELECT count(*), current_setting('application_name') FROM t"), "ROLLBACK; 2, ; SELECT 1 | T")
	c.want(c.Query("VACUUM"), "25001 | E")
	c.want(c.Query("COMMIT; SELECT count(*) FROM t"), "ROLLBACK; 3; SELECT 1 | I")
}

func TestAQueryOfSeveralStatementsIsOneTransaction(t *testing.T) {
	c := connect(t)
	c.want(c.Query("DELETE FROM t; SELECT 1 / 0"), "DELETE 3; 22012 | I")
	c.want(c.Query("DELETE FROM t WHERE n = 1; COMMIT; DELETE FROM t; SELECT 1 / 0"), "DELETE 1; WARNING 25P01; COMMIT; DELETE 2; 22012 | I")
	c.want(c.Query("SELECT count(*) FROM t"), "2; SELECT 1 | I")
}

func TestAPortalGivesItsRowsAFewAtATime(t *testing.T) {
	c := connect(t)
	c.open("read", "SELECT n FROM t ORDER BY n")
	c.open("write", "UPDATE t SET n = 0 RETURNING n")
	c.want(c.Execute("read", 2, false), "1; 2; suspended | I")
	c.want(c.Execute("write", 1, false), "0; suspended | I")
	c.want(c.Execute("read", 2, false), "3; SELECT 1 | I")
	c.want(c.Sync(), " | I")
	c.want(c.Execute("write", 1, true), "34000 | I")
	c.want(c.Query("SELECT sum(n) FROM t"), "0; SELECT 1 | I")
}

func TestOnlyAHeldCursorOutlivesItsTransaction(t *testing.T) {
	c := connect(t)
	c.want(c.Query("BEGIN; DECLARE held CURSOR WITH HOLD FOR SELECT n FROM t ORDER BY n; DECLARE plain CURSOR FOR TABLE t; MOVE held; COMMIT"),
		"BEGIN; DECLARE CURSOR; DECLARE CURSOR; MOVE 1; COMMIT | I")
	c.want(c.Query("DROP TABLE t"), "DROP TABLE | I")
	c.want(c.Query("FETCH plain"), "34000 | I")
	c.want(c.Query("FETCH ALL held"), "2; 3; FETCH 2 | I")
}

func TestAPreparedStatementKeepsItsPromise(t *testing.T) {
	c := connect(t)
	txntest.Check(c.Prepare("p", "SELECT * FROM t WHERE n = $1", nil))
	txntest.Check(c.Bind("", "p", [][]byte{[]byte("2")}, nil, nil))
	c.want(c.Execute("", 0, true), "2; SELECT 1 | I")
	c.want(c.Query("ALTER TABLE t ADD m int"), "ALTER TABLE | I")
	c.want(c.Bind("", "p", [][]byte{[]byte("2")}, nil, nil), "0A000 | I")
	c.want(c.Query("DISCARD ALL"), "DISCARD ALL | I")
	c.want(c.Query("EXECUTE p (2)"), "26000 | I")
}
