package engine

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// notices keeps a statement that is bound again from repeating its messages.
type notices struct {
	// bound has the messages that binding has given, of which the first so many are from before the present binding.
	bound   []string
	earlier int
}

func (n *notices) rewind() { n.earlier = len(n.bound) }

// notifyOnce sends a message unless an earlier binding of the statement has.
func (x *Execution) notifyOnce(severity bind.Severity, notice *sqlerr.Error) {
	if n := &x.notices; !slices.Contains(n.bound[:n.earlier], notice.Message) {
		n.bound = append(n.bound, notice.Message)
		x.Notify(severity, notice)
	}
}

// warn sends a warning from a worker, which may use the client only in its execution's turn.
func (v *view) warn(ctx context.Context, warning *sqlerr.Error) {
	if v.routineOwner == nil {
		select {
		case v.x.turn <- struct{}{}:
			defer func() { <-v.x.turn }()
		case <-ctx.Done():
			return
		}
	}
	v.Notify(bind.Warning, warning)
}
