package follow_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/cmd/shoal/follower"
	"github.com/shoaldb/shoal/tests/rig"
)

var (
	rounds = flag.Int("rounds", 6, "faults to follow through")
	seed   = flag.Uint64("seed", 1, "chooses their moments")
)

const bank = `
	CREATE TABLE accounts (id int PRIMARY KEY, balance int, note text); INSERT INTO accounts SELECT i, 0, CASE WHEN i % 10 = 0 THEN ` + big + ` END FROM generate_series(1, 100) i;
	CREATE TABLE branches (id int PRIMARY KEY, balance int); INSERT INTO branches VALUES (0, 0), (1, 0);
	CREATE TABLE history (account int, delta int); ALTER TABLE history REPLICA IDENTITY FULL; INSERT INTO history VALUES (0, 0)`

const transfer = `UPDATE accounts SET balance = balance + %[2]d WHERE id = %[1]d; UPDATE branches SET balance = balance + %[2]d WHERE id = %[1]d %% 2;
	INSERT INTO history VALUES (%[1]d %% 3, %[2]d); UPDATE history SET account = account + 1 WHERE ctid = (SELECT max(ctid) FROM history)`

const balanced = `SELECT (SELECT sum(balance) FROM accounts), (SELECT sum(balance) FROM branches), (SELECT sum(delta) FROM history)`

// migrations can follow each other for ever. $n differs each time.
var migrations = []string{
	"ALTER TABLE accounts ADD extra int DEFAULT $n", "ALTER TABLE accounts ALTER extra TYPE bigint USING extra + balance",
	"CREATE TABLE new$n (id int PRIMARY KEY); INSERT INTO new$n VALUES (1)", "ALTER TABLE accounts RENAME extra TO spare",
	"ALTER TABLE history ADD extra text DEFAULT '$n'", "ALTER TABLE accounts DROP spare; ALTER TABLE history DROP extra",
}

// keepRunning runs statements until the test stops it, on a new connection whenever one fails.
func keepRunning(t *testing.T, stop *atomic.Bool, url func() string, run func(*rig.Client) error) {
	for ; !stop.Load(); time.Sleep(50 * time.Millisecond) {
		c, err := rig.TryDial(t, url(), func(config *pgconn.Config) { clear(config.RuntimeParams) })
		for ; err == nil && !stop.Load(); time.Sleep(20 * time.Millisecond) {
			err = run(c)
		}
		if c != nil {
			c.HangUp()
		}
	}
}

// Every fault comes while transfers go on, and every query meanwhile must find the three tables in balance.
func TestFollowingThroughFaults(t *testing.T) {
	t.Parallel()
	source := startPostgres(t)
	nodes := rig.StartProcesses(t, 2, rig.Launch{})
	p := source.pair(t, nodes[0].URL(), bank)
	p.follow(follower.Options{})
	urlOf := func(node *rig.Process) string { return strings.TrimSuffix(node.URL(), "shoal") + p.name }

	var stop atomic.Bool
	var transfers, readings atomic.Int64
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop.Store(true)
	clients.Go(func() {
		keepRunning(t, &stop, func() string { return p.sourceURL }, func(c *rig.Client) error {
			transfers.Add(1)
			_, err := c.Try(fmt.Sprintf(transfer, 1+rand.IntN(100), rand.IntN(5)))
			return err
		})
	})
	clients.Go(func() {
		keepRunning(t, &stop, func() string { return urlOf(nodes[rand.IntN(2)]) }, func(c *rig.Client) error {
			got, err := c.Try(balanced)
			if sums := strings.Split(got, "|"); err == nil && (sums[0] != sums[1] || sums[1] != sums[2]) {
				t.Errorf("a query found the sums %s", got)
			} else if err == nil {
				readings.Add(1)
			}
			return err
		})
	})

	luck, migrated := rand.New(rand.NewPCG(*seed, 0)), 0
	migrate := func() {
		p.source.Run(strings.ReplaceAll("LOCK accounts, history; "+migrations[migrated%len(migrations)], "$n", fmt.Sprint(migrated)))
		migrated++
	}
	restartSource := func(mode string) {
		source.control("-m", mode, "restart")
		p.source = dial(t, p.sourceURL)
	}
	faults := []func(){
		func() {
			applier := nodes[0]
			if p.shoal.Run(p.status("node")) == nodes[1].Name {
				applier = nodes[1]
			}
			applier.Restart()
			p.shoalURL = urlOf(nodes[0])
			p.shoal = dial(t, p.shoalURL)
		},
		func() { restartSource("immediate") },
		func() { restartSource("fast") },
		func() {
			p.source.Run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'shoal %'")
		},
		migrate,
	}
	for round := range *rounds {
		if luck.IntN(2) == 0 {
			migrate()
		}
		time.Sleep(time.Duration(luck.IntN(400)) * time.Millisecond)
		faults[round%len(faults)]()
		if luck.IntN(2) == 0 || round == *rounds-1 { // otherwise the next fault meets the recovery
			p.catchUp()
			p.follow(follower.Options{Verify: true})
		}
	}

	// The node that is left takes over for good.
	survivor := nodes[0]
	if p.shoal.Run(p.status("node")) == survivor.Name {
		survivor = nodes[1]
		nodes[0].Kill()
	} else {
		nodes[1].Kill()
	}
	p.shoal = dial(t, urlOf(survivor))
	time.Sleep(200 * time.Millisecond)
	stop.Store(true)
	clients.Wait()
	p.catchUp()
	p.sameEverything()
	for _, node := range nodes {
		for line := range strings.Lines(node.Log()) {
			// A column may come and go while nobody follows, and then only a copy can tell what its table has.
			if strings.Contains(line, "in doubt") && !strings.Contains(line, "no longer tells of") || strings.Contains(line, "all tables will be copied") {
				t.Errorf("%s had to mend a table by copying it: %s", node.Name, line)
			}
		}
	}
	t.Logf("%d transfers, and %d queries in balance", transfers.Load(), readings.Load())
	if readings.Load() == 0 {
		t.Error("no query was answered")
	}
}
