// Package distribute decides where each operator of an optimized plan runs.
//
// One pass works up from the leaves. Each operator learns the distribution that its
// inputs offer, puts an exchange beneath itself if that is not one it can use, and
// offers a distribution in turn. Colocation is therefore just the absence of an
// exchange. The tree is then cut into fragments at the exchanges.
//
// Rows are copied to several nodes only by an exchange, never by computing them on
// each, so a volatile expression is evaluated once for a row.
package distribute

import (
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// Cluster is the nodes that a plan may use: peers 0 to Size-1.
type Cluster struct {
	Size        int
	Coordinator plan.Peer
}

// Query takes q's tree apart, and returns its fragments with their operators numbered.
// Fragment 0 runs on the coordinator. A cluster of one gets no other.
func Query(q *plan.Query, cluster Cluster, values *settings.Values) []plan.Fragment {
	p := &planner{
		ids: q.IDs, settings: values, coordinator: []plan.Peer{cluster.Coordinator}, local: cluster.Size == 1,
		shared: map[plan.SharedID]distribution{}, readInLoop: map[plan.SharedID]bool{}, cuts: map[plan.Node]cut{},
	}
	for peer := range plan.Peer(cluster.Size) {
		p.everyone = append(p.everyone, peer)
	}
	p.findLoopReaders(q.Root)
	return p.fragments(p.gather(p.place(q.Root)).node)
}

type planner struct {
	ids                   *plan.IDs
	settings              *settings.Values
	everyone, coordinator []plan.Peer
	// local keeps all that is being placed on the coordinator, in one fragment.
	local bool
	// shared holds the distribution of each With's rows.
	shared map[plan.SharedID]distribution
	// readInLoop holds the Withs that the Step of a Recursive reads.
	readInLoop map[plan.SharedID]bool
	// cuts holds the nodes that become the root of a fragment.
	cuts map[plan.Node]cut
}

// placed is a subtree whose exchanges are in place, and where its rows come out.
type placed struct {
	node plan.Node
	distribution
}

func (p *planner) place(node plan.Node) placed {
	switch node := node.(type) {
	case *plan.Scan:
		return p.placeScan(node)
	case *plan.Values, *plan.External:
		return placed{node, distribution{form: single}}
	case *plan.Filter, *plan.Unnest:
		return above(node, p.placeInput(node, *node.Inputs()[0]))
	case *plan.Project:
		input := p.placeInput(node, node.Input)
		input.distribution = input.project(node.Output, node.Values)
		return above(node, input)
	case *plan.Expand:
		return p.placeExpand(node)
	case *plan.Union:
		return p.placeUnion(node)
	case *plan.Join:
		return p.placeJoin(node)
	case *plan.Aggregate:
		return p.placeAggregate(node)
	case *plan.Window:
		return above(node, p.bringTogether(node, p.placeInput(node, node.Input), node.Partition))
	case *plan.Sort:
		return p.merge(above(node, p.place(node.Input)), node.Keys)
	case *plan.Limit:
		return p.placeLimit(node)
	case *plan.With:
		return p.placeWith(node)
	case *plan.SharedScan:
		return p.placeSharedScan(node)
	case *plan.Recursive:
		return p.placeRecursive(node)
	case *plan.Write:
		note(node, "target tablets: 1 (unpartitioned table)")
		return above(node, p.place(node.Input))
	}
	panic("distribute: an optimized plan has no such operator")
}

// placeInput places an input of node, and gathers it if node can run only on the coordinator.
func (p *planner) placeInput(node, input plan.Node) placed {
	if needsSession(node) {
		return p.gather(p.place(input))
	}
	return p.place(input)
}

// above puts a node with one input where that input's rows are.
func above(node plan.Node, input placed) placed {
	*node.Inputs()[0] = input.node
	return placed{node, input.distribution}
}

func (p *planner) placeScan(scan *plan.Scan) placed {
	if p.local || needsSession(scan) ||
		slices.ContainsFunc(scan.Dynamic, func(target plan.FilterTarget) bool { return callsSession(target.Key) }) {
		return placed{scan, distribution{form: single}}
	}
	return placed{scan, distribution{form: arbitrary}}
}

func needsSession(node plan.Node) bool {
	return slices.ContainsFunc(node.Exprs(), func(e **expr.Expr) bool { return callsSession(*e) })
}

func callsSession(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.OnCoordinator })
}

func note(node plan.Node, line string) { node.Info().Notes = append(node.Info().Notes, line) }

func refs(columns []expr.Column) []*expr.Expr {
	list := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		list[i] = column.Ref()
	}
	return list
}
