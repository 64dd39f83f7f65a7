package coordinator

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/plan"
)

func TestWhichNodesAreLeftOut(t *testing.T) {
	type calls = map[int][]plan.Peer
	for _, c := range []struct {
		name       string
		dead, want []plan.Peer
		failed     calls
	}{
		{"a dead node", []plan.Peer{3}, []plan.Peer{3}, calls{1: {3}, 2: {3}}},
		{"a broken link", nil, []plan.Peer{2}, calls{1: {2}, 2: {1}}},
		{"a node that can call nobody", nil, []plan.Peer{4}, calls{4: {1, 2, 3}}},
		{"a node that cannot call the coordinator", nil, []plan.Peer{1}, calls{1: {0}}},
		{"two that the coordinator cannot call", nil, []plan.Peer{1, 2}, calls{0: {1, 2}}},
	} {
		peers := make([]peerState, 5)
		for i := range peers {
			peers[i].lost, peers[i].report.Unreachable = slices.Contains(c.dead, plan.Peer(i)), c.failed[i]
		}
		if got := toLeaveOut(peers, 0); !slices.Equal(got, c.want) {
			t.Errorf("%s: left out %v, want %v", c.name, got, c.want)
		}
	}
}
