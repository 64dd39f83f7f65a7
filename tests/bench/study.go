package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// chosenStudy returns the study that the flags ask for, or nil.
func (c *config) chosenStudy() (*study, error) {
	if c.versus != "" {
		return &study{arms: []arm{"", arm(c.versus)}}, nil
	}
	if s, known := studies[c.study]; known {
		return &s, nil
	} else if c.study != "" {
		return nil, fmt.Errorf("unknown study %q; there are %s", c.study, names(studies))
	}
	return nil, nil
}

func (c *contest) runStudy(ctx context.Context, s *study, queries []query) error {
	if len(s.queries) > 0 {
		queries = nil
		for i, text := range s.queries {
			queries = append(queries, query{i + 1, text})
		}
	}
	if err := c.shoal.drain(ctx, s.setup); err != nil {
		return err
	}
	var clients []*client
	for _, a := range s.arms {
		shoal, err := connect(ctx, c.queryURL, slices.Concat(c.settings, strings.Fields(string(a))))
		if err != nil {
			return err
		}
		defer shoal.Close()
		clients = append(clients, shoal)
	}
	fmt.Printf("%5s %9s %8s %8s %7s %8s %9s %7s  %s\n", "query", "ms", "speed-up", "sent MB", "blocks", "peak MB", "spill MB", "writes", "settings")
	totals := make([]float64, len(clients))
	for _, q := range queries {
		if err := c.compareArms(ctx, s, q, clients, totals); err != nil {
			return fmt.Errorf("query %d: %w", q.number, err)
		}
	}
	for i := 0; len(queries) > 1 && i < len(totals); i++ {
		fmt.Printf("%5s %9.1f %8.2f  %s\n", "all", totals[i], totals[0]/totals[i], s.arms[i])
	}
	return nil
}

// compareArms adds each arm's time to its total.
func (c *contest) compareArms(ctx context.Context, s *study, q query, clients []*client, totals []float64) error {
	want, err := expect(ctx, c.duck, q.text)
	if err != nil {
		return err
	}
	runners, profiles := make([]runner, len(clients)), make([]profile, len(clients))
	for i, shoal := range clients {
		runners[i] = c.armRunner(ctx, s, q, shoal)
		_, err = runners[i]()
		if err == nil {
			profiles[i], err = shoal.lastProfile(ctx)
		}
		if err == nil {
			err = c.verify(ctx, shoal, q, want)
		}
		if err != nil {
			return fmt.Errorf("with %q: %w", s.arms[i], err)
		}
	}
	times, err := c.interleave(runners...)
	if err != nil {
		return err
	}
	for i, p := range profiles {
		totals[i] += times[i]
		fmt.Printf("%5d %9.1f %8.2f %8.1f %7d %8.1f %9.1f %7d  %s\n", q.number, times[i], times[0]/times[i],
			inMegabytes(p.total("Exchange", "bytes_sent")), p.total("Scan", "blocks_read"), inMegabytes(p.largest(s.operator, "peak_memory_bytes")),
			inMegabytes(p.total(s.operator, "spill_write_bytes")), p.total(s.operator, "spill_write_count"), s.arms[i])
	}
	if control := times[len(times)-1]; c.precise {
		fmt.Printf("%5d %9.1f %8.2f  (control)\n", q.number, control, times[0]/control)
	}
	return nil
}

func (c *contest) armRunner(ctx context.Context, s *study, q query, shoal *client) runner {
	if s.write == "" {
		return c.timed(ctx, shoal, q.text)
	}
	return func() (float64, error) {
		if err := shoal.drain(ctx, s.prepare); err != nil {
			return 0, err
		}
		return c.timed(ctx, shoal, s.write)()
	}
}
