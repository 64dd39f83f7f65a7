package txn

import (
	"sync"
	"time"
)

// restAfterMiss is how many records are written at once after a wait that was in vain.
const restAfterMiss = 32

// commitQueue holds the requests for this node's next record.
//
// Clients that commit back to back would fall into two groups, each waiting out the other's record. So a writer gives
// those whom the last record released a moment to come back, as PostgreSQL's commit_delay does. It stops doing so while they do not.
type commitQueue struct {
	mu      sync.Mutex
	waiting []*queued
	// expected is how many will be waiting if all come back, and deadline how long they have.
	expected int
	deadline time.Time
	// complete, unless nil, is closed when they have.
	complete chan struct{}
	rest     int
}

func (c *commitQueue) add(q *queued) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = append(c.waiting, q)
	if c.complete != nil && len(c.waiting) >= c.expected {
		close(c.complete)
		c.complete = nil
	}
}

// take returns the next record's requests. Only one goroutine at a time may call it.
func (c *commitQueue) take() (group []*queued) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if patience := time.Until(c.deadline); c.rest == 0 && patience > 0 && len(c.waiting) < c.expected {
		c.awaitExpected(patience)
	}
	c.rest = max(c.rest-1, 0)
	group, c.waiting = c.waiting, nil
	return group
}

// awaitExpected gives up the lock while it waits.
func (c *commitQueue) awaitExpected(patience time.Duration) {
	complete, missing := make(chan struct{}), c.expected-len(c.waiting)
	c.complete = complete
	c.mu.Unlock()
	select {
	case <-complete:
	case <-time.After(patience):
	}
	c.mu.Lock()
	c.complete = nil
	if stillMissing := c.expected - len(c.waiting); 2*stillMissing > missing {
		c.rest = restAfterMiss
	}
}

// release tells a group how its record went. took is how long that was in the writing.
func (c *commitQueue) release(group []*queued, failure error, took time.Duration) {
	const longestDelay = 5 * time.Millisecond
	c.mu.Lock()
	c.expected, c.deadline = len(c.waiting)+len(group), time.Now().Add(min(took, longestDelay))
	c.mu.Unlock()
	for _, q := range group {
		q.failure = failure
		close(q.done)
	}
}
