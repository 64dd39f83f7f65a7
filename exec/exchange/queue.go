// Package exchange moves rows between fragments, and to the readers of a shared CTE.
//
// Both go through a Queue at the sender, which has a backlog for each reader.
// A reader that is consuming paces the producers. One that is not, because it is
// waiting for something else or has not started, must not: what it waits for may
// be another reader of the same queue. Its backlog grows, and goes to disk oldest
// first. Producers stop for it only while no other reader wants more.
package exchange

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
)

// ErrUnwanted stops a producer whose readers have all left.
var ErrUnwanted = errors.New("every reader has left")

const (
	// window is how far, in bytes, producers run ahead of a reader that is consuming.
	window = 4 << 20
	// wholeWindow is the same for all such readers together.
	wholeWindow = 2 * window
	// A reader that has taken nothing for this long is not consuming.
	idleAfter = 50 * time.Millisecond
)

// Queue carries chunks from many producers to a fixed set of readers. It is safe for concurrent use.
type Queue struct {
	task    *pipeline.Task
	spiller *spill.Spiller
	// writes has a token for each queued chunk that is on its way to disk.
	writes  chan struct{}
	writing sync.WaitGroup
	// withheld, unless nil, has rows that the producer queues last.
	withheld *holding

	mu      sync.Mutex
	taken   signal // for the producers: a reader has taken a chunk, wants one, or has left
	readers []*Reader
	// resident lists the queued chunks that are in memory, oldest first.
	resident []*queuedChunk
	bytes    int // of those
	rows     int // of all the queued chunks that someone has yet to finish
	peakRows int
	// complete is set when the producers have finished, and ended when the readers may know.
	complete, ended bool
	// failure is the queue's own. outcome is the producers', which a reader gets after the rows that came before it.
	failure, outcome error
}

// queuedChunk is a chunk, and how many readers have yet to finish with it.
type queuedChunk struct {
	*spill.Chunk
	readers int
	// share is its size divided among the readers that it was for.
	share   int
	evicted atomic.Bool
}

// NewQueue returns a queue whose memory and spilling are accounted to task. The caller must close it.
func NewQueue(task *pipeline.Task, class spill.Class, readers int) *Queue {
	q := &Queue{task: task, spiller: spill.NewSpiller(task, class), writes: make(chan struct{}, writesAtOnce)}
	for range readers {
		q.readers = append(q.readers, &Reader{queue: q})
	}
	return q
}

// Reader returns one of the readers.
func (q *Queue) Reader(i int) *Reader { return q.readers[i] }

// PeakRows returns the most rows that were ever waiting, in memory or on disk.
func (q *Queue) PeakRows() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.peakRows
}

// Close frees the spill file, once nobody uses the queue.
func (q *Queue) Close() { q.spiller.Close() }

// Settle is for the producer's last step. It writes out, if memory is wanted, what only idle readers will take.
func (q *Queue) Settle() error {
	if err := q.withheld.release(); err != nil {
		return err
	}
	q.mu.Lock()
	q.complete = true
	q.mu.Unlock()
	return q.relieve()
}

// End says that no more is coming: because that was all, or because of failure.
// It runs outside the pool.
func (q *Queue) End(failure error) {
	q.writing.Wait()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ended, q.outcome = true, failure
	q.announce()
}

// signal wakes those who wait for it. It is guarded by the queue's lock, and has a channel only while someone waits.
type signal struct{ raised chan struct{} }

func (s *signal) raise() {
	if s.raised != nil {
		close(s.raised)
		s.raised = nil
	}
}

// announce wakes the producers and every reader.
func (q *Queue) announce() {
	q.taken.raise()
	for _, r := range q.readers {
		r.given.raise()
	}
}

// await releases the lock until the signal is raised, the timeout fires, or stop is closed.
func (q *Queue) await(s *signal, timeout <-chan time.Time, stop <-chan struct{}) {
	if s.raised == nil {
		s.raised = make(chan struct{})
	}
	raised := s.raised
	q.mu.Unlock()
	defer q.mu.Lock()
	select {
	case <-raised:
	case <-timeout:
	case <-stop:
	case <-q.task.Env.Context.Done():
	}
}

// put gives a chunk to some readers, and then holds the producer back for as long as it should be.
func (q *Queue) put(chunk *spill.Chunk, to []*Reader) error {
	wait, err := q.enqueue(&queuedChunk{Chunk: chunk, readers: 1, share: chunk.Size / max(len(to), 1)}, to)
	if err == nil {
		err = q.relieve()
	}
	if err != nil || !wait {
		return err
	}
	return q.task.Wait(pipeline.ForReceiver, func() error {
		recheck := time.NewTicker(idleAfter / 2)
		defer recheck.Stop()
		q.mu.Lock()
		defer q.mu.Unlock()
		for {
			// Only a reader that turns idle does so without a signal.
			timeout := recheck.C
			if !slices.ContainsFunc(q.readers, (*Reader).isConsuming) {
				timeout = nil
			}
			if !q.mustWait() || q.failure != nil || q.task.Err() != nil {
				return q.task.Err()
			}
			q.await(&q.taken, timeout, nil)
		}
	})
}

func (q *Queue) enqueue(p *queuedChunk, to []*Reader) (wait bool, _ error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range to {
		if !r.left {
			r.backlog, r.bytes, r.shares = append(r.backlog, p), r.bytes+p.Size, r.shares+p.share
			p.readers++
			r.given.raise()
		}
	}
	q.resident, q.bytes, q.rows = append(q.resident, p), q.bytes+p.Size, q.rows+p.Rows
	q.peakRows = max(q.peakRows, q.rows)
	if q.release(p) {
		p.Free()
	}
	if q.deserted() {
		return false, ErrUnwanted
	}
	return q.mustWait(), q.failure
}

// mustWait is never true for long while a reader starves, which is what rules out deadlock.
func (q *Queue) mustWait() bool {
	behind, wanted := false, false
	all, paced := 0, 0
	for _, r := range q.readers {
		consuming := r.isConsuming()
		if consuming && r.bytes > window {
			return true
		} else if consuming {
			paced += r.shares
		}
		behind, wanted, all = behind || r.bytes > window, wanted || consuming, all+r.shares
	}
	return paced > wholeWindow || !wanted && (behind || all > wholeWindow)
}

// release reports whether that was the queued chunk's last reader, who should free it. Doing that
// under the lock would make everyone wait for a write in progress.
func (q *Queue) release(p *queuedChunk) (last bool) {
	p.readers--
	if p.readers > 0 {
		return false
	}
	if at := slices.Index(q.resident, p); at == 0 {
		q.resident, q.bytes = q.resident[1:], q.bytes-p.Size
	} else if at > 0 {
		q.resident, q.bytes = slices.Delete(q.resident, at, at+1), q.bytes-p.Size
	}
	q.rows -= p.Rows
	return true
}

func (q *Queue) deserted() bool {
	return !slices.ContainsFunc(q.readers, func(r *Reader) bool { return !r.left })
}
