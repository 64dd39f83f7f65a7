// Package admission holds workload groups to their max_running and max_queued, over the whole cluster.
//
// A statement takes a place on its own node, and then counts the others' places. Of two that arrive together on
// different nodes at least one sees the other, so both may step back and try again, but they cannot both be one too many.
// Admission by memory is package workload's.
package admission

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// retryInterval is the least time after which the first in a queue looks again, at the other nodes and at its group's limits.
const retryInterval = 25 * time.Millisecond

// Counts is a group's statements.
type Counts struct{ Running, Queued int }

// Gate is one node's part. It is safe for concurrent use.
type Gate struct {
	elsewhere func(ctx context.Context, group string) Counts

	mu     sync.Mutex
	groups map[string]*places
}

type places struct {
	running int
	// queue is first come, first served. Each is signalled when it should look again.
	queue []chan struct{}
}

// NewGate returns a gate that asks elsewhere for the counts of all other nodes.
func NewGate(elsewhere func(ctx context.Context, group string) Counts) *Gate {
	return &Gate{elsewhere: elsewhere, groups: map[string]*places{}}
}

// Enter returns once the caller has a place, which leave gives back. If the caller has to wait, queued
// is called first; if the queue is full too, the error is 53400. limits returns the group as it now is.
func (g *Gate) Enter(ctx context.Context, limits func() settings.WorkloadGroup, queued func()) (leave func(), err error) {
	group := limits()
	p := g.placesOf(group.Name)
	leave = func() { g.change(p, func() { p.running-- }) }
	if g.take(ctx, p, nil, group) {
		return leave, nil
	}
	turn, err := g.enqueue(ctx, p, group)
	if err != nil {
		return nil, err
	}
	defer g.change(p, func() { p.queue = slices.DeleteFunc(p.queue, func(other chan struct{}) bool { return other == turn }) })
	queued()
	for {
		select {
		case <-turn:
		case <-g.retry(p, turn):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		group.MaxRunning = limits().MaxRunning
		if g.take(ctx, p, turn, group) {
			return leave, nil
		}
	}
}

func (g *Gate) placesOf(group string) *places {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.groups[group] == nil {
		g.groups[group] = &places{}
	}
	return g.groups[group]
}

// change makes one that may let the first in the queue in.
func (g *Gate) change(p *places, apply func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	apply()
	if len(p.queue) > 0 && len(p.queue[0]) == 0 {
		p.queue[0] <- struct{}{}
	}
}

// take tries for a place. turn is nil for a caller that is not in the queue.
func (g *Gate) take(ctx context.Context, p *places, turn chan struct{}, group settings.WorkloadGroup) bool {
	g.mu.Lock()
	running := p.running + 1
	free := group.MaxRunning == 0 || running <= group.MaxRunning && (len(p.queue) == 0 || p.queue[0] == turn)
	if free {
		p.running++
	}
	g.mu.Unlock()
	if !free || group.MaxRunning == 0 || running+g.elsewhere(ctx, group.Name).Running <= group.MaxRunning {
		return free
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	p.running--
	return false
}

func (g *Gate) enqueue(ctx context.Context, p *places, group settings.WorkloadGroup) (turn chan struct{}, _ error) {
	var others Counts
	if group.MaxQueued > 0 {
		others = g.elsewhere(ctx, group.Name)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if group.MaxQueued >= 0 && len(p.queue)+others.Queued >= group.MaxQueued {
		return nil, sqlerr.New(sqlerr.ConfigurationLimitExceeded, `too many statements in workload group "%s"`, group.Name).
			WithDetail("It allows %d running and %d queued.", group.MaxRunning, group.MaxQueued)
	}
	turn = make(chan struct{}, 1)
	p.queue = append(p.queue, turn)
	return turn, nil
}

// retry returns a timer for the first in the queue, and nil for the rest. Its jitter parts two nodes that keep meeting.
func (g *Gate) retry(p *places, turn chan struct{}) <-chan time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	if p.queue[0] != turn {
		return nil
	}
	return time.After(retryInterval + rand.N(retryInterval))
}

// Counts returns this node's, by group.
func (g *Gate) Counts() map[string]Counts {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := make(map[string]Counts, len(g.groups))
	for name, p := range g.groups {
		all[name] = Counts{p.running, len(p.queue)}
	}
	return all
}
