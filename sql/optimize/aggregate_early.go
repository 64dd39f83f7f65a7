package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/types"
)

// aggregateBeforeJoins aggregates the input of a join that all of a's arguments
// come from, if that is cheaper, and leaves a to merge the results. The early groups
// are by every column that is read above them, so the rows of one would all have met
// the same partners and ended in the same groups of a.
func (p *planner) aggregateBeforeJoins(a *plan.Aggregate) {
	if !a.Mergeable() || callsVolatile(a) {
		return
	}
	top, keys, with := &a.Input, expr.SetOf(a.Keys), substitution(nil)
	project, projected := a.Input.(*plan.Project)
	if projected {
		if callsVolatile(project) {
			return
		}
		top, with = &project.Input, pairing(project.Output, project.Values)
		keys = reads(&plan.Project{Values: chosen(project.Values, flags(project.Output, keys))})
	}
	if _, joined := (*top).(*plan.Join); !joined {
		return
	}
	early := p.takeParts(a, with)
	if mayFail(early) {
		return // it would see rows that the joins drop
	}
	site := p.cheapestSite(early, *top, keys, p.groupingCost(a.Keys, a.Input.Info().Rows))
	if site.place == nil {
		return
	}
	early.Input, early.Keys, *site.place = *site.place, site.keys, early
	p.estimate(early)
	for _, j := range site.joins {
		j.Rows = clampRows(j.Rows * site.reduction)
	}
	if projected {
		kept := flags(project.Output, expr.SetOf(a.Keys))
		project.Output, project.Values, project.Rows = chosen(project.Output, kept), chosen(project.Values, kept), (*top).Info().Rows
	}
	for i, part := range early.Calls {
		if a.Calls[i] = mergeOf(a.Calls[i], part.Output); projected {
			passAlong(project, part.Output)
		}
	}
}

// site is a place for an early Aggregate.
type site struct {
	place *plan.Node
	keys  []expr.Column
	// joins lie above it, and reduction is what it multiplies their rows by.
	joins     []*plan.Join
	reduction float64
}

// requiredGain is how many times its cost an early Aggregate must save, since estimates of groups are rough.
const requiredGain = 1.3

// cheapestSite goes down the joins towards early's arguments. above is the columns
// read so far, and cost the work on rows that early would have merged.
func (p *planner) cheapestSite(early *plan.Aggregate, node plan.Node, above expr.ColumnSet, cost float64) (best site) {
	var joins []*plan.Join
	bestGain, rows := 0.0, node.Info().Rows
	for {
		j, ok := node.(*plan.Join)
		if !ok || callsVolatile(j) {
			return best
		}
		place := argumentSide(early, j)
		if place == nil {
			return best
		}
		node, joins, above = *place, append(joins, j), above.Union(reads(j))
		// Dynamic filters drop most of the rows that the joins would.
		if rows = min(rows, node.Info().Rows); place == &j.Right {
			rows = node.Info().Rows
			cost += rows * buildCost
		}
		cost += rows * (probeCost + pairCost + missCost*min(j.Right.Info().Rows/cachedRows, 1))
		keys := needed(node.Columns(), above)
		reduction := p.groups(keys, rows) / rows
		if gain := cost*(1-reduction) - requiredGain*p.groupingCost(keys, rows); len(keys) > 0 && gain > max(bestGain, worthSearch) {
			best, bestGain = site{place, keys, slices.Clone(joins), reduction}, gain
		}
	}
}

// argumentSide returns the input of j that can be aggregated by early's calls, or nil.
func argumentSide(early *plan.Aggregate, j *plan.Join) *plan.Node {
	arguments, given := readsOfCalls(early), outputs(j)
	for _, place := range j.Inputs() {
		columns := outputs(*place)
		if !arguments.SubsetOf(columns) || !columns.Intersects(given) {
			continue
		}
		extended := j.Kind == plan.FullJoin || j.Kind == plan.LeftJoin && place == &j.Right || j.Kind == plan.RightJoin && place == &j.Left
		if !extended || every(early.Calls, func(call plan.AggregateCall) bool { return skipsNullRows(call, columns) }) {
			return place
		}
	}
	return nil
}

// skipsNullRows reports whether a row in which the given columns are null counts for nothing in call.
func skipsNullRows(call plan.AggregateCall, nulls expr.ColumnSet) bool {
	switch call.Func.Name {
	case "count", "sum", "min", "max":
		return len(call.Args) == 1 && propagatesNulls(call.Args[0], nulls)
	}
	return false
}

// groupingCost is the nanoseconds that finding the groups of so many rows takes.
func (p *planner) groupingCost(keys []expr.Column, rows float64) float64 {
	const base, fixedKey, stringKey, miss, cachedGroups, dictionarySize = 2, 1, 8, 10, 200_000, 1000
	each := base + miss*min(p.groups(keys, rows)/cachedGroups, 1)
	for _, key := range keys {
		if key.Type.Category() == types.CategoryString && p.describe(key.Ref(), rows).domain > dictionarySize {
			each += stringKey
		} else {
			each += fixedKey
		}
	}
	return rows * each
}
