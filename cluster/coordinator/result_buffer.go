package coordinator

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// resultBufferSize is how many bytes of a result are buffered before the first is sent.
const resultBufferSize = 1 << 20

// resultBuffer keeps the start of an attempt's result from the client, so that the query can still be retried.
type resultBuffer struct {
	emit    pipeline.Push
	rows    *vector.Table
	flushed bool
}

func newResultBuffer(root plan.Node, emit pipeline.Push, wanted bool) *resultBuffer {
	if !wanted {
		return &resultBuffer{emit: emit, flushed: true}
	}
	return &resultBuffer{emit: emit, rows: vector.NewTable(plan.Types(root.Columns()), nil)}
}

func (r *resultBuffer) push(b *vector.Batch) error {
	if r.flushed {
		return r.emit(b)
	}
	// Rows count too, since they may have no columns.
	r.rows.Append(b)
	if r.rows.Size()+r.rows.Len < resultBufferSize {
		return nil
	}
	return r.flush()
}

func (r *resultBuffer) flush() error {
	rows := r.rows.Batch()
	r.rows, r.flushed = nil, true
	return new(pipeline.Slicer).Push(r.emit, rows)
}

// finish emits what is still buffered, unless the attempt has failed.
func (r *resultBuffer) finish(failure error) error {
	if failure != nil || r.flushed {
		return failure
	}
	return r.flush()
}
