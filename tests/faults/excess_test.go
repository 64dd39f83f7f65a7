package faults_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

var allExcesses = flag.Bool("excesses", false, "also try the careless statements and sessions that take seconds each")

const (
	smallNode = 256 << 20
	// mostResident and cancelLimit are the two promises of docs/memory.md.
	mostResident = smallNode / 4 * 5
	cancelLimit  = time.Second
)

// watched is a small node that is held to those promises.
type watched struct {
	node
	t *testing.T
	// overruns are how long statements went on after their timeouts.
	overruns []time.Duration
	peak     int64
}

func startWatched(t *testing.T) *watched {
	w := &watched{node: startCluster(t, 1, "--memory-limit", fmt.Sprint(smallNode>>20, "MB"))[0], t: t}
	w.Run("CREATE ROLE careless LOGIN PASSWORD 'careless'; CREATE TABLE loaded (n int, s text)")
	w.PeakResident()
	t.Cleanup(func() {
		t.Logf("at most %d MB were resident", w.peak>>20)
		wantWithin(t, "stopping", cancelLimit, w.overruns...)
	})
	return w
}

// careless logs in as a role that has been granted nothing.
func (w *watched) careless() *rig.Client {
	return rig.Dial(w.t, strings.Replace(w.URL(), "shoal@", "careless:careless@", 1))
}

// try runs a statement under a timeout, drops its rows, and returns its SQLSTATE.
func (w *watched) try(c *rig.Client, sql string, timeout time.Duration) string {
	w.t.Helper()
	c.Run(fmt.Sprint("SET statement_timeout = ", timeout.Milliseconds()))
	ctx, cancel := context.WithTimeout(w.t.Context(), timeout+rig.Patience)
	defer cancel()
	began := time.Now()
	err := c.Exec(ctx, sql).Close()
	if err != nil && (rig.Code(err) == "" || rig.Code(err) == "XX000") {
		w.t.Fatalf("%.300s: %.300v", sql, err)
	}
	if overrun := time.Since(began) - timeout; overrun > 0 {
		w.overruns = append(w.overruns, overrun)
		if overrun > cancelLimit {
			w.t.Logf("%.300s went on for %v", sql, overrun)
		}
	}
	return rig.Code(err)
}

// settle waits until nothing is left running, and checks the memory that was resident since it last did.
func (w *watched) settle(what string) {
	w.t.Helper()
	began := time.Now()
	awaitStillness(w.t, []node{w.node}, fmt.Sprintf("%.300s", what))
	if took := time.Since(began); took > cancelLimit {
		w.t.Logf("%.300s left work for %v", what, took)
	}
	w.checkResident(what)
}

func (w *watched) checkResident(what string) {
	w.t.Helper()
	peak := w.PeakResident()
	w.peak = max(w.peak, peak)
	if peak > mostResident {
		w.t.Errorf("%.300s: %d MB were resident", what, peak>>20)
	}
}

// serveOthers checks that another user's load and query succeed.
func (w *watched) serveOthers() {
	w.t.Helper()
	w.Want("BEGIN; INSERT INTO loaded SELECT n, md5(n::text) FROM numbers; SELECT count(DISTINCT s) FROM loaded", "6000")
	w.Run("ROLLBACK")
}

// chainOfCTEs has so many queries, each of which reads the one before.
func chainOfCTEs(n int) string {
	sql := []string{"WITH c0 AS (SELECT 1 AS x)"}
	for i := 1; i < n; i++ {
		sql = append(sql, fmt.Sprintf("c%d AS (SELECT x + 1 AS x FROM c%d)", i, i-1))
	}
	return strings.Join(sql, ", ") + fmt.Sprint(" SELECT x FROM c", n-1)
}

// doubling has so many queries, each of which is written out twice in the next.
func doubling(n int) string {
	sql := []string{"WITH c0 AS (SELECT 1 AS x)"}
	for i := 1; i < n; i++ {
		sql = append(sql, fmt.Sprintf("c%d AS NOT MATERIALIZED (SELECT x FROM c%d UNION ALL SELECT x FROM c%[2]d)", i, i-1))
	}
	return strings.Join(sql, ", ") + fmt.Sprint(" SELECT count(*) FROM c", n-1)
}

