package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	createBig = `DROP TABLE IF EXISTS bench_big;
		CREATE TABLE bench_big AS SELECT i, (i * 7919::bigint % 100003)::int AS u FROM generate_series(1, 1000000) i`
	shortQuery  = "SELECT count(DISTINCT u), count(DISTINCT i) FROM bench_big"
	endlessJoin = "SELECT sum(a.i::bigint * b.u) FROM bench_big a, bench_big b"
	finiteJoin  = endlessJoin + " WHERE b.i <= 20"
)

// runSharing times a short query beside endless ones, and counts what two workload groups get done.
func (c *contest) runSharing(ctx context.Context) error {
	if err := c.shoal.drain(ctx, createBig); err != nil {
		return err
	}
	defer func() { _ = c.shoal.drain(ctx, "DROP TABLE bench_big") }()
	var idle float64
	for _, joins := range []int{0, 1, 26} {
		busy := c.newBackground(ctx)
		_, err := busy.repeat(joins, endlessJoin)
		var elapsed float64
		if err == nil {
			time.Sleep(3 * time.Second)
			elapsed, err = quantile(c.timed(ctx, c.shoal, shortQuery), 11, 0.5)()
		}
		busy.stop()
		if err != nil {
			return err
		} else if joins == 0 {
			idle = elapsed
		}
		fmt.Printf("beside %2d joins: %7.1f ms, %.2f times as long as idle\n", joins, elapsed, elapsed/idle)
	}
	return c.compareWeights(ctx)
}

func (c *contest) compareWeights(ctx context.Context) error {
	const clients = 4
	if err := c.shoal.drain(ctx, "CREATE WORKLOAD GROUP bench_heavy WITH (cpu_weight = 300); CREATE WORKLOAD GROUP bench_light"); err != nil {
		return err
	}
	defer func() { _ = c.shoal.drain(ctx, "DROP WORKLOAD GROUP bench_heavy; DROP WORKLOAD GROUP bench_light") }()
	busy := c.newBackground(ctx)
	defer busy.stop()
	heavy, err := busy.repeat(clients, finiteJoin, "workload_group=bench_heavy")
	if err != nil {
		return err
	}
	light, err := busy.repeat(clients, finiteJoin, "workload_group=bench_light")
	if err != nil {
		return err
	}
	time.Sleep(15 * time.Second)
	fmt.Printf("weights 300 and 100: %d and %d queries, %.2f to 1\n", heavy.Load(), light.Load(), float64(heavy.Load())/float64(light.Load()))
	return nil
}

// background is clients that keep the nodes busy.
type background struct {
	*contest
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (c *contest) newBackground(ctx context.Context) *background {
	ctx, cancel := context.WithCancel(ctx)
	return &background{contest: c, ctx: ctx, cancel: cancel}
}

// repeat has some clients run a query again and again, and returns the count of those that have ended.
func (b *background) repeat(clients int, query string, settings ...string) (*atomic.Int64, error) {
	var ended atomic.Int64
	for range clients {
		client, err := connect(b.ctx, b.queryURL, slices.Concat(b.settings, settings))
		if err != nil {
			return nil, err
		}
		b.running.Go(func() {
			defer client.Close()
			err := client.drain(b.ctx, query)
			for ; err == nil; err = client.drain(b.ctx, query) {
				ended.Add(1)
			}
			if b.ctx.Err() == nil {
				fmt.Println("a query in the background failed:", err)
			}
		})
	}
	return &ended, nil
}

func (b *background) stop() {
	b.cancel()
	b.running.Wait()
}
