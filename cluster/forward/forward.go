// Package forward carries commits from the other nodes to the leader. See package leader for the protocol.
package forward

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/storage/txn"
)

var relay = transport.Method[txn.Forwarded, txn.Outcome]{Name: "log.Relay"}

// Connect has a node's commits go through the leader, and lets it lead. It must come before the transport serves.
func Connect(transactions *txn.Manager, members *member.Cluster, t *transport.Transport) {
	relay.Handle(t, func(ctx context.Context, commit txn.Forwarded) (txn.Outcome, error) {
		return transactions.Relay(ctx, commit), nil
	})
	transactions.Join(peers{members, t})
}

type peers struct {
	members   *member.Cluster
	transport *transport.Transport
}

func (p peers) Self() string { return string(p.members.Self().ID) }

func (p peers) Forward(ctx context.Context, node string, commit txn.Forwarded) (txn.Outcome, error) {
	live := p.members.Live()
	at := slices.IndexFunc(live, func(m member.Member) bool { return string(m.ID) == node })
	// Another version might check for other conflicts.
	if at < 0 || live[at].Version != p.members.Self().Version {
		return txn.Outcome{Verdict: txn.Declined}, nil
	}
	return relay.Call(ctx, p.transport, live[at], commit)
}
