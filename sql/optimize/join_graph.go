package optimize

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// relations is a set of a graph's relations, by position.
type relations uint64

const (
	maxRelations = 64
	// maxReferences bounds the expressions that taking Projects apart makes, since each can multiply their size.
	maxReferences = 1000
)

func (r relations) contains(other relations) bool { return other&^r == 0 }
func (r relations) isSingle() bool                { return r != 0 && r&(r-1) == 0 }
func (r relations) first() int                    { return bits.TrailingZeros64(uint64(r)) }

func (r relations) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := r; rest != 0 && yield(rest.first()); rest &= rest - 1 {
		}
	}
}

// joinGraph is a tree of joins taken apart. Inner joins commute and associate, so
// their inputs and conditions are pooled. A left, semi, anti or mark join treats
// each left row by itself, so it commutes with them as well, as long as it comes
// after the relations that its condition reads and its right side stays whole.
type joinGraph struct {
	*planner
	// anyOrder is set if the result will be sorted.
	anyOrder  bool
	relations []*relation
	owners    map[expr.ColumnID]int
	// terms are the pooled conditions, which become classes and predicates.
	terms      []*expr.Expr
	classes    []*class
	predicates []predicate
	// computed holds the values of Projects that lay between the joins, to be computed after them by result.
	computed substitution
	result   *plan.Project
	sizes    map[relations]float64
	// components holds each relation's, if a key can fail. See findGuards.
	components []relations
	// grouping, unless nil, lets the search group the rows of a tree.
	grouping *grouping
}

// relation is an input of a graph.
type relation struct {
	node plan.Node
	// join, unless nil, is the left, semi, anti or mark join whose right side this is.
	join *plan.Join
	// needs are the relations that must be on that join's left.
	needs relations
	// links are that join's keys, as classes of two members: the left one and the right.
	links []*class
	// factor is what the relation multiplies the rows of a set by.
	factor     float64
	neighbours relations
	overlaps   []overlap
}

// class is some expressions, each of one relation, that the conditions make equal.
type class struct {
	members []member
	spans   relations
	// skews remembers the answers of skew.
	skews map[relations]float64
}

type member struct {
	value          *expr.Expr
	relation       relations
	columnEstimate columnEstimate
	// size is the number of values among which a match is sought.
	size float64
	// filterable is whether a dynamic filter on value would reach a scan.
	filterable bool
	common     []commonValue
}

// predicate is any other condition.
type predicate struct {
	term        *expr.Expr
	reads       relations
	selectivity float64
	// operands are the relations that each side reads, if it is an equality.
	operands [2]relations
	// hashable is set for an OR of which each branch has an equality between relations.
	hashable bool
}

// isReorderable reports whether node is a join that a graph can take apart, or
// filters and projects one. No expression above it refers to columns more than so many times.
func isReorderable(node plan.Node, references int) bool {
	switch n := node.(type) {
	case *plan.Join:
		return n.Kind != plan.FullJoin && !n.StopsEarly && !isVolatile(n)
	case *plan.Filter, *plan.Project:
		input := *n.Inputs()[0]
		switch input.(type) {
		case *plan.Join, *plan.Filter, *plan.Project:
			below := referencesBelow(n, references)
			_, projects := n.(*plan.Project)
			return (!projects || below <= max(references, maxReferences)) && isReorderable(input, below) && !isVolatile(n)
		}
	}
	return false
}

// referencesBelow bounds the references in one expression once node has been taken apart too.
func referencesBelow(node plan.Node, references int) int {
	most := 1
	for _, place := range node.Exprs() {
		count := 0
		eachColumn(*place, func(*expr.Expr) { count++ })
		most = max(most, count)
	}
	if _, ok := node.(*plan.Project); ok {
		return references * most
	}
	return max(references, most)
}

