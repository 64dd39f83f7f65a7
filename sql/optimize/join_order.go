package optimize

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// planner makes the choices that go by estimates.
type planner struct {
	*optimizer
	estimator
	// streamsRecursion is set beneath a join that StopsEarly.
	streamsRecursion bool
	// sorted has the nodes whose rows are on their way to a Sort, so that their own order does not matter.
	sorted map[plan.Node]bool
}

// orderJoins estimates the rows of every node, and chooses the order, build sides and keys of the joins.
func (o *optimizer) orderJoins(root plan.Node) plan.Node {
	p := &planner{optimizer: o, sorted: map[plan.Node]bool{}, estimator: estimator{columns: map[expr.ColumnID]columnEstimate{}, producers: map[plan.SharedID]plan.Node{}, o: o}}
	if o.enabled(ruleSampleTables) && anyNode(root, isJoin) {
		p.samples, p.sampled = true, map[*plan.Scan]*sampledScan{}
	}
	return p.plan(root)
}

func isJoin(node plan.Node) bool { _, ok := node.(*plan.Join); return ok }

func (p *planner) plan(node plan.Node) plan.Node {
	if p.stopped() {
		return node
	}
	p.noteSorted(node)
	if _, isProject := node.(*plan.Project); !isProject && p.enabled(ruleReorderJoins) && isReorderable(node, 1) {
		g := p.graphOf(node)
		if p.stopped() {
			return node
		}
		return g.finish(g.search())
	}
	switch n := node.(type) {
	case *plan.Join:
		if n.StopsEarly {
			p.planStoppingEarly(n)
			return n
		}
		rewriteInputs(n, p.plan)
		p.planInPlace(n)
		return n
	case *plan.Aggregate:
		p.planAggregate(n)
	case *plan.With:
		n.Producer = p.plan(n.Producer)
		p.producers[n.Shared] = n.Producer
		n.Body = p.plan(n.Body)
	case *plan.Recursive:
		n.Start = p.plan(n.Start)
		p.producers[n.Shared] = n.Start
		n.Step = p.plan(n.Step)
	default:
		rewriteInputs(node, p.plan)
	}
	p.estimate(node)
	return node
}

func (p *planner) noteSorted(node plan.Node) {
	switch n := node.(type) {
	case *plan.Sort:
		p.sorted[n.Input] = true
	case *plan.Project:
		p.sorted[n.Input] = p.sorted[n]
	}
}

// planInPlace handles a join that cannot move: a full one, one with a volatile condition, or any if reordering is disabled.
func (p *planner) planInPlace(j *plan.Join) {
	left, right := j.Left.Info().Rows, j.Right.Info().Rows
	swap := right > left && p.enabled(ruleChooseBuildSide)
	if p.mustStream(j.Left) != p.mustStream(j.Right) {
		swap = p.mustStream(j.Right)
	}
	if swap && j.Kind != plan.MarkJoin {
		j.Mirror()
	}
	splitKeys(j)
	if len(j.Keys) > 0 {
		j.Rows = max(left, right)
	} else {
		j.Rows = clampRows(left * right)
	}
}

// graphOf takes a tree of joins apart, and plans its relations.
func (p *planner) graphOf(node plan.Node) *joinGraph {
	g := &joinGraph{planner: p, anyOrder: p.sorted[node], owners: map[expr.ColumnID]int{}, computed: substitution{}, sizes: map[relations]float64{}}
	g.gather(node, 0, 1)
	if len(g.computed) > 0 {
		g.result = extend(node)
	}
	g.classify()
	g.findGuards()
	for _, r := range g.relations {
		r.node = p.plan(r.node)
	}
	if !p.stopped() {
		g.measure()
	}
	return g
}

// finish makes the nodes that take the place of the graph's.
func (g *joinGraph) finish(tree *joinTree) plan.Node {
	joined := g.assemble(tree)
	g.narrowMembers()
	if g.result == nil {
		return joined
	}
	g.result.Input = joined
	rename(g.result, g.computed)
	g.estimate(g.result)
	return g.result
}

// The limits of the exhaustive search: how many trees it starts from, and the cost below which it would not repay its time.
const (
	maxExhaustive = 11
	worthSearch   = 100_000
)

// search joins greedily, smallest result first. Then, if the query is worth it, it
// tries every way to finish from the point at which few enough trees were left.
func (g *joinGraph) search() *joinTree {
	trees := make([]*joinTree, len(g.relations))
	for i := range trees {
		trees[i] = g.leaf(i)
	}
	var few []*joinTree
	for len(trees) > 1 {
		if few == nil && len(trees) <= maxExhaustive {
			few = slices.Clone(trees)
		}
		i, j := g.smallestJoin(trees)
		// A product that cannot be avoided becomes an edge, so that the graph is connected.
		if trees[i].neighbours&trees[j].set == 0 {
			connectTrees(few, trees[i].set, trees[j].set)
		}
		trees[i] = new(g.join(trees[i], trees[j]))
		trees = slices.Delete(trees, j, j+1)
	}
	if len(few) > 2 && trees[0].cost() > worthSearch {
		if best := g.cheapestTree(few); best != nil && best.cost() < trees[0].cost() {
			return best
		}
	}
	return trees[0]
}

func connectTrees(trees []*joinTree, a, b relations) {
	for _, t := range trees {
		if t.set&a != 0 {
			t.neighbours |= b
		} else if t.set&b != 0 {
			t.neighbours |= a
		}
	}
}

// smallestJoin returns the pair with the fewest rows, among those that a condition connects if there are any.
func (g *joinGraph) smallestJoin(trees []*joinTree) (first, second int) {
	fewest := math.Inf(1)
	for _, products := range []bool{false, true} {
		for i, a := range trees {
			for j := i + 1; j < len(trees); j++ {
				if b := trees[j]; (products || a.neighbours&b.set != 0) && g.canJoin(a, b) {
					if rows := g.size(a.set | b.set); second == 0 || rows < fewest {
						first, second, fewest = i, j, rows
					}
				}
			}
		}
		if second != 0 {
			return first, second
		}
	}
	panic("optimize: no two trees can be joined")
}

// cheapestTree finds by dynamic programming the best join of each connected subset of the trees.
func (g *joinGraph) cheapestTree(trees []*joinTree) *joinTree {
	best := make([]*joinTree, 1<<len(trees))
	for i, t := range trees {
		best[1<<i] = t
	}
	for subset := 3; subset < len(best); subset++ {
		// Leaving the lowest tree out of part meets each pair once.
		rest := subset & (subset - 1)
		for part := rest; part != 0; part = (part - 1) & rest {
			a, b := best[subset^part], best[part]
			if a == nil || b == nil || a.neighbours&b.set == 0 || !g.canJoin(a, b) {
				continue
			}
			if t := g.join(a, b); best[subset] == nil {
				best[subset] = new(t)
			} else if t.cost() < best[subset].cost() {
				*best[subset] = t
			}
		}
	}
	return best[len(best)-1]
}
