package coordinator

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/sql/plan"
)

// unreachable is the peers that one node has failed to call during an attempt. It is safe for concurrent use.
type unreachable struct {
	mu    sync.Mutex
	peers []plan.Peer
}

// called notes whether a call failed for want of a connection to the peer, and returns its error.
func (p *participant) called(peer plan.Peer, err error) error {
	if transport.IsLossOf(err, p.nodes[peer]) {
		p.unreachable.mu.Lock()
		defer p.unreachable.mu.Unlock()
		if !slices.Contains(p.unreachable.peers, peer) {
			p.unreachable.peers = append(p.unreachable.peers, peer)
		}
	}
	return err
}

func (u *unreachable) list() []plan.Peer {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.peers)
}

// lostNodes returns the nodes that the next attempt must do without.
func (a *attempt) lostNodes() (lost []member.ID) {
	for _, peer := range toLeaveOut(a.peers, a.self) {
		lost = append(lost, a.nodes[peer].ID)
	}
	return lost
}

// toLeaveOut returns the peers that the coordinator has lost, and one of each two others that could not reach each
// other: whichever had more such failures, or else the one that was called.
func toLeaveOut(peers []peerState, coordinator plan.Peer) (lost []plan.Peer) {
	failures := make([]int, len(peers))
	for caller, state := range peers {
		if state.lost {
			lost = append(lost, plan.Peer(caller))
		}
		for _, called := range state.report.Unreachable {
			failures[caller]++
			failures[called]++
		}
	}
	for caller := range plan.Peer(len(peers)) {
		for _, called := range peers[caller].report.Unreachable {
			switch {
			case slices.Contains(lost, caller) || slices.Contains(lost, called):
			case called == coordinator || caller != coordinator && failures[caller] > failures[called]:
				lost = append(lost, caller)
			default:
				lost = append(lost, called)
			}
		}
	}
	return lost
}
