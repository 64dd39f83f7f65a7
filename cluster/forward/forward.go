// Package forward carries commits, and calls for locks and sequences, between the leader and the other nodes. See package leader for the protocol.
package forward

import (
	"context"
	"errors"
	"slices"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/storage/txn"
)

var (
	relay    = transport.Method[txn.Forwarded, txn.Outcome]{Name: "log.Relay"}
	lockCall = transport.Method[txn.LockCall, txn.LockReply]{Name: "log.Lock"}
	draw     = transport.Method[txn.Draw, txn.Drawn]{Name: "log.Draw"}
	disowned = transport.Method[[]uint64, []uint64]{Name: "log.Disowned"}
)

var errNotLive = errors.New("no live node of this version has the name")

// Connect has a node's commits go through the leader, and lets it lead. It must come before the transport serves.
func Connect(transactions *txn.Manager, members *member.Cluster, t *transport.Transport) {
	relay.Handle(t, func(ctx context.Context, commit txn.Forwarded) (txn.Outcome, error) {
		return transactions.Relay(ctx, commit), nil
	})
	lockCall.Handle(t, func(ctx context.Context, call txn.LockCall) (txn.LockReply, error) {
		return transactions.ServeLocks(ctx, call), nil
	})
	draw.Handle(t, func(ctx context.Context, call txn.Draw) (txn.Drawn, error) {
		return transactions.ServeDraw(ctx, call), nil
	})
	disowned.Handle(t, func(_ context.Context, ids []uint64) ([]uint64, error) { return transactions.Disowned(ids), nil })
	transactions.Join(peers{members, t})
}

type peers struct {
	members   *member.Cluster
	transport *transport.Transport
}

func (p peers) Self() string { return string(p.members.Self().ID) }

func (p peers) Forward(ctx context.Context, node string, commit txn.Forwarded) (txn.Outcome, error) {
	outcome, err := call(ctx, p, relay, node, commit)
	if errors.Is(err, errNotLive) { // it was never sent
		return txn.Outcome{Verdict: txn.Declined}, nil
	}
	return outcome, err
}

func (p peers) Lock(ctx context.Context, node string, request txn.LockCall) (txn.LockReply, error) {
	return call(ctx, p, lockCall, node, request)
}

func (p peers) Draw(ctx context.Context, node string, request txn.Draw) (txn.Drawn, error) {
	return call(ctx, p, draw, node, request)
}

func (p peers) Disowned(ctx context.Context, node string, ids []uint64) ([]uint64, error) {
	return call(ctx, p, disowned, node, ids)
}

func call[Request, Reply any](ctx context.Context, p peers, method transport.Method[Request, Reply], node string, request Request) (reply Reply, _ error) {
	live := p.members.Live()
	at := slices.IndexFunc(live, func(m member.Member) bool { return string(m.ID) == node })
	// Another version might check for other conflicts.
	if at < 0 || live[at].Version != p.members.Self().Version {
		return reply, errNotLive
	}
	return method.Call(ctx, p.transport, live[at], request)
}
