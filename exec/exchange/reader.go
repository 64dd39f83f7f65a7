package exchange

import (
	"cmp"
	"time"
)

// Reader is one destination of a queue. Several workers may take from it at once.
type Reader struct {
	queue    *Queue
	backlog  []*parcel
	bytes    int
	starving int // workers waiting for a chunk
	lastTook time.Time
	left     bool
}

func (r *Reader) isConsuming() bool {
	return !r.left && (r.starving > 0 || time.Since(r.lastTook) < patience)
}

// take waits for the next parcel, which the caller must finish. It returns nil
// at the end, and when the reader has left or stop is closed.
func (r *Reader) take(stop <-chan struct{}) (*parcel, error) {
	q := r.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if r.starving++; len(r.backlog) == 0 {
		q.announce()
	}
	for len(r.backlog) == 0 && !q.ended && q.failure == nil && !r.left && !isClosed(stop) && q.task.Err() == nil {
		q.awaitChange(nil, stop)
	}
	r.starving--
	if err := q.task.Err(); err != nil || q.failure != nil {
		return nil, cmp.Or(q.failure, err)
	}
	if len(r.backlog) == 0 {
		return nil, nil
	}
	p := r.backlog[0]
	r.backlog, r.bytes, r.lastTook = r.backlog[1:], r.bytes-p.Size, time.Now()
	q.announce()
	return p, nil
}

func (r *Reader) finish(p *parcel) {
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
	r.backlog, r.bytes, r.left = nil, 0, true
	q.announce()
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
