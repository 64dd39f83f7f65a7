package optimize

import (
	"math"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// Costs, in nanoseconds a row.
const (
	buildCost       = 12
	buildColumnCost = 2
	probeCost       = 2
	missCost        = 6 // more for a probe of a table that outgrows the cache
	cachedRows      = 300_000
	pairCost        = 2
	columnCost      = 0.5
	callCost        = 2  // an aggregate's, with a filter
	operatorCost    = 10 // any other node's
	// filterLeak is the share of the rows that a dynamic filter should drop but is not trusted to.
	filterLeak = 0.02
)

// joinTree is a way to join a set of relations.
type joinTree struct {
	set, neighbours relations
	// probe and build are nil for one relation.
	probe, build *joinTree
	// pending is the relation, if the tree is only the right side of a join that is not inner.
	pending       *relation
	rows, columns float64
	// flow is the cost that shrinks when a dynamic filter drops rows at the scan. fixed is the rest.
	fixed, flow float64
	// system is set if the tree is all system relations.
	system bool
	// streams is set if the tree should not be built into a table, since it may never end.
	streams bool
	// ungrouped, unless nil, is the tree whose rows this one groups by keys. variants remembers the answer of grouping.variants.
	ungrouped *joinTree
	keys      []expr.Column
	variants  []*joinTree
}

func (t *joinTree) cost() float64 { return t.fixed + t.flow }

func (g *joinGraph) leaf(i int) *joinTree {
	r := g.relations[i]
	t := &joinTree{set: 1 << i, neighbours: r.neighbours, rows: r.node.Info().Rows, columns: float64(len(r.node.Columns()))}
	if r.join != nil {
		t.pending = r
	}
	t.flow, t.system = t.rows*t.columns*columnCost, r.join == nil && isSystem(r.node)
	t.streams = r.join == nil && g.mustStream(r.node)
	plan.Walk(r.node, func(node plan.Node) {
		switch node.(type) {
		case *plan.Aggregate, *plan.Join, *plan.Window, *plan.Sort:
			for _, input := range node.Inputs() {
				t.flow += (*input).Info().Rows * operatorCost
			}
		}
	})
	return t
}

func isSystem(node plan.Node) bool {
	if inputs := node.Inputs(); len(inputs) == 1 {
		return isSystem(*inputs[0])
	}
	scan, ok := node.(*plan.Scan)
	return ok && !scan.Source.Heavy()
}

// canJoin reports whether joining two trees keeps the query's meaning, and its guards.
func (g *joinGraph) canJoin(a, b *joinTree) bool {
	if a.pending != nil {
		a, b = b, a
	}
	return a.pending == nil && (b.pending == nil || a.set.contains(b.pending.needs)) && g.respectsGuards(a.set, b.set)
}

// join returns the cheaper way to join two trees.
func (g *joinGraph) join(a, b *joinTree) joinTree {
	if g.grouping != nil {
		return g.grouping.join(a, b)
	}
	return g.cheaperJoin(a, b, g.size(a.set|b.set))
}

// cheaperJoin chooses the build side.
func (g *joinGraph) cheaperJoin(a, b *joinTree, rows float64) joinTree {
	one, other := g.hashJoin(a, b, rows), g.hashJoin(b, a, rows)
	switch {
	case a.streams && !b.streams:
		return one
	case b.streams && !a.streams:
		return other
	}
	// Of two system relations, probing with the one written first keeps the
	// order that PostgreSQL's nested loops give, on which some drivers rely.
	if one.system && !g.anyOrder || !g.enabled(ruleChooseBuildSide) {
		if a.pending != nil || b.pending == nil && b.set.first() < a.set.first() {
			return other
		}
		return one
	}
	if other.cost() < one.cost() {
		return other
	}
	return one
}

func (g *joinGraph) hashJoin(probe, build *joinTree, rows float64) joinTree {
	t := joinTree{
		set: probe.set | build.set, neighbours: probe.neighbours | build.neighbours,
		probe: probe, build: build, rows: rows, columns: probe.columns + build.columns, system: probe.system && build.system,
		streams: probe.streams || build.streams,
	}
	classes, filters := g.classes, true
	switch {
	case build.pending != nil:
		classes, filters = build.pending.links, build.pending.join.Kind == plan.SemiJoin
	case probe.pending != nil && probe.pending.join.Kind == plan.MarkJoin:
		t.fixed = math.Inf(1)
		return t
	case probe.pending != nil:
		classes = probe.pending.links
	}
	keyed, passing := matchKeys(classes, probe, build)
	if !filters {
		passing = 1
	}
	pairs := rows
	for i := range g.predicates {
		if p := &g.predicates[i]; p.appliesAt(probe, build) {
			if p.hashable && (p.reads&probe.set).isSingle() && (p.reads&build.set).isSingle() || p.isKey(probe.set, build.set) {
				keyed = true
			} else {
				pairs /= p.selectivity
			}
		}
	}
	if !keyed {
		pairs = probe.rows * build.rows
	}
	t.fixed = probe.fixed + build.cost() + build.rows*(buildCost+buildColumnCost*build.columns)
	t.flow = passing*(probe.flow+probe.rows*(probeCost+missCost*min(build.rows/cachedRows, 1))) +
		pairs*pairCost + rows*t.columns*columnCost
	return t
}

// matchKeys reports whether some class spans both trees, and the share of probe's rows that pass their dynamic filters.
func matchKeys(classes []*class, probe, build *joinTree) (keyed bool, passing float64) {
	passing = 1
	for _, c := range classes {
		if c.spans&probe.set == 0 || c.spans&build.set == 0 {
			continue
		}
		keyed = true
		if target, source := c.in(probe.set), c.in(build.set); target.filterable {
			passing *= min(source.columnEstimate.distinct, build.rows) / max(target.size, source.size)
		}
	}
	return keyed, passing + filterLeak*(1-passing)
}

// appliesAt reports whether the join of two trees is the first place where p can be tested.
func (p *predicate) appliesAt(a, b *joinTree) bool {
	tested := func(t *joinTree) bool { return t.pending == nil && t.set.contains(p.reads) }
	return (a.set | b.set).contains(p.reads) && !tested(a) && !tested(b)
}

func (p *predicate) isKey(a, b relations) bool {
	x, y := p.operands[0], p.operands[1]
	return x != 0 && y != 0 && (a.contains(x) && b.contains(y) || a.contains(y) && b.contains(x))
}
