package server

import (
	"context"
	"sync"
	"time"

	"github.com/shoaldb/shoal/sql/parse"
)

const (
	// The store has storeCheckTimeout to answer, which allows for one stalled request. A success
	// holds for reachableFor and a failure for unreachableFor, so that polling costs few requests.
	storeCheckTimeout = 3 * time.Second
	reachableFor      = 5 * time.Second
	unreachableFor    = time.Second
)

// ready reports whether the node wants new connections.
func (n *Node) ready() bool { return parse.Ready() && !n.draining.Load() && n.storeCheck.reachable() }

// storeCheck finds out whether the store answers. It makes no request unless it is asked.
type storeCheck struct {
	ping func(context.Context) error

	mu      sync.Mutex
	ok      bool
	expires time.Time
	// pending is the outcome of a ping that has yet to return, as one on a hung disk may never.
	pending chan error
}

func (c *storeCheck) reachable() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.expires) {
		return c.ok
	}
	if c.pending == nil {
		c.pending = make(chan error, 1)
		go func(outcome chan<- error) {
			ctx, cancel := context.WithTimeout(context.Background(), storeCheckTimeout)
			defer cancel()
			outcome <- c.ping(ctx)
		}(c.pending)
	}
	select {
	case err := <-c.pending:
		c.ok, c.pending = err == nil, nil
	case <-time.After(storeCheckTimeout + time.Second):
		c.ok = false
	}
	c.expires = time.Now().Add(unreachableFor)
	if c.ok {
		c.expires = time.Now().Add(reachableFor)
	}
	return c.ok
}
