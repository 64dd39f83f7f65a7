package distribute

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// gather brings the rows to the coordinator.
func (p *planner) gather(input placed) placed { return p.merge(input, nil) }

// merge is gather for rows that each peer has sorted. It keeps their order.
func (p *planner) merge(input placed, order []plan.SortKey) placed {
	if input.form == single {
		return input
	}
	exchange := p.send(input, &plan.Exchange{Kind: plan.Gather, Receivers: p.coordinator}, order)
	return placed{exchange, distribution{form: single}}
}

func (p *planner) broadcast(input placed) placed {
	exchange := p.send(input, &plan.Exchange{Kind: plan.Broadcast, Receivers: p.everyone}, nil)
	return placed{exchange, distribution{form: replicated}}
}

func (p *planner) shuffle(input placed, keys []*expr.Expr, route []plan.Peer) placed {
	exchange := p.send(input, &plan.Exchange{Kind: plan.Hash, Keys: keys, Route: route, Receivers: p.everyone}, nil)
	return placed{exchange, hashedBy(keys, route)}
}

// shuffleInto sends each row to where the rows with its keys are in another distribution.
func (p *planner) shuffleInto(input placed, keys []*expr.Expr, other distribution) placed {
	p.rely(other)
	moved := p.shuffle(input, keys, other.route)
	moved.scans = other.scans
	if other.scans != nil {
		moved.node.(*plan.Exchange).Kind = plan.Bucket
	}
	return moved
}

func (p *planner) send(input placed, exchange *plan.Exchange, order []plan.SortKey) plan.Node {
	exchange.Input, exchange.Rows = input.node, input.node.Info().Rows
	p.cuts[exchange] = cut{peers: p.holders(input.distribution), order: order}
	return exchange
}

// holders returns the peers that run an operator whose rows are distributed as d.
func (p *planner) holders(d distribution) []plan.Peer {
	if d.form == single {
		return p.coordinator
	}
	return p.everyone
}

// The lines of EXPLAIN that say whether an operator needed an exchange.
const (
	colocated    = "colocate: true"
	onOneNode    = "colocate: false (its input is on one node)"
	noKeys       = "colocate: false (it has no keys)"
	spreadUpsert = "colocate: false (the rows of a large upsert are spread by their keys)"
	otherKeys    = "colocate: false (its input is not distributed by its keys)"
)

// colocation returns the line for an operator that needs rows with equal keys on one peer.
func (p *planner) colocation(input placed, keys []expr.Column) string {
	switch {
	case input.form == single:
		return onOneNode
	case len(keys) == 0:
		return noKeys
	case !input.groups(keys):
		return otherKeys
	}
	return cmp.Or(p.obstacleTo(input.distribution), colocated)
}

// bringTogether acts on colocation's verdict, so that rows with equal keys are on one peer.
func (p *planner) bringTogether(node plan.Node, verdict string, input placed, keys []expr.Column) placed {
	note(node, verdict)
	switch verdict {
	case colocated, onOneNode:
		p.rely(input.distribution)
	case noKeys:
		input = p.gather(input)
	default:
		input = p.shuffleToFew(input, refs(keys))
	}
	return above(node, input)
}

// size estimates the bytes of a subtree's rows.
func (s placed) size() float64 {
	const stringWidth, numericWidth = 24, 8
	width := 0
	for _, column := range s.node.Columns() {
		switch {
		case column.Type.Is(types.KindNumeric):
			width += numericWidth
		case column.Type.Layout() == types.LayoutBytes:
			width += stringWidth
		default:
			width += column.Type.Layout().Width()
		}
	}
	return max(s.node.Info().Rows, 1) * float64(max(width, 1))
}
