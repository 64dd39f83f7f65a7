package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// runCrowd has several clients check every query at once, each starting at a different one.
func (c *contest) runCrowd(ctx context.Context, queries []query) (err error) {
	answers := make([]answer, len(queries))
	for i, q := range queries {
		if answers[i], err = expect(ctx, c.duck, q.text); err != nil {
			return err
		}
	}
	var group sync.WaitGroup
	failures, start := make([]error, c.clients), time.Now()
	for number := range c.clients {
		group.Go(func() { failures[number] = c.runClient(ctx, queries, answers, number) })
	}
	group.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	fmt.Printf("%d clients got %d right answers each in %.1f s\n", c.clients, len(queries), time.Since(start).Seconds())
	return nil
}

func (c *contest) runClient(ctx context.Context, queries []query, answers []answer, first int) error {
	shoal, err := connect(ctx, c.queryURL, c.settings)
	if err != nil {
		return err
	}
	defer shoal.Close()
	var failures []error
	for turn := range queries {
		i := (first + turn) % len(queries)
		if err := c.verify(ctx, shoal, queries[i], answers[i]); err != nil {
			failures = append(failures, fmt.Errorf("query %d: %w", queries[i].number, err))
		}
	}
	return errors.Join(failures...)
}