func nested(depth int, opener, core, closer string) string {
	return strings.Repeat(opener, depth) + core + strings.Repeat(closer, depth)
}

func block(body string) string { return "DO $$ DECLARE s text; a text[]; BEGIN " + body + "; END $$" }

// excess is a statement and how it ends, given time: "" for success. A slow one takes seconds to get there.
type excess struct {
	sql, code string
	slow      bool
}

var excesses = map[string]excess{
	"descendants":     {sql: "SELECT jsonb_path_query_array((repeat('[', 3000) || repeat(']', 3000))::jsonb, '$.**.**.**')", code: "53200"},
	"wide constants":  {sql: "SELECT " + listOf(100, "repeat('x', 20000000 + %d)") + " LIMIT 0", code: "53200"},
	"wide projection": {sql: "SELECT " + listOf(1600, "repeat('x', 400 + n %% 2) || %d") + " FROM generate_series(1, 4000) n", code: "53200"},
	"wide row":        {sql: "SELECT " + listOf(1000, "x AS x%d") + " FROM repeat('x', 900000) x", code: "53200"},
	"quoted records":  {sql: "SELECT " + nested(40, "ROW(", `'"'`, ")"), code: "53200", slow: true},
	"exponents":       {sql: "SELECT ('[' || repeat('1e131000,', 100000) || '1]')::jsonb", code: "53200", slow: true},
	"back-reference":  {sql: `SELECT repeat('a', 40000000) ~ '^(a|b)*\1$'`, code: " or 53200", slow: true},
	"translate":       {sql: "SELECT length(translate(repeat('é', 1000000), repeat('ü', 1000000), ''))"},
	"trim":            {sql: "SELECT length(btrim(repeat('é', 1000000), repeat('ü', 1000000) || 'é'))"},
	"regclass":        {sql: "SELECT (repeat('a.', 1000000) || 'a')::regclass", code: "42601"},
	"20,000 CTEs":     {sql: chainOfCTEs(20000), code: "54001 or 53200", slow: true},
	"4,000 CTEs":      {sql: chainOfCTEs(4000), slow: true},
	"doubled CTEs":    {sql: doubling(40), code: "53200", slow: true},
	"doubled columns": {sql: "SELECT FROM " + nested(40, "(SELECT x + x AS x FROM ", "generate_series(0, 0) x", ") s") + " WHERE x = 0"},
	"stars":           {sql: "WITH w AS (SELECT " + listOf(1600, "%d AS c%[1]d") + ") SELECT FROM " + listOf(3000, "w w%d"), code: "53200", slow: true},
	"long rows":       {sql: "SELECT max(length(s)) FROM (SELECT repeat('x', 5000000) s, n FROM generate_series(1, 80) n ORDER BY -n OFFSET 0) s", slow: true},
	"1,600 columns": {slow: true, sql: "CREATE TEMP TABLE wide AS SELECT " + listOf(1600, "n::bigint * 7919 %% (1000003 + %d) AS c%[1]d") +
		" FROM generate_series(1, 20000) n; SELECT * FROM wide ORDER BY c1, c2 OFFSET 19999"},
	"variables": {sql: block("LOOP a := a || repeat('x', 100000); END LOOP"), code: "53200"},
	"notices":   {sql: block("FOR i IN 1..4000 LOOP RAISE NOTICE '%', repeat('x', 100000); END LOOP"), slow: true},
}

func TestCarelessStatementsSpareTheNode(t *testing.T) {
	w := startWatched(t)
	for _, name := range slices.Sorted(maps.Keys(excesses)) {
		e, c := excesses[name], w.careless()
		began := time.Now()
		if e.slow {
			w.try(c, e.sql, headStart)
		}
		if !e.slow || *allExcesses {
			ended := make(chan string)
			go func() {
				defer close(ended)
				ended <- w.try(c, e.sql, 5*time.Minute)
			}()
			w.serveOthers()
			if code := <-ended; !slices.Contains(strings.Split(e.code, " or "), code) {
				t.Errorf("%s ended with %q, want %q", name, code, e.code)
			}
		}
		c.HangUp()
		w.settle(name)
		t.Logf("%s: %v, and %d MB so far", name, time.Since(began).Round(time.Millisecond), w.peak>>20)
	}
}

