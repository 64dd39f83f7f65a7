package distribute

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// placeWith leaves the producer's rows on the peers that make them. Its readers may
// land in any fragments, none of which is sure to start, so it gets one of its own.
func (p *planner) placeWith(with *plan.With) placed {
	producer := p.place(with.Producer)
	if p.readInLoop[with.Shared] {
		producer = p.gather(producer)
	}
	p.shared[with.Shared], p.producers[with.Shared] = producer.distribution, producer.node
	body := p.place(with.Body)
	with.Producer, with.Body = producer.node, body.node
	if !p.local {
		p.cuts[with] = cut{peers: p.holders(producer.distribution)}
	}
	return placed{with, body.distribution}
}

func (p *planner) placeSharedScan(scan *plan.SharedScan) placed {
	values := make([]*expr.Expr, len(scan.From))
	for i, id := range scan.From {
		values[i] = expr.Column{ID: id}.Ref()
	}
	// A Recursive has no entry, and the zero distribution is single.
	return placed{scan, p.shared[scan.Shared].project(scan.Output, values)}
}

// placeRecursive keeps exchanges out of Step, which runs many times where a fragment runs once.
func (p *planner) placeRecursive(loop *plan.Recursive) placed {
	loop.Start = p.gather(p.place(loop.Start)).node
	outside := p.local
	p.local = true
	loop.Step = p.place(loop.Step).node
	p.local = outside
	return placed{loop, distribution{form: single}}
}

func (p *planner) findLoopReaders(root plan.Node) {
	plan.Walk(root, func(node plan.Node) {
		if loop, ok := node.(*plan.Recursive); ok {
			plan.Walk(loop.Step, func(node plan.Node) {
				if scan, ok := node.(*plan.SharedScan); ok {
					p.readInLoop[scan.Shared] = true
				}
			})
		}
	})
}