// gather adds node's relations and conditions, leaving room for so many more relations.
func (g *joinGraph) gather(node plan.Node, reserved, references int) {
	if !isReorderable(node, references) || len(g.relations)+reserved+2 > maxRelations {
		g.add(&relation{node: node})
		return
	}
	references = referencesBelow(node, references)
	switch n := node.(type) {
	case *plan.Filter:
		g.gather(n.Input, reserved, references)
		g.terms = append(g.terms, g.restate(n.Condition).Conjuncts()...)
	case *plan.Project:
		g.gather(n.Input, reserved, references)
		for id, value := range pairing(n.Output, n.Values) {
			g.computed[id] = g.restate(value)
		}
	case *plan.Join:
		first := len(g.relations)
		g.gather(n.Left, reserved+1, references)
		if n.Kind == plan.InnerJoin {
			g.gather(n.Right, reserved, references)
			g.terms = append(g.terms, g.restate(n.Condition).Conjuncts()...)
			return
		}
		n.Condition, n.Test = g.restate(n.Condition), g.restate(n.Test)
		r := &relation{node: n.Right, join: n, needs: g.reading(n.Condition) | g.reading(n.Test)}
		if r.needs == 0 {
			r.needs = 1 << first
		}
		g.add(r)
	}
}

func (g *joinGraph) restate(e *expr.Expr) *expr.Expr {
	if e == nil || len(g.computed) == 0 {
		return e
	}
	return e.Substitute(g.computed)
}

func (g *joinGraph) add(r *relation) {
	for id := range outputs(r.node).All() {
		g.owners[id] = len(g.relations)
	}
	if r.join != nil && r.join.Kind == plan.MarkJoin {
		g.owners[r.join.Mark.ID] = len(g.relations)
	}
	g.relations = append(g.relations, r)
}

// reading returns the relations gathered so far whose columns e reads.
func (g *joinGraph) reading(e *expr.Expr) (set relations) {
	if e != nil {
		eachColumn(e, func(ref *expr.Expr) {
			if i, ok := g.owners[ref.Column]; ok {
				set |= 1 << i
			}
		})
	}
	return set
}

// isPlain reports whether set is one relation, which joins as an inner one.
func (g *joinGraph) isPlain(set relations) bool {
	return set.isSingle() && g.relations[set.first()].join == nil
}

// classify sorts the pooled conditions into filters of one relation, classes and predicates.
func (g *joinGraph) classify() {
	for _, term := range g.terms {
		p := predicate{term: term, reads: max(g.reading(term), 1)}
		if isEquality(term) || term.Op == expr.OpNotDistinct {
			p.operands = [2]relations{g.reading(term.Args[0]), g.reading(term.Args[1])}
		}
		p.hashable = term.Op == expr.OpOr && g.enabled(ruleHashAlternatives) && every(term.Args, g.equatesRelations)
		switch {
		case g.isPlain(p.reads):
			r := g.relations[p.reads.first()]
			r.node = g.pushFilters(r.node, []*expr.Expr{term})
		case isEquality(term) && g.isPlain(p.operands[0]) && g.isPlain(p.operands[1]):
			g.equate(term.Args[0], term.Args[1])
		default:
			g.predicates = append(g.predicates, p)
			g.connect(p.reads)
		}
	}
	for _, c := range g.classes {
		g.connect(c.spans)
	}
	for i, r := range g.relations {
		for j := range r.needs.all() {
			g.connect(1<<i | 1<<j)
		}
	}
}

func (g *joinGraph) equatesRelations(e *expr.Expr) bool {
	return slices.ContainsFunc(e.Conjuncts(), func(term *expr.Expr) bool {
		return isEquality(term) && g.reading(term.Args[0]).isSingle() && g.reading(term.Args[1]).isSingle() && !g.reading(term).isSingle()
	})
}

func (g *joinGraph) connect(set relations) {
	for i := range set.all() {
		g.relations[i].neighbours |= set
	}
}

func (g *joinGraph) equate(a, b *expr.Expr) {
	into, from := g.classOf(a), g.classOf(b)
	if into != from {
		into.members, into.spans = append(into.members, from.members...), into.spans|from.spans
		g.classes = slices.DeleteFunc(g.classes, func(c *class) bool { return c == from })
	}
}

func (g *joinGraph) classOf(e *expr.Expr) *class {
	set := g.reading(e)
	for _, c := range g.classes {
		if c.spans&set != 0 && slices.ContainsFunc(c.members, func(m member) bool { return m.value.Equal(e) }) {
			return c
		}
	}
	c := &class{members: []member{{value: e, relation: set}}, spans: set}
	g.classes = append(g.classes, c)
	return c
}
