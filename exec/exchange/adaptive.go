package exchange

import (
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Choice is what one node knows of how an adaptive exchange's rows travel. It is safe for concurrent use.
//
// Each sender broadcasts until it finds the rows too many, and hashes from then on. Either way a row reaches the
// receiver that its hash names, once. A stream ends by saying whether its sender knows of any hashing, so every
// receiver that has read them all comes to the same answer, and nobody has to be asked.
type Choice struct {
	hashed   atomic.Bool
	received atomic.Int64
}

// Hashed reports whether some sender is known to have hashed.
func (c *Choice) Hashed() bool { return c.hashed.Load() }

// SetHashed records that one has.
func (c *Choice) SetHashed() { c.hashed.Store(true) }

// Count returns out, with the rows that this node receives counted on their way to it.
func (c *Choice) Count(out pipeline.Sink) pipeline.Sink {
	return pipeline.Through(out, func(next pipeline.LocalSink) pipeline.Push {
		return func(b *vector.Batch) error {
			c.received.Add(weight(b))
			return next.Push(b)
		}
	})
}

// weight counts rows as well as bytes, since they may have no columns.
func weight(b *vector.Batch) int64 { return int64(max(b.Size(), b.Len)) }

// AdaptiveSink is Sink for an exchange that is Adaptive.
func (q *Queue) AdaptiveSink(node *plan.Exchange, senders int, choice *Choice) pipeline.Sink {
	if node.Kind == plan.Broadcast {
		return q.broadcastUpTo(node, senders, choice)
	}
	h := &holding{queue: q, columns: plan.Types(node.Columns()), choice: choice, room: min(node.Limit/int64(senders), window)}
	q.withheld = h
	hash := q.hash(node, senders)
	return pipeline.Through(hash, func(router pipeline.LocalSink) pipeline.Push {
		return func(b *vector.Batch) error { return h.push(b, router) }
	})
}

// broadcastUpTo goes by what this node has received, since that has the rows of all the senders.
func (q *Queue) broadcastUpTo(node *plan.Exchange, senders int, choice *Choice) pipeline.Sink {
	broadcast, hash := q.broadcast(node, senders), q.hash(node, senders)
	var sent atomic.Int64
	return func(w *pipeline.Worker) pipeline.LocalSink {
		return pipeline.Switch(broadcast(w), func(b *vector.Batch) (pipeline.LocalSink, error) {
			if !choice.Hashed() && max(sent.Load(), choice.received.Load()) <= node.Limit {
				sent.Add(weight(b))
				return nil, nil
			}
			choice.SetHashed()
			return hash(w), nil
		})
	}
}

// holding keeps back the first rows of an exchange that was planned to hash. If those are all, they are broadcast.
type holding struct {
	queue   *Queue
	columns []types.Type
	choice  *Choice

	mu   sync.Mutex
	room int64
	rows *vector.CodedTable
}

func (h *holding) push(b *vector.Batch, router pipeline.LocalSink) error {
	kept, earlier := h.keep(b)
	if kept {
		return nil
	}
	if earlier != nil {
		defer earlier.Free()
		if err := new(pipeline.Slicer).Push(router, earlier.Batch()); err != nil {
			return err
		}
	}
	return router.Push(b)
}

// keep takes a batch if there is room. Otherwise it gives up the earlier rows, if it still has them.
func (h *holding) keep(b *vector.Batch) (kept bool, earlier *vector.CodedTable) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.room -= weight(b)
	if h.room < 0 || h.choice.Hashed() {
		h.choice.SetHashed()
		earlier, h.rows = h.rows, nil
		return false, earlier
	}
	if h.rows == nil {
		h.rows = h.queue.spiller.NewCodedTable(h.columns)
	}
	h.rows.Append(b)
	return true, nil
}

// release broadcasts what is still held, once the workers have finished.
func (h *holding) release() error {
	if h == nil || h.rows == nil {
		return nil
	}
	return h.queue.put(h.queue.spiller.NewChunk(h.columns, h.rows), h.queue.readers)
}
