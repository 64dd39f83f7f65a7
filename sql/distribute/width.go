package distribute

import (
	"fmt"
	"math"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// An exchange has a stream from each sender to each receiver, which in a large cluster can cost more than its rows do.
const (
	// LeastWidth is the nodes that take part however small the estimate, since that may be wrong.
	LeastWidth = 4
	// bytesPerPeer is the least work that repays one more receiver.
	bytesPerPeer = 256 << 10
)

// shuffleToFew is shuffle to as many peers as the rows repay. Those start at the coordinator, so that they differ between queries.
func (p *planner) shuffleToFew(input placed, keys []*expr.Expr) placed {
	width := max(LeastWidth, math.Ceil(input.size()/bytesPerPeer))
	if !(width < float64(len(p.everyone))) {
		return p.shuffle(input, keys, p.everyone)
	}
	few := make([]plan.Peer, int(width))
	for i := range few {
		few[i] = p.everyone[(int(p.coordinator[0])+i)%len(p.everyone)]
	}
	moved := p.shuffle(input, keys, few)
	moved.node.(*plan.Exchange).Receivers = few
	if !p.concealed {
		note(moved.node, fmt.Sprintf("receivers: %d of %d nodes", len(few), len(p.everyone)))
	}
	moved.obstacle = "colocate: false (its input is on only some of the nodes)"
	return moved
}
