package main

import (
	"runtime/debug"
	"time"

	"github.com/shoaldb/shoal/sql/value/memory"
)

const minMemoryLimit = 64 << 20

// ballast is never touched, so it takes no memory. It keeps the collector from running
// hundreds of times a second, as it would on the few megabytes of an idle node's heap.
var ballast []byte //nolint:unused // it only has to exist

// limitMemory divides a process's memory, and returns the share of queries and caches.
// Their large buffers are outside Go's heap, which has the rest.
func limitMemory(process int64) int64 {
	heap := process / 4
	debug.SetMemoryLimit(heap)
	ballast = make([]byte, min(heap/16, 64<<20))
	return process - heap
}

// followBudget adds to the heap's own share what the budget keeps there, until stop is called.
// Enough small buffers would otherwise exceed that share, and the collector would never rest.
func followBudget(budget *memory.Budget, share int64) (stop func()) {
	ticker, stopped := time.NewTicker(100*time.Millisecond), make(chan struct{})
	go func() {
		defer ticker.Stop()
		// Setting the limit stops the world, so it moves in steps.
		for step, extra := share/8, int64(0); ; {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			if now := budget.YieldToHeap() / step * step; now != extra {
				extra = now
				debug.SetMemoryLimit(share + extra)
			}
		}
	}()
	return func() { close(stopped) }
}
