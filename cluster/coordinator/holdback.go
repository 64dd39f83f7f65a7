package coordinator

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// holdbackSize is the bytes of a result that can be taken back if a node is lost.
const holdbackSize = 1 << 20

// holdback keeps the start of an attempt's result from the client, so that the query can still be retried.
type holdback struct {
	emit     pipeline.Push
	held     *vector.Table
	released bool
}

func newHoldback(root plan.Node, emit pipeline.Push, wanted bool) *holdback {
	if !wanted {
		return &holdback{emit: emit, released: true}
	}
	return &holdback{emit: emit, held: vector.NewTable(plan.Types(root.Columns()), nil)}
}

func (h *holdback) push(b *vector.Batch) error {
	if h.released {
		return h.emit(b)
	}
	// Rows count too, since they may have no columns.
	if h.held.Append(b); h.held.Size()+h.held.Len < holdbackSize {
		return nil
	}
	return h.release()
}

func (h *holdback) release() error {
	rows := h.held.Batch()
	h.held, h.released = nil, true
	return new(pipeline.Slicer).Push(h.emit, rows)
}

// finish emits what is still held, unless the attempt has failed.
func (h *holdback) finish(failure error) error {
	if failure != nil || h.released {
		return failure
	}
	return h.release()
}
