package txn

import (
	"context"
	"sync"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/state"
)

const (
	// probesPerTrip is how many probes start in the time that one takes, while statements keep arriving.
	// A statement so waits an eighth of a round trip longer, on average, than with a probe of its own.
	probesPerTrip = 4
	// A store that answers within fastTrip is probed at once, and one record at a time.
	fastTrip = 2 * time.Millisecond
	// maxProbeGap keeps one stalled request from delaying the probes after it.
	maxProbeGap = 20 * time.Millisecond
	// For busyFor after a probe has found a record, each asks for busyWidth records at once. It then sees
	// both the new records and the end of the log in one round trip.
	busyFor, busyWidth = time.Second, 3
)

// probe is one search for the end of the log. It serves the callers that arrived before it started.
type probe struct {
	done chan struct{}
	err  error
	// abandoned is set if it says nothing of the store, because the caller that ran it gave up.
	abandoned bool
}

// prober paces a manager's probes.
type prober struct {
	mu sync.Mutex
	// next has not started yet, or is nil.
	next    *probe
	running int
	// trip is a moving average of the time that the store takes to answer.
	trip                 time.Duration
	lastStart, lastFound time.Time
}

// Latest returns a snapshot with every commit that any node had acknowledged when it was called.
// That usually takes one round trip to the store, which concurrent callers share.
func (m *Manager) Latest(ctx context.Context) (*state.Snapshot, error) {
	for {
		p, delay, first := m.probes.join()
		if first {
			m.runProbe(ctx, p, delay)
		}
		select {
		case <-p.done:
		case <-ctx.Done():
		}
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case p.err == nil:
			return m.Head(), nil
		case !p.abandoned:
			return nil, p.err
		}
	}
}

// runProbe runs on the goroutine of the probe's first caller, since handing it to another would cost a directory more than the probe.
func (m *Manager) runProbe(ctx context.Context, p *probe, delay time.Duration) {
	time.Sleep(delay)
	m.probes.start()
	defer m.probes.finish(p)
	defer sqlerr.Recover(&p.err)
	p.err = m.catchUp(ctx)
	// A writer looks for lost records before each of its own, so while one is at work the readers need not.
	if p.err == nil && len(m.writing) == 0 {
		p.err = m.checkEnd(ctx, m.Head(), beforeReading)
	}
	p.abandoned = ctx.Err() != nil
}

// join returns a probe that has not started. The first to join must run it, after the delay.
func (r *prober) join() (p *probe, delay time.Duration, first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next != nil {
		return r.next, 0, false
	}
	r.next = &probe{done: make(chan struct{})}
	if r.running > 0 && r.trip > fastTrip {
		delay = min(r.trip/probesPerTrip, maxProbeGap) - time.Since(r.lastStart)
	}
	return r.next, delay, true
}

func (r *prober) start() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.next, r.lastStart = nil, time.Now()
	r.running++
}

func (r *prober) finish(p *probe) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running--
	close(p.done)
}

// observe is told of each round trip, and of how many records it found.
func (r *prober) observe(took time.Duration, found int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trip += (took - r.trip) / 8
	if found > 0 {
		r.lastFound = time.Now()
	}
}

// width returns how many records to ask for at once.
func (r *prober) width() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.trip > fastTrip && time.Since(r.lastFound) < busyFor {
		return busyWidth
	}
	return 1
}
