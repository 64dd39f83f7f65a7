package main

import (
	"fmt"
	"math"
)

// score is a query's milliseconds. Control is Shoal's again, from runs of its own.
type score struct {
	label                 string
	shoal, rival, control float64
}

func (s score) ratio() float64 { return s.shoal / s.rival }

// scoreboard prints a line for each query, and their summary.
type scoreboard struct {
	precise bool
	rival   rival
	scores  []score
}

// add takes the times of Shoal, its rival and, if precise, the control.
func (b *scoreboard) add(q query, times []float64) {
	if len(b.scores) == 0 {
		b.printHeading()
	}
	s := score{fmt.Sprint(q.number), times[0], times[1], times[len(times)-1]}
	b.scores = append(b.scores, s)
	b.print(s)
}

func (b *scoreboard) printHeading() {
	fmt.Printf("%5s %10s %10s %7s", "query", "Shoal ms", b.rival.name+" ms", "ratio")
	if b.precise {
		fmt.Printf(" %8s", "control")
	}
	fmt.Println()
}

func (b *scoreboard) print(s score) {
	fmt.Printf("%5s %10.1f %10.1f %7.2f", s.label, s.shoal, s.rival, s.ratio())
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
		mean.rival *= math.Pow(s.rival, root)
		mean.control *= math.Pow(s.control, root)
		if s.ratio() > worst.ratio() {
			worst = s
		}
	}
	b.print(mean)
	fmt.Printf("geometric mean of %d ratios: %.2f; the worst is query %s at %.2f\n", len(b.scores), mean.ratio(), worst.label, worst.ratio())
}
