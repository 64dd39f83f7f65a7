package exchange

import (
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	// A chunk for the network is about the size at which gRPC is fastest, and
	// one for a shared CTE is a size worth a write to disk.
	networkChunkSize = 448 << 10
	sharedChunkSize  = 1536 << 10
	// outboxBudget bounds the rows that an exchange is gathering into chunks on one node, and
	// those of one chunk from each sender, however many workers and nodes there are.
	outboxBudget = 8 << 20
	// To keep within it, workers share outboxes sooner than make chunks smaller than this.
	smallChunkSize = 128 << 10
)

// Multicast returns the sink that gives every row to every reader.
func (q *Queue) Multicast(columns []types.Type) pipeline.Sink {
	return q.toAll(columns, sharedChunkSize)
}

// Sink returns the sink of an Exchange that runs on so many nodes. The queue's readers are its Receivers, in order.
func (q *Queue) Sink(node *plan.Exchange, senders int) pipeline.Sink {
	if node.Kind == plan.Gather || node.Kind == plan.Broadcast {
		return q.broadcast(node, senders)
	}
	return q.hash(node, senders)
}

func (q *Queue) broadcast(node *plan.Exchange, senders int) pipeline.Sink {
	return q.toAll(plan.Types(node.Columns()), min(networkChunkSize, outboxBudget/max(senders, q.task.Workers())))
}

func (q *Queue) toAll(columns []types.Type, size int) pipeline.Sink {
	return func(w *pipeline.Worker) pipeline.LocalSink {
		o := &outbox{queue: q, columns: columns, to: q.readers, size: size}
		w.OnFlush(o.Close)
		return o
	}
}

// newLanes returns sets of outboxes, each with one for each reader: a set for each worker, if the budget allows.
func (q *Queue) newLanes(columns []types.Type, senders int) [][]outbox {
	workers, readers := q.task.Workers(), len(q.readers)
	size := min(max(outboxBudget/(workers*readers), smallChunkSize), networkChunkSize, outboxBudget/max(readers, senders))
	lanes := make([][]outbox, min(workers, outboxBudget/(readers*size)))
	for lane := range lanes {
		lanes[lane] = make([]outbox, readers)
		for i := range readers {
			lanes[lane][i] = outbox{queue: q, columns: columns, to: q.readers[i : i+1], size: size}
		}
	}
	return lanes
}

// outbox gathers rows for some readers into chunks. It is safe for concurrent use.
type outbox struct {
	queue   *Queue
	columns []types.Type
	to      []*Reader
	size    int

	mu   sync.Mutex
	rows *vector.CodedTable
	// full guesses at the bytes that each column of a chunk will have. Without it they would double their way to twice that.
	full []int
}

func (o *outbox) Push(b *vector.Batch) error {
	return o.send(o.fill(func(t *vector.CodedTable) { t.Append(b) }))
}

func (o *outbox) pushRows(b *vector.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	return o.send(o.fill(func(t *vector.CodedTable) { t.AppendRows(b.Columns, rows) }))
}

// fill has add append some rows, and gives up all that there are if they make a chunk.
func (o *outbox) fill(add func(*vector.CodedTable)) (rows *vector.CodedTable) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rows == nil {
		o.rows = o.queue.spiller.NewCodedTable(o.columns)
		o.reserve()
	}
	add(o.rows)
	// Rows count too, since they may have no columns.
	used := o.rows.Size() + o.rows.Len
	if used < o.size {
		if o.full == nil && used >= o.size/4 {
			o.guess(used)
			o.reserve()
		}
		return nil
	}
	o.guess(used)
	rows, o.rows = o.rows, nil
	return rows
}

func (o *outbox) guess(used int) {
	const margin = 1.1
	o.full = o.full[:0]
	for i := range o.columns {
		o.full = append(o.full, int(margin*float64(o.rows.DataSize(i))*float64(max(o.size, used))/float64(used)))
	}
}

func (o *outbox) reserve() {
	for i, size := range o.full {
		o.rows.ReserveData(i, size)
	}
}

func (o *outbox) Close() error {
	o.mu.Lock()
	rows := o.rows
	o.rows, o.full = nil, nil // what follows may be cut short too
	o.mu.Unlock()
	return o.send(rows)
}

func (o *outbox) send(rows *vector.CodedTable) error {
	if rows == nil {
		return nil
	}
	return o.queue.put(o.queue.spiller.NewChunk(o.columns, rows), o.to)
}
