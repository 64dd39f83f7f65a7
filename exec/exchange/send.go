package exchange

import (
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	// A chunk for the network is about the size at which gRPC is fastest, and
	// one for a shared CTE is a size worth a write to disk.
	networkChunkSize = 448 << 10
	sharedChunkSize  = 1536 << 10
)

// Multicast returns the sink that gives every row to every reader.
func (q *Queue) Multicast(columns []types.Type) pipeline.Sink {
	return q.toAll(columns, sharedChunkSize)
}

// Sink returns the sink of an Exchange. The queue's readers are its Receivers, in order.
func (q *Queue) Sink(node *plan.Exchange) pipeline.Sink {
	columns := plan.Types(node.Columns())
	if node.Kind == plan.Gather || node.Kind == plan.Broadcast {
		return q.toAll(columns, networkChunkSize)
	}
	route := make([]int, len(node.Route))
	for i, peer := range node.Route {
		route[i] = slices.Index(node.Receivers, peer)
	}
	return func(w *pipeline.Worker) pipeline.LocalSink {
		r := &router{keys: expr.Compile(q.task.Env, node.Keys, node.Columns()), route: route, rows: make([][]int32, len(q.readers))}
		for i := range q.readers {
			r.outboxes = append(r.outboxes, &outbox{queue: q, columns: columns, to: q.readers[i : i+1], size: networkChunkSize})
		}
		w.OnFlush(r.Close)
		return r
	}
}

func (q *Queue) toAll(columns []types.Type, size int) pipeline.Sink {
	return func(w *pipeline.Worker) pipeline.LocalSink {
		o := &outbox{queue: q, columns: columns, to: q.readers, size: size}
		w.OnFlush(o.Close)
		return o
	}
}

// outbox gathers one worker's rows for some readers into chunks.
type outbox struct {
	queue   *Queue
	columns []types.Type
	to      []*Reader
	size    int
	rows    *vector.Table
	// full is how many bytes of each column the last chunk had, as a guess at the next.
	full []int
}

func (o *outbox) table() *vector.Table {
	if o.rows == nil {
		o.rows = o.queue.spiller.NewTable(o.columns)
		for i, size := range o.full {
			o.rows.Columns[i].ReserveBytes(size)
		}
	}
	return o.rows
}

func (o *outbox) Push(b *vector.Batch) error {
	o.table().Append(b)
	return o.sendIfFull()
}

func (o *outbox) sendIfFull() error {
	// Rows count too, since they may have no columns.
	if o.rows.Size()+o.rows.Len < o.size {
		return nil
	}
	o.full = o.full[:0]
	for _, column := range o.rows.Batch().Columns {
		o.full = append(o.full, len(column.Data))
	}
	return o.Close()
}

func (o *outbox) Close() error {
	if o.rows == nil {
		return nil
	}
	chunk := o.queue.spiller.NewChunk(o.columns, o.rows)
	o.rows = nil
	return o.queue.put(chunk, o.to)
}

// router deals one worker's rows to outboxes by the hash of their keys.
type router struct {
	keys     *expr.Program
	route    []int
	outboxes []*outbox
	hasher   vector.Hasher
	rows     [][]int32
}

func (r *router) Push(b *vector.Batch) error {
	keys, err := r.keys.Eval(b)
	if err != nil {
		return err
	}
	route, dealt, place := r.route, r.rows, vector.NewModulus(len(r.route))
	for row, hash := range r.hasher.Hash(keys, b.Len) {
		rows := &dealt[route[place.Of(hash)]]
		*rows = append(*rows, int32(row))
	}
	for i, o := range r.outboxes {
		if len(r.rows[i]) == 0 {
			continue
		}
		o.table().AppendRows(b.Columns, r.rows[i])
		r.rows[i] = r.rows[i][:0]
		if err := o.sendIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (r *router) Close() error {
	for _, o := range r.outboxes {
		if err := o.Close(); err != nil {
			return err
		}
	}
	return nil
}
