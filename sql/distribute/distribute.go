// Package distribute decides where each operator of an optimized plan runs.
//
// One pass works up from the leaves. Each operator learns the distribution that its
// inputs offer, puts an exchange beneath itself if that is not one it can use, and
// offers a distribution in turn. Colocation is therefore just the absence of an
// exchange. The tree is then cut into fragments at the exchanges.
//
// An operator that uses an offer says so, with rely. What nothing relies on stays free: a scan's
// blocks may go to any node, and a join may choose its exchanges while it runs.
//
// Rows are copied to several nodes only by an exchange, never by computing them on
// each, so a volatile expression is evaluated once for a row.
package distribute

import (
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
)

// Cluster is the nodes that a plan may use: peers 0 to Size-1. A Coordinator beyond those does only what no other node can.
type Cluster struct {
	Size        int
	Coordinator plan.Peer
	// IsOrdered, unless nil, reports whether ranges of an integer column would divide a scan's blocks well among them.
	IsOrdered func(*plan.Scan, catalog.Column) bool
}

// Plan is a distributed query.
type Plan struct {
	// Fragments has its operators numbered. Fragment 0 runs on the coordinator; a cluster of one gets no other.
	Fragments []plan.Fragment
	// Routes holds the scans whose buckets the plan relies on: bucket b must be read by
	// route[b mod len(route)]. Any peer of its fragment may read any block of another scan.
	Routes map[*plan.Scan][]plan.Peer
	// Ranged likewise holds those that must be divided by ranges of a key. The scans of one group need the same ranges.
	Ranged [][]RangedScan
}

// Query takes q's tree apart to make its plan.
func Query(env *function.Env, q *plan.Query, cluster Cluster) Plan {
	p := &planner{
		env: env, ids: q.IDs, settings: &env.Settings, coordinator: []plan.Peer{cluster.Coordinator}, local: cluster.Size == 1 && cluster.Coordinator == 0,
		shared: map[plan.SharedID]distribution{}, readInLoop: map[plan.SharedID]bool{}, cuts: map[plan.Node]cut{},
		routes: map[*plan.Scan][]plan.Peer{}, producers: map[plan.SharedID]plan.Node{}, adaptations: map[*plan.Join]adaptation{},
		query: q, isOrdered: cluster.IsOrdered, keyColumns: map[expr.ColumnID]bool{}, rangeKeys: map[*plan.Scan]plan.ScanColumn{},
	}
	for peer := range plan.Peer(cluster.Size) {
		p.everyone = append(p.everyone, peer)
	}
	p.findLoopReaders(q.Root)
	if !p.local {
		p.findKeyColumns(q.Root)
		p.concealed = plan.Conceals(q.Root)
	}
	root := p.gather(p.place(q.Root)).node
	p.adapt()
	return Plan{p.fragments(root), p.routes, p.ranged}
}

type planner struct {
	env                   *function.Env
	query                 *plan.Query
	ids                   *plan.IDs
	settings              *settings.Values
	everyone, coordinator []plan.Peer
	// local keeps all that is being placed on the coordinator, in one fragment.
	local bool
	// concealed keeps figures out of the notes.
	concealed bool
	// upserting is set while the input of a large upsert is placed.
	upserting bool
	// shared holds the distribution of each With's rows, and producers what makes them.
	shared    map[plan.SharedID]distribution
	producers map[plan.SharedID]plan.Node
	// readInLoop holds the Withs that the Step of a Recursive reads.
	readInLoop map[plan.SharedID]bool
	// cuts holds the nodes that become the root of a fragment.
	cuts        map[plan.Node]cut
	routes      map[*plan.Scan][]plan.Peer
	adaptations map[*plan.Join]adaptation

	isOrdered  func(*plan.Scan, catalog.Column) bool
	keyColumns map[expr.ColumnID]bool
	// stores says that the plan writes rows, which should keep the order of those that it reads.
	stores bool
	// rangeKeys has the offers of ordered, and ranged those that have been taken up.
	rangeKeys map[*plan.Scan]plan.ScanColumn
	ranged    [][]RangedScan
}

// placed is a subtree whose exchanges are in place, and where its rows come out.
type placed struct {
	node plan.Node
	distribution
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
	switch {
	case p.local || !scan.Source.Shared() || needsSession(scan):
		return placed{scan, distribution{form: single}}
	case scan.Table() == nil:
		return placed{scan, distribution{form: arbitrary}}
	}
	if d := p.bucketed(scan); d.form == hashed {
		return placed{scan, d}
	}
	return placed{scan, p.ordered(scan)}
}

// needsSession reports whether a node uses what only the coordinator has: the session, or the catalog.
func needsSession(node plan.Node) (needs bool) {
	switch node := node.(type) {
	case *plan.Scan:
		needs = slices.ContainsFunc(node.Dynamic, func(target plan.FilterTarget) bool { return callsSession(target.Key) })
	case *plan.Aggregate:
		needs = slices.ContainsFunc(node.Calls, func(call plan.AggregateCall) bool { return call.Func.OnCoordinator })
	case *plan.Window:
		needs = slices.ContainsFunc(node.Calls, func(call plan.WindowCall) bool { return call.Aggregate != nil && call.Aggregate.OnCoordinator })
	case *plan.Unnest:
		needs = slices.ContainsFunc(node.Calls, func(call plan.SetCall) bool { return call.Func.OnCoordinator })
	}
	return needs || slices.ContainsFunc(node.Exprs(), func(e **expr.Expr) bool { return callsSession(*e) })
}

func callsSession(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.OnCoordinator || e.Type.NamesObject() })
}

func note(node plan.Node, line string) { node.Info().Notes = append(node.Info().Notes, line) }

func refs(columns []expr.Column) []*expr.Expr {
	list := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		list[i] = column.Ref()
	}
	return list
}
