package exchange

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// writesAtOnce keeps the disk busy while the producers go on, and is all that they may get ahead of it.
const writesAtOnce = 2

// relieve has the oldest queued chunks written out in the background, while memory is wanted back.
func (q *Queue) relieve() error {
	for {
		if wanted, err := q.spiller.Wanted(); !wanted {
			return err
		}
		oldest := q.claimOldest()
		if oldest == nil {
			return nil
		}
		select {
		case q.writes <- struct{}{}:
		default:
			_ = q.task.Pool.Block(func() error { q.writes <- struct{}{}; return nil })
		}
		q.writing.Go(func() {
			defer func() { <-q.writes }()
			if err := write(oldest); err != nil {
				q.fail(err)
			}
		})
	}
}

func write(p *queuedChunk) (err error) {
	defer sqlerr.Recover(&err)
	defer p.evicted.Store(true)
	return p.Spill()
}

// fail wakes the producers and the readers, and gives them the error.
func (q *Queue) fail(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failure = cmp.Or(q.failure, err)
	q.announce()
}

// claimOldest spares a queued chunk that is about to be taken, unless too many are in memory.
func (q *Queue) claimOldest() *queuedChunk {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.resident) == 0 || q.failure != nil {
		return nil
	}
	oldest := q.resident[0]
	awaitedBy := func(consuming bool) bool {
		return slices.ContainsFunc(q.readers, func(r *Reader) bool {
			return r.isConsuming() == consuming && slices.Contains(r.backlog[max(0, len(r.backlog)-len(q.resident)):], oldest)
		})
	}
	if q.bytes <= 2*window && (!awaitedBy(false) || !q.complete && awaitedBy(true)) {
		return nil
	}
	q.resident, q.bytes = q.resident[1:], q.bytes-oldest.Size
	return oldest
}
