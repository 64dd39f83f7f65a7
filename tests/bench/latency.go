package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
)

const (
	// The rows are made by each server, so that PostgreSQL needs no files.
	millionRows = `DROP TABLE IF EXISTS bench_million; CREATE TABLE bench_million AS
		SELECT i::int8 AS id, i % 1000 AS kind, (i * 0.37)::numeric(12, 2) AS price, i / 7::float8 AS score,
			timestamp '2025-01-01' + i * interval '1 second' AS at, 'item number ' || i AS label
		FROM generate_series(1, 1000000) i`
	oneBlockQuery = "SELECT count(*), max(s_acctbal) FROM supplier WHERE s_nationkey = 7"
	longQuery     = "SELECT count(*) FROM (SELECT l_comment FROM lineitem GROUP BY l_comment HAVING count(*) > 1) repeated"
)

// runWire times what the protocol costs, beside PostgreSQL.
func (c *contest) runWire(ctx context.Context) error {
	postgres, err := connect(ctx, c.wire, nil)
	if err != nil {
		return err
	}
	defer postgres.Close()
	for _, server := range []*client{c.shoal, postgres} {
		if err := server.drain(ctx, millionRows); err != nil {
			return err
		}
		defer func() { _ = server.drain(ctx, "DROP TABLE bench_million") }()
	}
	fmt.Printf("%-28s %10s %14s %7s\n", "statement", "Shoal ms", "PostgreSQL ms", "ratio")
	for _, trial := range []struct {
		text    string
		repeats int
	}{{"SELECT 1", 2001}, {"SELECT * FROM bench_million", 1}} {
		median := func(server *client) runner { return quantile(c.timed(ctx, server, trial.text), trial.repeats, 0.5) }
		times, err := c.interleave(median(c.shoal), median(postgres))
		if err != nil {
			return err
		}
		fmt.Printf("%-28s %10.3f %14.3f %7.2f\n", trial.text, times[0], times[1], times[0]/times[1])
	}
	return nil
}

// quantile returns a runner that gives the time below which a share of so many runs fall.
func quantile(run runner, repeats int, share float64) runner {
	return func() (_ float64, err error) {
		times := make([]float64, repeats)
		for i := 0; i < repeats && err == nil; i++ {
			times[i], err = run()
		}
		slices.Sort(times)
		return times[int(share*float64(repeats-1))], err
	}
}

// runLatency times a query of one block on an idle node, and then while long queries fill its cores.
func (c *contest) runLatency(ctx context.Context) error {
	measure := func(state string) error {
		for _, share := range []float64{0.5, 0.99} {
			elapsed, err := quantile(c.timed(ctx, c.shoal, oneBlockQuery), 301, share)()
			if err != nil {
				return err
			}
			fmt.Printf("%-24s quantile %.2f: %7.2f ms\n", state, share, elapsed)
		}
		return nil
	}
	if err := measure("idle"); err != nil {
		return err
	}
	busy, stop := context.WithCancel(ctx)
	var running, warm sync.WaitGroup
	defer running.Wait()
	defer stop()
	for range runtime.NumCPU() {
		other, err := connect(ctx, c.queryURL, c.settings)
		if err != nil {
			return err
		}
		warm.Add(1)
		running.Go(func() {
			defer other.Close()
			err := other.drain(busy, longQuery)
			for warm.Done(); err == nil; {
				err = other.drain(busy, longQuery)
			}
			if busy.Err() == nil {
				fmt.Println("a long query failed:", err)
			}
		})
	}
	warm.Wait()
	return measure("beside " + strconv.Itoa(runtime.NumCPU()) + " long queries")
}
