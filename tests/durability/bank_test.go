package durability_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/tests/rig"
)

const (
	accounts = 200
	schema   = `
		CREATE TABLE account (id int NOT NULL, balance bigint NOT NULL) WITH (rows_per_block = 64, sort_by = 'balance');
		CREATE TABLE ledger (id bigint, source int, target int, amount int);
		CREATE TABLE event (batch bigint, size int, n int) DISTRIBUTED BY (n) BUCKETS 3 WITH (rows_per_block = 2000);
		INSERT INTO account SELECT i, 100 FROM generate_series(1, 200) i`

	// audit gives the total, the accounts, those whose balance the ledger does not explain, doubled transfers and broken batches.
	audit = `SELECT (SELECT sum(balance) FROM account), (SELECT count(DISTINCT id) || '/' || count(*) FROM account),
		(SELECT count(*) FROM account a WHERE balance <> 100 + coalesce((SELECT sum(amount) FROM ledger WHERE target = a.id), 0)
			- coalesce((SELECT sum(amount) FROM ledger WHERE source = a.id), 0)),
		(SELECT count(*) - count(DISTINCT id) FROM ledger),
		(SELECT count(*) FROM (SELECT FROM event GROUP BY batch, size HAVING count(*) <> size OR sum(n) <> size * (size + 1) / 2) broken)`
	sound = "20000|200/200|0|0|0"
)

// bank is clients that write to whichever nodes are up, and remember what they were told.
type bank struct {
	t     *testing.T
	nodes []*rig.Process
	// next numbers transfers and batches alike.
	next, transfers, batches, audits atomic.Int64

	mu                    sync.Mutex
	acknowledged, refused []int64
	failures              map[string]int
}

// open starts the clients, and returns what stops them.
func (b *bank) open() (stop func()) {
	ctx, cancel := context.WithCancel(b.t.Context())
	var clients sync.WaitGroup
	for i, work := range []func(*rig.Client, *rand.Rand) error{b.transfer, b.transfer, b.transfer, b.append, b.optimize, b.audit} {
		clients.Go(func() { b.serve(ctx, rand.New(rand.NewPCG(*seed, uint64(i))), work) })
	}
	return func() {
		cancel()
		clients.Wait()
	}
}

func (b *bank) serve(ctx context.Context, luck *rand.Rand, work func(*rig.Client, *rand.Rand) error) {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		c, err := rig.TryDial(b.t, b.nodes[luck.IntN(len(b.nodes))].URL())
		if err != nil {
			continue
		}
		if luck.IntN(2) == 0 {
			_, err = c.Try("SET local_execution_max_blocks = 1000")
		}
		for i := 0; i < 20 && err == nil && ctx.Err() == nil; i++ {
			err = work(c, luck)
		}
		c.HangUp()
		// Losing a race or a node is all that may go wrong. When all are killed in turn, a query can run out of retries.
		if code := rig.Code(err); code != "" && code != "40001" && code != "40P01" && code != "58000" && !strings.HasPrefix(code, "08") {
			b.t.Errorf("a client got %v", err)
		} else if err != nil {
			b.mu.Lock()
			b.failures[code]++
			b.mu.Unlock()
		}
	}
}

// note records an outcome. That is unknown if the connection broke, or the server says so.
func (b *bank) note(id int64, count *atomic.Int64, err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if code := rig.Code(err); err == nil {
		b.acknowledged = append(b.acknowledged, id)
		count.Add(1)
	} else if code != "" && code != "08007" {
		b.refused = append(b.refused, id)
	}
	return err
}

func (b *bank) transfer(c *rig.Client, luck *rand.Rand) (err error) {
	id, source, target, amount := b.next.Add(1), 1+luck.IntN(accounts), 1+luck.IntN(accounts), 1+luck.IntN(20)
	for _, statement := range []string{
		"BEGIN ISOLATION LEVEL " + []string{"READ COMMITTED", "REPEATABLE READ"}[luck.IntN(2)],
		fmt.Sprintf("UPDATE account SET balance = balance - %d WHERE id = %d", amount, source),
		fmt.Sprintf("INSERT INTO ledger VALUES (%d, %d, %d, %d)", id, source, target, amount),
		fmt.Sprintf("UPDATE account SET balance = balance + %d WHERE id = %d", amount, target),
		"COMMIT",
	} {
		// Now and then a transaction lasts long enough to be overtaken by compaction and clean-up.
		if luck.IntN(40) == 0 {
			time.Sleep(time.Duration(luck.IntN(800)) * time.Millisecond)
		}
		if _, err = c.Try(statement); err != nil {
			break
		}
	}
	return b.note(id, &b.transfers, err)
}

func (b *bank) append(c *rig.Client, luck *rand.Rand) error {
	time.Sleep(20 * time.Millisecond)
	id, size := b.next.Add(1), []int{1, 3, 40, 200, 2500}[luck.IntN(5)]
	_, err := c.Try(fmt.Sprintf("INSERT INTO event SELECT %d, %d, generate_series(1, %[2]d)", id, size))
	return b.note(id, &b.batches, err)
}

func (b *bank) optimize(c *rig.Client, luck *rand.Rand) error {
	time.Sleep(100 * time.Millisecond)
	_, err := c.Try("OPTIMIZE TABLE " + []string{"account", "account", "account", "account", "account", "account", "ledger", "event"}[luck.IntN(8)])
	return err
}

func (b *bank) audit(c *rig.Client, _ *rand.Rand) error {
	time.Sleep(200 * time.Millisecond)
	got, err := c.Try(audit)
	if err == nil && got != sound {
		b.t.Errorf("an audit gives %s, want %s", got, sound)
	} else if err == nil {
		b.audits.Add(1)
	}
	if pgconn.Timeout(err) {
		b.t.Errorf("an audit hangs")
	}
	return err
}

// promised returns the transfers and batches that have been acknowledged so far.
func (b *bank) promised() []int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.acknowledged
}

// check audits a database, which must have all that was promised and nothing that was refused.
func (b *bank) check(c *rig.Client, promised []int64) {
	b.t.Helper()
	c.Want(audit, sound)
	present := map[int64]bool{}
	for text := range strings.SplitSeq(c.Run("SELECT id FROM ledger UNION SELECT batch FROM event"), "; ") {
		id, _ := strconv.ParseInt(text, 10, 64)
		present[id] = true
	}
	for _, id := range promised {
		if !present[id] {
			b.t.Errorf("transaction %d was acknowledged, and is lost", id)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range b.refused {
		if present[id] {
			b.t.Errorf("transaction %d was refused, and is there", id)
		}
	}
}
