package optimize

import (
	"math"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// overlap corrects for an earlier relation that shares several classes with this
// one. The parts of a key are seldom independent.
type overlap struct {
	with   relations
	factor float64
}

// measure gathers the estimates that size needs, once the relations have theirs.
func (g *joinGraph) measure() {
	for _, c := range g.classes {
		g.measureClass(c)
	}
	for i, r := range g.relations {
		r.factor = r.node.Info().Rows
		if r.join != nil {
			g.measureAttached(r, 1<<i)
			r.overlaps = g.overlapsOfSkew(i)
		}
		for j := range (r.neighbours & (1<<i - 1)).all() {
			if factor := dependence(g.classes, 1<<i, 1<<j); factor > 1 {
				r.overlaps = append(r.overlaps, overlap{1 << j, factor})
			}
		}
	}
	for i := range g.predicates {
		p := &g.predicates[i]
		p.selectivity = max(g.selectivity(p.term, g.largest(p.reads)), 1e-12)
	}
}

func (g *joinGraph) largest(set relations) (rows float64) {
	for i := range set.all() {
		rows = max(rows, g.relations[i].node.Info().Rows)
	}
	return rows
}

// measureClass supposes that the values left in each member lie within the smallest
// domain: the days that a query picks from a calendar are days on which there were sales.
func (g *joinGraph) measureClass(c *class) {
	domain := math.Inf(1)
	for i := range c.members {
		m := &c.members[i]
		m.columnEstimate = g.describe(m.value, g.largest(m.relation))
		m.filterable = g.reachesScan(g.relations[m.relation.first()].node, m.value)
		domain = min(domain, m.columnEstimate.domain)
	}
	for i := range c.members {
		c.members[i].size = max(c.members[i].columnEstimate.distinct, domain)
	}
	g.findCommonValues(c.members)
}

// in returns the member of set that has fewest values, or nil.
func (c *class) in(set relations) (found *member) {
	for i := range c.members {
		if m := &c.members[i]; m.relation&set != 0 && (found == nil || m.columnEstimate.distinct < found.columnEstimate.distinct) {
			found = m
		}
	}
	return found
}

// dependence returns how many times more rows the join of a and b gives than if its keys were independent.
// A key of several columns has no more values than a table has rows. If the smaller
// table has all the values of each column it is taken to be the one referred to.
func dependence(classes []*class, a, b relations) float64 {
	keys, independent, widest := 0, 1.0, 1.0
	var small, large float64
	covers := true
	for _, c := range classes {
		if c.spans&a == 0 || c.spans&b == 0 {
			continue
		}
		x, y := c.in(a), c.in(b)
		if x.columnEstimate.population > y.columnEstimate.population {
			x, y = y, x
		}
		size := max(x.size, y.size)
		keys, independent, widest = keys+1, independent*size, max(widest, size)
		small, large = max(small, x.columnEstimate.population), max(large, y.columnEstimate.population)
		covers = covers && x.columnEstimate.domain > 0.85*y.columnEstimate.domain
	}
	if keys < 2 || large == 0 {
		return 1
	}
	if covers {
		large = small
	}
	return max(independent/max(large, widest), 1)
}

// measureAttached finds what a left, semi, anti or mark join multiplies its left rows by.
func (g *joinGraph) measureAttached(r *relation, self relations) {
	rows, right := r.node.Info().Rows, outputs(r.node)
	matches, matched := rows, 1.0
	for _, term := range append(r.join.Condition.Conjuncts(), r.join.Test.Conjuncts()...) {
		key, ok := asKey(term, term.Columns().Without(right), right)
		if !ok {
			matches *= g.selectivity(term, max(rows, g.largest(r.needs)))
			continue
		}
		link := &class{members: []member{{value: key.Left, relation: g.reading(key.Left)}, {value: key.Right, relation: self}}}
		link.spans = link.members[0].relation | self
		g.measureClass(link)
		r.links = append(r.links, link)
		size := max(link.members[0].size, link.members[1].size)
		matches *= link.skew(link.spans) / size
		matched *= link.members[1].columnEstimate.distinct / size
	}
	factor := dependence(r.links, r.needs, self)
	matches *= factor
	matched = min(matched*factor, matches, 1)
	switch r.join.Kind {
	case plan.SemiJoin:
		r.factor = matched
	case plan.AntiJoin:
		r.factor = max(1-matched, 0.1)
	case plan.LeftJoin:
		r.factor = max(matches, 1)
	default:
		r.factor = 1
	}
}

// size estimates the rows of a set of relations, in whatever order they are joined.
func (g *joinGraph) size(set relations) float64 {
	if rows, ok := g.sizes[set]; ok {
		return rows
	}
	rows := 1.0
	for i := range set.all() {
		r, correction := g.relations[i], 1.0
		for _, o := range r.overlaps {
			if set.contains(o.with) {
				correction = max(correction, o.factor)
			}
		}
		rows = min(rows*r.factor*correction, math.MaxFloat64)
	}
	for _, c := range g.classes {
		if shared := c.spans & set; shared != 0 && !shared.isSingle() {
			rows *= c.evenSelectivity(set) * c.skew(set)
		}
	}
	for _, p := range g.predicates {
		if set.contains(p.reads) {
			rows *= p.selectivity
		}
	}
	g.sizes[set] = clampRows(rows)
	return clampRows(rows)
}

// evenSelectivity is the chance that the members in set are all equal, if no value is commoner than another.
func (c *class) evenSelectivity(set relations) float64 {
	chance, smallest := 1.0, math.Inf(1)
	for i := range c.members {
		if m := &c.members[i]; m.relation&set != 0 {
			chance, smallest = chance/m.size, min(smallest, m.size)
		}
	}
	return chance * smallest
}

// narrowMembers records that, once joined, the members of a class have only the values that they share.
func (g *joinGraph) narrowMembers() {
	for _, c := range g.classes {
		fewest := c.in(c.spans).columnEstimate.distinct
		for _, m := range c.members {
			if m.value.Op == expr.OpColumn {
				m.columnEstimate.distinct = fewest
				g.columns[m.value.Column] = m.columnEstimate
			}
		}
	}
}
