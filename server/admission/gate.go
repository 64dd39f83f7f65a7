// Package admission makes queries wait their turn when a node has too many.
//
// A node decides alone, and only about the queries that it coordinates, so no query
// ever holds a place on one node while waiting for a place on another.
package admission

import (
	"container/list"
	"context"
	"sync"
)

// memoryPerWorker is about the least with which a worker runs a spilling query at a fair speed.
const memoryPerWorker = 32 << 20

// Capacity returns how many queries a node may coordinate at once. Each runs on
// every node, so all of them share this one's memory.
func Capacity(memory int64, workers, nodes int) int {
	return max(1, int(memory/memoryPerWorker)/workers/max(nodes, 1))
}

// Gate admits queries first come, first served. It is safe for concurrent use.
type Gate struct {
	capacity func() int

	mu      sync.Mutex
	inside  int
	waiting list.List // of chan struct{}, each closed on admission
}

// NewGate returns a gate that asks for its capacity whenever a query comes or goes.
func NewGate(capacity func() int) *Gate { return &Gate{capacity: capacity} }

// Enter returns once the caller has a place, which leave gives back however often it is
// called. If the caller has to wait, queued is called first.
func (g *Gate) Enter(ctx context.Context, queued func()) (leave func(), err error) {
	admitted := make(chan struct{})
	g.mu.Lock()
	turn := g.waiting.PushBack(admitted)
	g.admit()
	g.mu.Unlock()

	leave = sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if isClosed(admitted) {
			g.inside--
		} else {
			g.waiting.Remove(turn)
		}
		g.admit()
	})
	if !isClosed(admitted) {
		queued()
	}
	select {
	case <-admitted:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, context.Cause(ctx)
	}
}

func (g *Gate) admit() {
	for g.waiting.Len() > 0 && g.inside < g.capacity() {
		close(g.waiting.Remove(g.waiting.Front()).(chan struct{}))
		g.inside++
	}
}

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Waiting returns the length of the queue.
func (g *Gate) Waiting() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.waiting.Len()
}
