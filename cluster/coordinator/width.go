package coordinator

import (
	"slices"

	"github.com/shoaldb/shoal/sql/plan"
)

// narrowBroadcasts has a fragment that only broadcasts a table run just where there are blocks of it.
func (l *layout) narrowBroadcasts() {
	doesMore := func(node plan.Node) bool {
		switch node := node.(type) {
		case *plan.Scan:
			return node.Table() == nil
		case *plan.Exchange:
			return node.Kind != plan.Broadcast
		case *plan.Filter, *plan.Project:
			return false
		}
		return true
	}
	for id, fragment := range l.fragments {
		if id == 0 || len(fragment.Peers) == 1 || contains(fragment.Root, doesMore) {
			continue
		}
		table := scansOf(fragment.Root)[0].ID
		busy := slices.DeleteFunc(slices.Clone(fragment.Peers), func(peer plan.Peer) bool { return len(l.shares[peer][table]) == 0 })
		if len(busy) == 0 {
			busy = fragment.Peers[:1]
		}
		l.fragments[id].Peers = busy
	}
}
