package faults_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/tests/rig"
)

const (
	// stopLimit is how soon all nodes must have stopped and freed a statement's work.
	stopLimit = 200 * time.Millisecond
	// headStart is how long a statement runs before it is stopped.
	headStart = 40 * time.Millisecond

	cube = "(SELECT a.n + 6000::bigint * b.n + 36000000::bigint * c.n AS n FROM numbers a, numbers b, numbers c) cube"
)

// unending has a statement that runs for minutes at least, for each operator and each kind of slow function.
var unending = map[string]string{
	"nested loop":      "SELECT count(*) FROM numbers a, numbers b, numbers c WHERE a.n + b.n * c.n < 0",
	"hash join":        "SELECT count(*) FROM " + cube + " JOIN numbers d ON cube.n % 2 = d.n % 2 AND cube.n + d.n < 0",
	"join's build":     "SELECT count(*) FROM " + cube + " FULL JOIN " + cube + "2 USING (n)",
	"aggregate":        "SELECT max(k) FROM (SELECT count(*) k FROM " + cube + " GROUP BY n) s",
	"set operation":    "SELECT n FROM " + cube + " EXCEPT ALL SELECT n FROM " + cube,
	"sort":             "SELECT n FROM " + cube + " ORDER BY -n",
	"top":              "SELECT n FROM " + cube + " ORDER BY -n LIMIT 3",
	"window":           "SELECT max(length(s)) FROM (SELECT string_agg(a.n::text, '') OVER (ORDER BY a.n ROWS 50000 PRECEDING) s FROM numbers a, generate_series(1, 20)) w",
	"multicast":        "WITH m AS MATERIALIZED (SELECT n FROM " + cube + ") SELECT min(n) FROM m UNION ALL SELECT max(n) FROM m",
	"recursion":        "WITH RECURSIVE r(n) AS (SELECT n FROM numbers UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
	"set function":     "SELECT max(g) FROM numbers, generate_series(n, 1e15::bigint) g",
	"write":            "INSERT INTO numbers SELECT n % 1000 FROM " + cube,
	"sleep":            "SELECT pg_sleep(600)",
	"function of rows": "SELECT max(length(translate(repeat('a', 20000) || a.n, repeat('b', 500), ''))) FROM numbers a, numbers b",
	"numeric":          "SELECT max(factorial(20000 + a.n) % 7) FROM numbers a, numbers b",
	"pattern":          "SELECT count(*) FROM numbers a, numbers b WHERE repeat('a', 8000) || a.n LIKE '%' || repeat('a_', 1000) || 'b%' || b.n || '%'",
	"back-reference":   `SELECT count(*) FROM numbers a, numbers b WHERE repeat('a', 12) || a.n || b.n ~ '^(a*)*\1b'`,
	"one pattern":      "SELECT repeat('a', 2000000 + n) || 'b' LIKE '%' || repeat('a_', 20000) || 'b%' FROM numbers WHERE n < 3",
	"automaton":        "SELECT repeat('a', 2000000 + n) ~ (repeat('[ab]{1,200}', 200) || '[cd]') FROM numbers WHERE n < 3",
	"jsonpath":         "SELECT jsonb_path_exists((repeat('[', 3000) || repeat(']', 3000))::jsonb, '$.**.**.**.a')",
	"containment":      "SELECT array_fill(1, ARRAY[200000]) && array_fill(2, ARRAY[200000])",
	"planning":         "SELECT count(*) FROM numbers" + strings.Repeat(", (SELECT n FROM numbers)", 3000),
}

// stoppers each run a statement and end it in one way. They return when it was told to stop, and its error.
var stoppers = map[string]func(t *testing.T, c *rig.Client, another node, sql string) (time.Time, error){
	"a cancel request through another node": func(t *testing.T, c *rig.Client, another node, sql string) (time.Time, error) {
		wait := startAndLetRun(c, another, sql)
		socket := openSocket(t, another)
		told, frontend := time.Now(), pgproto3.NewFrontend(socket, socket)
		frontend.Send(&pgproto3.CancelRequest{ProcessID: c.PID(), SecretKey: c.SecretKey()})
		if frontend.Flush() != nil {
			t.Fatal("could not send the request")
		}
		_, err := wait()
		return told, err
	},
	"statement_timeout": func(_ *testing.T, c *rig.Client, _ node, sql string) (time.Time, error) {
		c.Run(fmt.Sprint("SET statement_timeout = ", headStart.Milliseconds()))
		told := time.Now().Add(headStart)
		_, err := c.Try(sql)
		return told, err
	},
	"pg_terminate_backend": func(_ *testing.T, c *rig.Client, another node, sql string) (time.Time, error) {
		wait := startAndLetRun(c, another, sql)
		told := time.Now()
		another.Want(fmt.Sprintf("SELECT pg_terminate_backend(%d)", c.PID()), "t")
		_, err := wait()
		return told, err
	},
	"a dropped connection": func(_ *testing.T, c *rig.Client, another node, sql string) (time.Time, error) {
		wait := startAndLetRun(c, another, sql)
		told := time.Now()
		c.HangUp()
		_, err := wait()
		return told, err
	},
}

