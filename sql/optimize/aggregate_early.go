package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// aggregateBeforeJoins aggregates the input of a join that all of a's arguments
// come from, if that is cheaper, and leaves a to merge the results. The early groups
// are by every column that is read above them, so the rows of one would all have met
// the same partners and ended in the same groups of a.
func (p *planner) aggregateBeforeJoins(a *plan.Aggregate) {
	project, projected := a.Input.(*plan.Project)
	if !projected {
		project = &plan.Project{Unary: plan.Over(a.Input)}
	}
	if _, joined := project.Input.(*plan.Join); !joined || !p.enabled(ruleAggregateBeforeJoins) || !a.Mergeable() || isVolatile(a) || isVolatile(project) {
		return
	}
	best := p.cheapestSite(a, project, false)
	if other := p.cheapestSite(a, project, true); other.gain > best.gain {
		best = other
	}
	if best.place == nil {
		return
	}
	early := &plan.Aggregate{Unary: plan.Over(*best.place), Keys: best.keys, Role: a.Role}
	for i, part := range best.parts {
		filter := a.Calls[i].Filter
		a.Calls[i] = mergeOf(a.Calls[i], columnOf(p.addAggregateCall(early, part)))
		if best.lateFilters {
			a.Calls[i].Filter = filter
		}
	}
	*best.place = early
	p.estimate(early)
	for _, j := range best.joins {
		j.Rows = clampRows(j.Rows * best.reduction)
	}
	if projected {
		kept := flags(project.Output, reads(a))
		project.Output, project.Values = chosen(project.Output, kept), chosen(project.Values, kept)
		for _, part := range early.Calls {
			passAlong(project, part.Output)
		}
		project.Rows = project.Input.Info().Rows
	}
}

// site is a place for an early Aggregate.
type site struct {
	place *plan.Node
	keys  []expr.Column
	parts []plan.AggregateCall
	// lateFilters leaves each call's filter with its merge, where it may read any table.
	lateFilters bool
	gain        float64
	// joins lie above it, and reduction is what it multiplies their rows by.
	joins     []*plan.Join
	reduction float64
}

// requiredGain is how many times its cost an early Aggregate must save, since estimates of groups are rough.
const requiredGain = 1.3

// cheapestSite goes down the joins beneath a's project towards its arguments.
func (p *planner) cheapestSite(a *plan.Aggregate, project *plan.Project, lateFilters bool) (best site) {
	with := pairing(project.Output, project.Values)
	early := &plan.Aggregate{Calls: p.partsOf(a.Calls, with)}
	late := &plan.Project{Values: refs(a.Keys)}
	rename(late, with)
	for i, part := range early.Calls {
		if lateFilters && part.Filter != nil {
			late.Values, early.Calls[i].Filter = append(late.Values, part.Filter), nil
		}
	}
	if p.mayFail(early) || lateFilters && len(late.Values) == len(a.Keys) {
		return best // an early call sees rows that the joins drop
	}
	var joins []*plan.Join
	node, above, rows := project.Input, reads(late), project.Input.Info().Rows
	// cost is the work on the rows that early would have merged.
	cost := p.groupingCost(a.Keys, rows) + rows*callCost*float64(len(late.Values)-len(a.Keys))
	for {
		j, ok := node.(*plan.Join)
		if !ok || isVolatile(j) {
			return best
		}
		place := argumentSide(early, j)
		if place == nil {
			return best
		}
		node, joins, above = *place, append(joins, j), above.Union(reads(j))
		// Dynamic filters drop most of the rows that the joins would.
		rows = min(rows, node.Info().Rows)
		if place == &j.Right {
			rows = node.Info().Rows
			cost += rows * buildCost
		}
		cost += rows * (probeCost + pairCost + missCost*min(j.Right.Info().Rows/cachedRows, 1))
		keys := needed(node.Columns(), above)
		reduction := p.groups(keys, rows) / rows
		gain := cost*(1-reduction) - requiredGain*p.groupingCost(keys, rows)
		if len(keys) > 0 && gain > max(best.gain, worthSearch) && !p.mayFailWithin(node) {
			best = site{place, keys, early.Calls, lateFilters, gain, slices.Clone(joins), reduction}
		}
	}
}

// argumentSide returns the input of j that can be aggregated by early's calls, or nil.
func argumentSide(early *plan.Aggregate, j *plan.Join) *plan.Node {
	arguments, given := reads(early), outputs(j)
	for _, place := range j.Inputs() {
		columns := outputs(*place)
		if !arguments.SubsetOf(columns) || !columns.Intersects(given) {
			continue
		}
		extended := j.Kind == plan.FullJoin || j.Kind == plan.LeftJoin && place == &j.Right || j.Kind == plan.RightJoin && place == &j.Left
		if !extended || every(early.Calls, func(call plan.AggregateCall) bool { return skipsNulls(call) && propagatesNulls(call.Args[0], columns) }) {
			return place
		}
	}
	return nil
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
