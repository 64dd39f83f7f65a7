package main

import (
	"context"
	"slices"
	"time"
)

const (
	quickRuns   = 3
	preciseRuns = 30
)

// runner does some work once, and returns the milliseconds that count.
type runner func() (float64, error)

type engine interface {
	drain(ctx context.Context, text string) error
}

func (c *config) timed(ctx context.Context, e engine, text string) runner {
	return func() (float64, error) {
		ctx, cancel := context.WithTimeout(ctx, c.timeout)
		defer cancel()
		start := time.Now()
		err := e.drain(ctx, text)
		return time.Since(start).Seconds() * 1000, err
	}
}

// interleave runs warm runners in turn, and returns each one's best time. If precise it
// returns medians, and one more at the end as a control: the first runner's, from runs of its own.
func (c *config) interleave(runners ...runner) ([]float64, error) {
	runs, rank := quickRuns, 0
	if c.precise {
		runners, runs, rank = append(runners, runners[0]), preciseRuns, preciseRuns/2
	}
	times := make([][]float64, len(runners))
	for run := range runs {
		for turn := range runners {
			// Reversing every other run treats the first runner and its control alike.
			if c.precise && run%2 == 1 {
				turn = len(runners) - 1 - turn
			}
			elapsed, err := runners[turn]()
			if err != nil {
				return nil, err
			}
			times[turn] = append(times[turn], elapsed)
		}
	}
	chosen := make([]float64, len(times))
	for i := range times {
		slices.Sort(times[i])
		chosen[i] = times[i][rank]
	}
	return chosen, nil
}
