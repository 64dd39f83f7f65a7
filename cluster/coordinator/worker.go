package coordinator

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/arrowio"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// worker is the transport.Handler: what this node does when the others ask.
type worker struct{ *Coordinator }

// errDropped counts as a lost node. Whoever still asks about the attempt has not heard that it is over.
func (w worker) errDropped() error {
	return sqlerr.New(sqlerr.SystemError, "node %q lost the query's coordinator", w.config.Members.Self().Name)
}

func (w worker) Hold(ctx context.Context, request []byte) (func() []byte, error) {
	var o order
	if err := json.Unmarshal(request, &o); err != nil {
		return nil, err
	}
	shipped, err := decodePlan(o.Plan)
	if err != nil {
		return nil, err
	}
	// To the nodes that pull from this one, a broken call must not look like a user's cancel.
	running, drop := context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { drop(w.errDropped()) })
	p := w.startPart(running, o.Attempt, o.Nodes, exec.Spec{Fragments: shipped.Fragments, Self: o.Self, Facts: shipped.Facts, Shares: o.Shares})
	return func() []byte {
		drop(w.errDropped())
		encoded, _ := json.Marshal(w.endPart(p)) // strings and integers cannot fail
		return encoded
	}, nil
}

func (w worker) Stream(ctx context.Context, request []byte, send transport.Sender) (rows int64, err error) {
	var t ticket
	if err := json.Unmarshal(request, &t); err != nil {
		return 0, err
	}
	p := w.findPart(t.Attempt)
	if p == nil {
		return 0, w.errDropped()
	}
	encoder := arrowio.NewEncoder(p.columnsOf(t.Fragment))
	err = p.Serve(ctx, t.Fragment, t.Receiver, func(batch *vector.Batch) error {
		rows += int64(batch.Len)
		return send(func(buffer []byte) []byte { return encoder.Append(buffer, batch) })
	})
	return rows, err
}

// Answer ignores news of an attempt that has ended here.
func (w worker) Answer(ctx context.Context, kind string, request []byte) (_ []byte, err error) {
	switch kind {
	case askDecline:
		var t ticket
		err = json.Unmarshal(request, &t)
		if p := w.findPart(t.Attempt); p != nil && err == nil {
			err = p.Decline(t.Fragment, t.Receiver)
		}
	case askFilter:
		attempt, report, _ := bytes.Cut(request, []byte(" "))
		if p := w.findPart(attemptID(attempt)); p != nil {
			err = p.Deliver(report)
		}
	case askQuestion:
		return w.config.Answer(ctx, string(request))
	default:
		err = sqlerr.Unsupported("the request %q from a peer", kind)
	}
	return nil, err
}