func startAndLetRun(c *rig.Client, observer node, sql string) (wait func() (string, error)) {
	wait = c.Start(sql)
	observer.Await(fmt.Sprintf("SELECT count(*) FROM system.sessions WHERE pid = %d AND state = 'active' AND query <> ''", c.PID()), "1")
	time.Sleep(headStart)
	return wait
}

func awaitStillness(t *testing.T, nodes []node, after string) {
	t.Helper()
	eventually(t, "every node has stopped after "+after, func() bool { return !slices.ContainsFunc(nodes, node.busy) })
}

func TestEveryStatementCanBeStopped(t *testing.T) {
	nodes := startNodes(t)
	took := map[string][]time.Duration{}
	ways := slices.Sorted(maps.Keys(stoppers))
	for turn, name := range slices.Sorted(maps.Keys(unending)) {
		for i, way := range ways {
			if !*timed && i != turn%len(ways) {
				continue
			}
			c := rig.Dial(t, nodes[0].URL())
			told, err := stoppers[way](t, c, nodes[1], unending[name])
			if rig.Code(err) != "57014" && !c.IsClosed() {
				t.Errorf("%s, stopped by %s, ended with %v", name, way, err)
			}
			awaitStillness(t, nodes, name+" and "+way)
			delay := time.Since(told)
			took[way] = append(took[way], delay)
			if delay > stopLimit {
				t.Logf("%s took %v after %s", name, delay, way)
			}
			c.HangUp()
		}
	}
	for way, delays := range took {
		wantWithin(t, "stopping after "+way, stopLimit, delays...)
	}
	nodes[0].Want(reads[0].sql, reads[0].want)
}

func TestNoStatementOutlastsSIGTERM(t *testing.T) {
	n := startCluster(t, 1, "--drain-timeout", "1ms")[0]
	for _, name := range []string{"one pattern", "automaton", "jsonpath", "containment"} {
		startAndLetRun(rig.Dial(t, n.URL()), n, unending[name])
	}
	told := time.Now()
	n.Drain()
	if err := n.Wait(); err != nil {
		t.Error(err)
	}
	wantWithin(t, "exiting", time.Second, time.Since(told))
}

var phaseRows = flag.Int("phases", 0, "the rows of a table on which statements are stopped at every tenth of their course")

// An unending input never lets an operator reach its later phases: sorting, merging, finishing its groups.
func TestEveryPhaseCanBeStopped(t *testing.T) {
	if *phaseRows == 0 {
		t.Skip("needs -phases")
	}
	nodes := startNodes(t, "--memory-limit", "2GB")
	c := nodes[0].Client
	c.Run(fmt.Sprintf("CREATE TABLE big AS SELECT n, n * 7919::bigint %% 1000003 AS k, md5(n::text) AS s FROM generate_series(1, %d) n", *phaseRows))
	for _, sql := range []string{
		"SELECT s FROM big ORDER BY s OFFSET 1e12",
		"SELECT count(*) FROM big a FULL JOIN big b USING (s)",
		"SELECT count(DISTINCT s), count(DISTINCT k) FROM big",
		"SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY s), mode() WITHIN GROUP (ORDER BY k) FROM big",
		"SELECT length(string_agg(s, '' ORDER BY k)) FROM big",
		"SELECT max(m) FROM (SELECT min(s) OVER (ORDER BY k ROWS 1000 PRECEDING) m FROM big) w",
		"BEGIN; CREATE TABLE sorted DISTRIBUTED BY (k) WITH (sort_by = 's') AS SELECT * FROM big",
		"BEGIN; UPDATE big SET k = k + 1",
	} {
		for _, mode := range []string{"auto", "force"} {
			c.Run("SET spill_mode = " + mode)
			began := time.Now()
			c.Run(sql + "; ROLLBACK")
			whole := time.Since(began)
			var took []time.Duration
			for tenth := range time.Duration(9) {
				timeout := max(whole*(tenth+1)/10, time.Millisecond)
				c.Run(fmt.Sprint("SET statement_timeout = ", timeout.Milliseconds()))
				began = time.Now()
				_, err := c.Try(sql)
				if err != nil && rig.Code(err) != "57014" {
					t.Fatalf("%s: %v", sql, err)
				}
				if err != nil { // a write that has succeeded holds memory until its transaction ends
					awaitStillness(t, nodes, sql)
				}
				took = append(took, max(time.Since(began)-timeout, 0))
				c.Run("ROLLBACK; RESET statement_timeout")
			}
			wantWithin(t, fmt.Sprintf("%.60s (%s, %v)", strings.TrimPrefix(sql, "BEGIN; "), mode, whole.Round(time.Millisecond)), stopLimit, took...)
		}
	}
}
