package faults_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

// read is a query on the table of numbers, and its answer.
type read struct{ sql, want string }

// reads use every kind of exchange between them.
var reads = []read{
	{"SELECT count(*), sum(n) FROM numbers", "6000|18003000"},
	{"SELECT n % 3, count(DISTINCT n / 2), sum(n) FROM numbers GROUP BY 1 ORDER BY 1", "0|2000|6003000; 1|2000|5999000; 2|2000|6001000"},
	{"SELECT count(*), sum(a.n) FROM numbers a JOIN numbers b ON a.n = b.n + 1", "5999|18002999"},
	{"SET LOCAL broadcast_join_threshold = 0; SELECT count(*), count(b.n) FROM numbers a LEFT JOIN numbers b ON a.n = 2 * b.n", "6000|3000"},
	{"SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY n % 100 ORDER BY n) r FROM numbers) s", "183000"},
	{"WITH m AS MATERIALIZED (SELECT n / 2 AS h FROM numbers) SELECT count(*) FROM m a JOIN m b USING (h)", "11998"},
	{"SET LOCAL spill_mode = force; SELECT n FROM numbers ORDER BY -n OFFSET 5997", "3; 2; 1"},
}

// longRead is longer than what a coordinator holds back.
var longRead = func() read {
	rows := make([]string, 6000)
	for i := range rows {
		rows[i] = fmt.Sprintf("%0250d", i+1)
	}
	return read{"SELECT lpad(n::text, 250, '0') FROM numbers ORDER BY n", strings.Join(rows, "; ")}
}()

// workload runs checked reads and writes on some nodes until it is stopped. Whatever befalls the other nodes, none may fail.
type workload struct {
	t *testing.T
	// mayCutShort lets a lost node fail a query that has sent rows.
	mayCutShort bool

	statements, cutShort atomic.Int64
	// batches counts the copies of the numbers in the ledger, and updates the increments of the tally.
	batches, updates atomic.Int64

	mu      sync.Mutex
	slowest time.Duration
}

func newWorkload(t *testing.T, c *rig.Client) *workload {
	c.Run(`CREATE TABLE ledger (batch bigint, n int) DISTRIBUTED BY (n) BUCKETS 6;
		CREATE TABLE tally WITH (rows_per_block = 10) AS SELECT n, 0 AS updates FROM numbers WHERE n <= 60`)
	return &workload{t: t}
}

// start has the first client write and the others read. Stop lets each finish its
// statement and one more, and returns the longest that any statement took.
func (w *workload) start(clients ...*rig.Client) (stop func() time.Duration) {
	var running sync.WaitGroup
	var stopping atomic.Bool
	w.slowest = 0
	for i, c := range clients {
		step := w.read
		if i == 0 {
			step = w.write
		}
		running.Go(func() {
			for last := false; !last && !w.t.Failed(); {
				last = stopping.Load()
				began := time.Now()
				step(c)
				w.count(time.Since(began))
			}
		})
	}
	stop = func() time.Duration {
		stopping.Store(true)
		running.Wait()
		return w.slowest
	}
	w.t.Cleanup(func() { stop() })
	return stop
}

func (w *workload) count(took time.Duration) {
	w.statements.Add(1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.slowest = max(w.slowest, took)
}

func (w *workload) read(c *rig.Client) {
	r := longRead
	if choice := rand.N(len(reads) + 1); choice < len(reads) {
		r = reads[choice]
	}
	switch got, err := c.Try(r.sql); {
	case w.mayCutShort && rig.Code(err) == "58000" && got != "" && r == longRead && strings.HasPrefix(r.want, got):
		w.cutShort.Add(1)
	case err != nil || got != r.want:
		w.t.Errorf("%s\n got %.200s, %v\nwant %.200s", r.sql, got, err, r.want)
	}
}

func (w *workload) write(c *rig.Client) {
	const insert = "INSERT INTO ledger SELECT %d, n FROM numbers"
	var sql string
	switch rand.N(3) {
	case 0:
		sql = fmt.Sprintf(insert, w.batches.Add(1))
	case 1:
		half := fmt.Sprintf(insert, w.batches.Add(1)) + " WHERE n % 2 = "
		sql = "BEGIN; " + half + "0; " + half + "1; COMMIT"
	default:
		w.updates.Add(1)
		sql = "UPDATE tally SET updates = updates + 1"
	}
	if _, err := c.Try(sql); err != nil {
		w.t.Errorf("%s: %v", sql, err)
	}
}

// audit checks that every write since the last audit was committed exactly once.
func (w *workload) audit(c *rig.Client) {
	w.t.Helper()
	batches := w.batches.Swap(0)
	c.Want(`SELECT count(*), count(*) FILTER (WHERE (copies, numbers) = (6000, 6000))
		FROM (SELECT count(*) copies, count(DISTINCT n) numbers FROM ledger GROUP BY batch) s`, fmt.Sprintf("%d|%[1]d", batches))
	c.Want("SELECT updates, count(*), count(DISTINCT n) FROM tally GROUP BY 1", fmt.Sprintf("%d|60|60", w.updates.Load()))
	c.Run("TRUNCATE ledger")
}
