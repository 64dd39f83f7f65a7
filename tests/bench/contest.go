package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// contest is one run of a dataset's queries on both engines.
type contest struct {
	config
	data  *dataset
	duck  *duckDB
	dir   string // temporary
	nodes cluster
	shoal *client

	scanned map[string]int64 // rows by node
}

func (c *contest) run(ctx context.Context, queries []query) (err error) {
	if c.dir, err = os.MkdirTemp("", "shoal-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	loadURL, queryURL := c.url, c.url
	if c.url == "" {
		if c.store == "" {
			c.store = filepath.Join(c.dir, "store")
		}
		if c.nodes, err = startCluster(ctx, c.config, c.dir); err != nil {
			return err
		}
		defer c.finish(ctx, &err)
		loadURL, queryURL = c.nodes[0].url, c.nodes[len(c.nodes)-1].url
	}
	if c.load {
		if err := c.loadBoth(ctx, loadURL); err != nil {
			return err
		}
	}
	if c.shoal, err = connect(ctx, queryURL, c.settings); err != nil {
		return err
	}
	defer c.shoal.Close()
	if err := c.runQueries(ctx, queries); err != nil || !c.work {
		return err
	}
	return c.reportWork(ctx)
}

func (c *contest) finish(ctx context.Context, failure *error) {
	if *failure != nil {
		c.nodes.printLogs()
	}
	if c.hold {
		for _, n := range c.nodes {
			fmt.Printf("serving %s and http://%s\n", n.url, n.httpAddress)
		}
		<-ctx.Done()
	}
	c.nodes.Close()
}

func (c *contest) runQueries(ctx context.Context, queries []query) error {
	board, passed := scoreboard{precise: c.precise}, 0
	c.scanned = map[string]int64{}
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
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	got, err := c.shoal.rows(limited, q.text)
	if err != nil {
		return err
	}
	if err := want.check(got); err != nil {
		return fmt.Errorf("wrong answer: %w", err)
	}
	if c.work {
		if err := c.countWork(ctx); err != nil {
			return err
		}
	}
	if c.checkOnly {
		fmt.Printf("%5d  right, %d rows\n", q.number, len(got))
	} else if err := board.race(ctx, q, c.timeout, c.shoal, c.duck); err != nil {
		return err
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

// countWork adds the last query's profile to scanned.
func (c *contest) countWork(ctx context.Context) error {
	rows, err := c.shoal.rows(ctx, `SELECT node, value FROM system.query_profile
		WHERE query_id = last_query_id() AND operator = 'Scan' AND metric = 'rows_out'`)
	for _, r := range rows {
		count, err := strconv.ParseInt(r[1].text, 10, 64)
		if err != nil {
			return err
		}
		if count > 0 {
			c.scanned[r[0].text] += count
		}
	}
	return err
}

func (c *contest) reportWork(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(c.scanned)) {
		fmt.Printf("work: %s scanned %d rows\n", name, c.scanned[name])
	}
	alive, err := c.shoal.rows(ctx, "SELECT name FROM system.nodes WHERE state = 'alive'")
	if members := max(len(alive), len(c.nodes)); err == nil && len(c.scanned) < members {
		err = fmt.Errorf("only %d of %d nodes worked", len(c.scanned), members)
	}
	return err
}
