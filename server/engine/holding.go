package engine

import (
	"context"

	"github.com/shoaldb/shoal/sql/value/memory"
)

// About what each of these takes, beside its texts. A lock takes most of it on the leader.
const (
	executionBytes = 8 << 10
	savepointBytes = 256
	lockBytes      = 512
)

// held has the backend's own parts of its Holding.
type held struct{ settings, savepoints, locks, stored memory.Part }

// holdLocks is asked before the session takes another advisory lock.
func (b *Backend) holdLocks() error {
	return b.Holding.Resize(&b.held.locks, (b.locks.Count()+1)*lockBytes)
}

// holdStored is asked before a statement's writes are kept.
func (x *Execution) holdStored() error {
	return x.Holding.Resize(&x.held.stored, x.temporary.Size(x.tx.store))
}

// recount is for the end of a transaction, which may have let go of anything.
func (b *Backend) recount() {
	b.Holding.Set(&b.held.savepoints, 0)
	b.Holding.Set(&b.held.settings, b.settings.Load().Size())
	b.Holding.Set(&b.held.locks, b.locks.Count()*lockBytes)
	b.Holding.Set(&b.held.stored, b.temporary.Size(nil))
}

// SavepointAfter returns the present, for a caller that keeps it together with an earlier point and all before that.
func (t *Transaction) SavepointAfter(earlier Savepoint) (Savepoint, error) {
	now := t.Savepoint()
	now.held = earlier.held + savepointBytes
	if now.settings != earlier.settings {
		now.held += now.settings.Size()
	}
	return now, t.backend.Holding.Resize(&t.backend.held.savepoints, now.held)
}

// Size estimates the heap that keeping a started statement takes: its syntax, its plan and its arguments.
func (x *Execution) Size() int {
	size := executionBytes + 2*x.request.Statement.Size()
	for _, argument := range x.arguments {
		size += 2 * len(argument.Bytes)
	}
	return size
}

// Interruptibly is Execution.Watch for work that comes before there is one, as parsing does.
func (b *Backend) Interruptibly(work func(context.Context) error) error {
	x := &Execution{Backend: b}
	x.ctx, x.cancel = context.WithCancelCause(b.ctx)
	defer x.Cancel()
	return x.Watch(func() error { return work(x.ctx) })
}
