package exchange

import (
	"cmp"
	"context"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Reader is one destination of a queue. Several workers may take from it at once.
type Reader struct {
	queue    *Queue
	backlog  []*queuedChunk
	bytes    int
	shares   int // of the backlog's chunks
	given    signal
	starving int // workers waiting for a chunk
	lastTook time.Time
	left     bool
}

func (r *Reader) isConsuming() bool {
	return !r.left && (r.starving > 0 || time.Since(r.lastTook) < idleAfter)
}

// readAhead is how many queued chunks are being loaded from disk at once.
const readAhead = 3

// Lend is the Source of the rows that are queued for r. Afterwards r has left.
func (r *Reader) Lend(ctx context.Context, lend func(PinnedBatch) error) error {
	defer r.Leave()
	var loading []<-chan loaded
	defer func() {
		for _, late := range loading {
			if l := <-late; l.err == nil {
				l.Release()
			}
		}
	}()
	for {
		for len(loading) == 0 || len(loading) < readAhead && r.nextIsOnDisk() {
			p, err := r.take(ctx.Done())
			if p == nil {
				return cmp.Or(err, context.Cause(ctx))
			}
			loading = append(loading, r.load(p))
		}
		next := <-loading[0]
		loading = loading[1:]
		if next.err != nil {
			return next.err
		}
		if err := lend(next.PinnedBatch); err != nil {
			return err
		}
	}
}

type loaded struct {
	PinnedBatch
	err error
}

func (r *Reader) nextIsOnDisk() bool {
	r.queue.mu.Lock()
	defer r.queue.mu.Unlock()
	return len(r.backlog) > 0 && r.backlog[0].evicted.Load()
}

// load opens a queued chunk, in the background if that takes reading it.
func (r *Reader) load(p *queuedChunk) <-chan loaded {
	result := make(chan loaded, 1)
	open := func() {
		var l loaded
		defer func() {
			if l.err != nil {
				r.finish(p)
			}
			result <- l
		}()
		defer sqlerr.Recover(&l.err)
		rows, done, err := p.Open()
		l = loaded{PinnedBatch{rows, func() { done(); r.finish(p) }}, err}
	}
	if p.evicted.Load() {
		go open()
	} else {
		open()
	}
	return result
}

// take waits for the next queued chunk, which the caller must finish. It returns nil
// at the end, and when the reader has left or stop is closed.
func (r *Reader) take(stop <-chan struct{}) (*queuedChunk, error) {
	q := r.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	r.starving++
	if len(r.backlog) == 0 {
		q.taken.raise()
	}
	for len(r.backlog) == 0 && !q.ended && q.failure == nil && !r.left && !isClosed(stop) && q.task.Err() == nil {
		q.await(&r.given, nil, stop)
	}
	r.starving--
	if err := q.task.Err(); err != nil || q.failure != nil {
		return nil, cmp.Or(q.failure, err)
	}
	if len(r.backlog) == 0 {
		return nil, q.outcome
	}
	p := r.backlog[0]
	r.backlog, r.bytes, r.shares, r.lastTook = r.backlog[1:], r.bytes-p.Size, r.shares-p.share, time.Now()
	q.taken.raise()
	return p, nil
}

func (r *Reader) finish(p *queuedChunk) {
	r.queue.mu.Lock()
	last := r.queue.release(p)
	r.queue.mu.Unlock()
	if last {
		p.Free()
	}
}

// Leave drops the reader's backlog and all that would follow, and reports whether
// every reader has now left. Leaving twice is harmless.
func (r *Reader) Leave() (last bool) {
	q := r.queue
	q.mu.Lock()
	backlog := r.backlog
	r.backlog, r.bytes, r.shares, r.left = nil, 0, 0, true
	r.given.raise()
	q.taken.raise()
	last = q.deserted()
	q.mu.Unlock()
	for _, p := range backlog {
		r.finish(p)
	}
	return last
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
