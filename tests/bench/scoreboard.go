package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	quickRuns   = 3
	preciseRuns = 30
)

type engine interface {
	drain(ctx context.Context, text string) error
}

// score is a query's milliseconds. Control is Shoal's again, from runs of its own.
type score struct {
	label                string
	shoal, duck, control float64
}

func (s score) ratio() float64 { return s.shoal / s.duck }

// scoreboard times queries that checking has already warmed, and prints a line for each.
type scoreboard struct {
	precise bool
	scores  []score
}

func (b *scoreboard) race(ctx context.Context, q query, timeout time.Duration, shoal, duck engine) error {
	engines, runs, rank := []engine{shoal, duck}, quickRuns, 0
	if b.precise {
		engines, runs, rank = append(engines, shoal), preciseRuns, preciseRuns/2
	}
	times := make([][]float64, len(engines))
	for run := range runs {
		for turn := range engines {
			// Reversing every other run gives Shoal and its control the same predecessors.
			if b.precise && run%2 == 1 {
				turn = len(engines) - 1 - turn
			}
			elapsed, err := timeQuery(ctx, engines[turn], q.text, timeout)
			if err != nil {
				return err
			}
			times[turn] = append(times[turn], elapsed)
		}
	}
	var chosen [3]float64
	for i := range times {
		slices.Sort(times[i])
		chosen[i] = times[i][rank]
	}
	if len(b.scores) == 0 {
		b.printHeading()
	}
	s := score{fmt.Sprint(q.number), chosen[0], chosen[1], chosen[2]}
	b.scores = append(b.scores, s)
	b.print(s)
	return nil
}

func timeQuery(ctx context.Context, e engine, text string, timeout time.Duration) (milliseconds float64, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	start := time.Now()
	err = e.drain(ctx, text)
	return time.Since(start).Seconds() * 1000, err
}

func (b *scoreboard) printHeading() {
	fmt.Printf("%5s %10s %10s %7s", "query", "Shoal ms", "DuckDB ms", "ratio")
	if b.precise {
		fmt.Printf(" %8s", "control")
	}
	fmt.Println()
}

func (b *scoreboard) print(s score) {
	fmt.Printf("%5s %10.1f %10.1f %7.2f", s.label, s.shoal, s.duck, s.ratio())
	if b.precise {
		fmt.Printf(" %8.2f", s.shoal/s.control)
	}
	fmt.Println()
}

func (b *scoreboard) printSummary() {
	if len(b.scores) == 0 {
		return
	}
	mean, worst, root := score{"mean", 1, 1, 1}, b.scores[0], 1/float64(len(b.scores))
	for _, s := range b.scores {
		mean.shoal *= math.Pow(s.shoal, root)
		mean.duck *= math.Pow(s.duck, root)
		mean.control *= math.Pow(s.control, root)
		if s.ratio() > worst.ratio() {
			worst = s
		}
	}
	b.print(mean)
	fmt.Printf("geometric mean of %d ratios: %.2f; the worst is query %s at %.2f\n", len(b.scores), mean.ratio(), worst.label, worst.ratio())
}
