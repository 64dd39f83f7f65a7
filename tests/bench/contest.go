package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// contest is one run of a dataset's queries on both engines.
type contest struct {
	config
	data   *dataset
	duck   *duckDB
	dir    string // temporary
	nodes  cluster
	bucket *bucket // nil without -s3 or -writes
	shoal  *client

	queryURL string
	profiles profile // of all the queries
}

func (c *contest) run(ctx context.Context, queries []query) error {
	study, err := c.chosenStudy()
	if err != nil {
		return err
	}
	if c.dir, err = os.MkdirTemp("", "shoal-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	if c.s3 || c.writes {
		if c.bucket, err = startBucket(c.s3Latency); err != nil {
			return err
		}
		defer c.bucket.Close()
	}
	if c.s3 {
		c.store = "s3://shoal/bench"
	}
	loadURL := c.url
	c.queryURL = c.url
	if c.url == "" {
		if c.store == "" {
			c.store = filepath.Join(c.dir, "store")
		}
		if c.nodes, err = startCluster(ctx, c.config, c.dir); err != nil {
			return err
		}
		defer c.finish(ctx)
		loadURL, c.queryURL = c.nodes[0].url, c.nodes[len(c.nodes)-1].url
	}
	if c.load {
		if err := c.loadBoth(ctx, loadURL); err != nil {
			return err
		}
	}
	if c.shoal, err = connect(ctx, c.queryURL, c.settings); err != nil {
		return err
	}
	defer c.shoal.Close()
	switch {
	case study != nil:
		return c.runStudy(ctx, study, queries)
	case c.wire != "":
		return c.runWire(ctx)
	case c.routines != "":
		return c.runRoutines(ctx)
	case c.trickle != "":
		return c.runTrickle(ctx)
	case c.follow != "":
		return c.runFollow(ctx)
	case c.keys != "":
		return c.runKeys(ctx)
	case c.cold:
		return c.runCold(ctx)
	case c.restart && c.s3:
		return c.runRestart(ctx, queries)
	case c.sharing:
		return c.runSharing(ctx)
	case c.latency:
		return c.runLatency(ctx)
	case c.clients > 1:
		return c.runCrowd(ctx, queries)
	case c.writes:
		return c.runWrites(ctx)
	case c.againstOne:
		return c.runAgainstOne(ctx, queries)
	}
	err = c.runQueries(ctx, queries, rival{"DuckDB", c.duck})
	if err == nil && c.s3 {
		err = c.countRequests(ctx, queries)
	}
	if err != nil || !c.work {
		return err
	}
	return c.profiles.reportWork(c.nodeCount)
}

func (c *contest) finish(ctx context.Context) {
	c.nodes.printTrouble()
	if c.hold {
		for _, n := range c.nodes {
			fmt.Printf("serving %s and http://%s\n", n.url, n.httpAddress)
		}
		<-ctx.Done()
	}
	c.nodes.Close()
	for _, n := range c.nodes {
		fmt.Printf("memory: %s peaked at %.0f MB resident\n", n.name, inMegabytes(n.peakResident))
	}
}

// rival is what Shoal is timed against.
type rival struct {
	name string
	engine
}

func (c *contest) runQueries(ctx context.Context, queries []query, against rival) error {
	board, passed := scoreboard{precise: c.precise, rival: against}, 0
	for _, q := range queries {
		if err := c.runQuery(ctx, q, &board); err != nil {
			fmt.Printf("%5d  FAILED: %v\n", q.number, err)
		} else {
			passed++
		}
		if ctx.Err() != nil || c.shoal.conn.IsClosed() {
			break
		}
	}
	board.printSummary()
	fmt.Printf("answers: %d passed, %d failed\n", passed, len(queries)-passed)
	if passed < len(queries) {
		return fmt.Errorf("%d of %d queries did not give the right answer", len(queries)-passed, len(queries))
	}
	return nil
}

func (c *contest) runQuery(ctx context.Context, q query, board *scoreboard) error {
	want, err := expect(ctx, c.duck, q.text)
	if err != nil {
		return fmt.Errorf("in DuckDB: %w", err)
	}
	if err := c.verify(ctx, c.shoal, q, want); err != nil {
		return err
	}
	if c.work {
		p, err := c.shoal.lastProfile(ctx)
		if err != nil {
			return err
		}
		c.profiles = append(c.profiles, p...)
	}
	if c.checkOnly {
		fmt.Printf("%5d  right, %d rows\n", q.number, want.count)
	} else {
		times, err := c.interleave(c.timed(ctx, c.shoal, q.text), c.timed(ctx, board.rival, q.text))
		if err != nil {
			return err
		}
		board.add(q, times)
	}
	if !c.explain {
		return nil
	}
	lines, err := c.shoal.rows(ctx, "EXPLAIN ANALYZE "+q.text)
	for _, line := range lines {
		fmt.Println(line)
	}
	return err
}

// verify runs a query and checks its answer.
func (c *config) verify(ctx context.Context, shoal *client, q query, want answer) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	got, err := shoal.rows(ctx, q.text)
	if err != nil {
		return err
	}
	if err := want.check(got); err != nil {
		return fmt.Errorf("wrong answer: %w", err)
	}
	return nil
}