// hoard is a way for a session to keep more and more, and the statement that gives it all up.
type hoard struct {
	keep    func(c *rig.Client, i int) error
	release string
	slow    bool
}

// repeating sends a text with a number in it.
func repeating(format string) func(*rig.Client, int) error {
	return func(c *rig.Client, i int) error {
		_, err := c.Try(fmt.Sprintf(format, i))
		return err
	}
}

var (
	megabyte = strings.Repeat("x", 1<<20)
	hoards   = map[string]hoard{
		"settings":   {keep: repeating("SELECT length(set_config('my.s%d', repeat('x', 10000000), false))"), release: "RESET ALL"},
		"savepoints": {keep: repeating("BEGIN; SELECT length(set_config('my.s', repeat('x', 5000000) || %d, true)); SAVEPOINT s"), release: "ROLLBACK"},
		"statements": {keep: repeating("PREPARE p%d AS SELECT '" + megabyte + "'"), release: "DEALLOCATE ALL"},
		"trees":      {keep: repeating("PREPARE p%d AS SELECT 5 IN (" + strings.Repeat("1,", 20000) + "1)"), release: "DEALLOCATE ALL", slow: true},
		"cursors":    {keep: repeating("BEGIN; DECLARE c%d CURSOR FOR SELECT '" + megabyte + "'"), release: "ROLLBACK"},
		"views":      {keep: repeating("CREATE TEMP VIEW v%d AS SELECT '" + megabyte + "'"), release: "DISCARD TEMP", slow: true},
		"locks":      {keep: repeating("SELECT count(pg_advisory_lock(%d, n)) FROM generate_series(1, 10000) n"), release: "SELECT pg_advisory_unlock_all()", slow: true},
		"a message": {keep: func(c *rig.Client, _ int) error {
			_, err := c.Try("SELECT 1 --" + strings.Repeat(megabyte, 100))
			return err
		}},
	}
)

func TestSessionsCannotHoard(t *testing.T) {
	const sessions, most = 3, 1000
	w := startWatched(t)
	for _, name := range slices.Sorted(maps.Keys(hoards)) {
		h := hoards[name]
		if h.slow && !*allExcesses {
			continue
		}
		var kept []int
		var clients []*rig.Client
		for session := range sessions {
			c, count := w.careless(), 0
			err := h.keep(c, session*most)
			for ; err == nil && count < most; err = h.keep(c, session*most+count) {
				count++
			}
			if rig.Code(err) != "53200" {
				t.Fatalf("%s: after %d: %.300v", name, count, err)
			}
			kept, clients = append(kept, count), append(clients, c)
		}
		w.serveOthers()
		w.Want("PREPARE mine AS SELECT 1; EXECUTE mine", "1")
		w.Run("DEALLOCATE mine")
		w.checkResident(name)
		t.Logf("%s: the sessions kept %v, in %d MB so far", name, kept, w.peak>>20)
		for _, c := range clients {
			c.Run(h.release)
		}
		if err := h.keep(clients[sessions-1], 0); err != nil && h.release != "" {
			t.Errorf("%s: once all was given up: %.300v", name, err)
		}
		clients[sessions-1].HangUp()
		w.Await("SELECT count(*) FROM system.sessions WHERE pid = "+fmt.Sprint(clients[sessions-1].PID()), "0")
	}
}

func TestLargeValuesTakeTurns(t *testing.T) {
	w := startWatched(t)
	var waits []func() (string, error)
	for range 12 {
		waits = append(waits, w.careless().Start("SELECT cardinality(array_remove(array_fill(1, ARRAY[400000]), 2)), length(repeat('x', 30000000))"))
	}
	w.serveOthers()
	succeeded := 0
	for _, wait := range waits {
		switch rows, err := wait(); {
		case err == nil && rows == "400000|30000000":
			succeeded++
		case rig.Code(err) != "53200":
			t.Errorf("got %q, %v", rows, err)
		}
	}
	w.settle("many at once")
	t.Logf("%d of %d succeeded", succeeded, len(waits))
	w.Want("SELECT length(repeat('x', 60000000))", "60000000")
}
