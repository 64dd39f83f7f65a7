package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	trickleClients = 16
	trickleRows    = 100_000
	trickleTable   = "DROP TABLE IF EXISTS bench_trickle; CREATE TABLE bench_trickle (id bigint, kind int, price numeric(12, 2), label text)"
	trickleInsert  = "INSERT INTO bench_trickle VALUES ($1, $2, $3, $4)"
	trickleScan    = "SELECT kind, count(*), sum(price), max(label) FROM %s GROUP BY kind"
)

// runTrickle times single-row INSERTs from many clients beside PostgreSQL, and then a scan of their rows beside one of the same rows loaded at once.
func (c *contest) runTrickle(ctx context.Context) error {
	theirs, postgres, err := trickle(ctx, c.trickle)
	if err != nil {
		return err
	}
	defer postgres.Close()
	if err := postgres.drain(ctx, "DROP TABLE bench_trickle"); err != nil {
		return err
	}
	ours, shoal, err := trickle(ctx, c.queryURL)
	if err != nil {
		return err
	}
	defer shoal.Close()
	fmt.Printf("inserts a second: Shoal %.0f, PostgreSQL %.0f, share %.2f\n", ours, theirs, ours/theirs)
	if err := shoal.drain(ctx, "DROP TABLE IF EXISTS bench_loaded; CREATE TABLE bench_loaded AS TABLE bench_trickle"); err != nil {
		return err
	}
	scan := func(table string) runner {
		return quantile(c.timed(ctx, shoal, fmt.Sprintf(trickleScan, table)), 51, 0.5)
	}
	for _, pause := range []time.Duration{0, 12 * time.Second} {
		time.Sleep(pause)
		times, err := c.interleave(scan("bench_trickle"), scan("bench_loaded"))
		if err != nil {
			return err
		}
		fmt.Printf("scan after %3s: trickled %.2f ms, loaded at once %.2f ms, ratio %.2f\n", pause, times[0], times[1], times[0]/times[1])
	}
	return nil
}

// trickle fills the table, and returns the rows a second and a connection.
func trickle(ctx context.Context, url string) (rate float64, server *client, err error) {
	if server, err = connect(ctx, url, nil); err != nil {
		return 0, nil, err
	}
	errs := make([]error, trickleClients+1)
	errs[trickleClients] = server.drain(ctx, trickleTable)
	var next atomic.Int64
	var clients sync.WaitGroup
	start := time.Now()
	for i := range trickleClients {
		clients.Go(func() { errs[i] = insertEach(ctx, url, &next) })
	}
	clients.Wait()
	if err := errors.Join(errs...); err != nil {
		server.Close()
		return 0, nil, err
	}
	return trickleRows / time.Since(start).Seconds(), server, nil
}

func insertEach(ctx context.Context, url string, next *atomic.Int64) error {
	c, err := connect(ctx, url, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = c.conn.Prepare(ctx, "insert", trickleInsert, nil)
	for id := next.Add(1); id <= trickleRows && err == nil; id = next.Add(1) {
		values := [][]byte{strconv.AppendInt(nil, id, 10), strconv.AppendInt(nil, id%100, 10), fmt.Appendf(nil, "%d.25", id%5000), fmt.Appendf(nil, "item number %d", id)}
		_, err = c.conn.ExecPrepared(ctx, "insert", values, nil, nil).Close()
	}
	return err
}
