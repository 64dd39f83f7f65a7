package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// leaders says that, of the rows that agree in groups, only the first count in order matter. If the groups
// are of one side of a join, each row of that side is in one group with all its matches, and needs only its own first ones.
type leaders struct {
	groups []*expr.Expr
	order  []plan.OrderTerm
	count  int64
	ties   bool
}

// limitMatches tells a join of a limit on row_number or rank above it, which is what a correlated LIMIT
// and DISTINCT ON have become, or of a min or max. Those still do their work, on fewer rows.
func (o *optimizer) limitMatches(node plan.Node) {
	switch n := node.(type) {
	case *plan.Filter:
		if window, ok := n.Input.(*plan.Window); ok {
			want, known := leadersOfWindow(window, n.Condition)
			if !known {
				return
			}
			limited := o.keepLeaders(window.Input, want)
			if limited {
				window.Rows = window.Input.Info().Rows
				n.Rows = min(n.Rows, window.Rows)
			}
		}
	case *plan.Aggregate:
		if want, known := leadersOfAggregate(n); known && !o.mayFail(n) {
			o.keepLeaders(n.Input, want)
		}
	}
}

// limitPartitions tells a Window of a limit on its row_number or rank, unless its partitions are too short to gain by that.
func (*optimizer) limitPartitions(node plan.Node) {
	const worthDropping = 4
	filter, ok := node.(*plan.Filter)
	if !ok {
		return
	}
	if window, ok := filter.Input.(*plan.Window); ok && len(window.Order) > 0 {
		// Only row_number has an estimate. A rank is tried anyway.
		if want, known := leadersOfWindow(window, filter.Condition); known && (want.ties || window.Rows > worthDropping*filter.Rows) {
			window.Top, window.Ties = want.count, want.ties
		}
	}
}

func leadersOfWindow(window *plan.Window, condition *expr.Expr) (want leaders, known bool) {
	if !every(window.Calls, func(call plan.WindowCall) bool { return call.Func == plan.RowNumber || call.Func == plan.Rank }) {
		return want, false
	}
	want.groups = refs(window.Partition)
	for _, key := range window.Order {
		want.order = append(want.order, plan.OrderTerm{Value: key.Column.Ref(), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	for _, term := range restrictions(condition) {
		at := slices.IndexFunc(window.Calls, func(call plan.WindowCall) bool { return call.Output.ID == term.Args[0].Column })
		if at < 0 || term.Op != expr.OpCompare || term.Relation&vector.Greater != 0 {
			continue
		}
		want.count, _ = constantInt(term.Args[1])
		want.ties = window.Calls[at].Func == plan.Rank
		return want, want.count > 0
	}
	return want, false
}

func leadersOfAggregate(a *plan.Aggregate) (want leaders, known bool) {
	if len(a.Calls) != 1 || a.Calls[0].Func.Extreme == 0 {
		return want, false
	}
	call := a.Calls[0]
	return leaders{
		groups: append(refs(a.Keys), call.Filter.Conjuncts()...), count: 1,
		order: []plan.OrderTerm{{Value: call.Args[0], Descending: call.Func.Extreme == vector.Greater}},
	}, true
}

// keepLeaders reports whether it has found a join to limit.
func (o *optimizer) keepLeaders(node plan.Node, want leaders) (found bool) {
	switch n := node.(type) {
	case *plan.Join:
		return o.limitJoin(n, want)
	case *plan.Project:
		below, fits := want.restated(pairing(n.Output, n.Values))
		found = fits && !o.mayFail(n) && o.keepLeaders(n.Input, below)
	case *plan.Union:
		for _, branch := range n.Branches {
			below, _ := want.restated(pairing(n.Output, refs(branch.Columns())))
			found = o.keepLeaders(branch, below) || found
		}
	}
	if found {
		node.Info().Rows = 0
		for _, input := range node.Inputs() {
			node.Info().Rows += (*input).Info().Rows
		}
	}
	return found
}

func (want leaders) restated(with substitution) (_ leaders, fits bool) {
	groups := len(want.groups)
	want.groups, want.order = restated(want.groups, with), slices.Clone(want.order)
	for i, term := range want.order {
		want.order[i].Value = term.Value.Substitute(with)
		if outgrows(want.order[i].Value, term.Value) {
			return want, false
		}
	}
	return want, len(want.groups) == groups
}

// limitJoin builds the table of the side that is ordered, if each of its rows would otherwise come out several times.
func (o *optimizer) limitJoin(j *plan.Join, want leaders) bool {
	const several = 2
	if o.pairsRaise(j) || j.Failure.ID != 0 || len(j.Search.Alternatives) > 0 {
		return false
	}
	s := sidesOf(j)
	search, fits := o.searchFor(want, j.Search.Bounds, s.left, s.right)
	mirrors := !fits || j.Kind != plan.InnerJoin && j.Kind != plan.LeftJoin
	ordered := j.Right
	if mirrors {
		search, fits = o.searchFor(want, j.Search.Bounds, s.right, s.left)
		fits, ordered = fits && (j.Kind == plan.InnerJoin || j.Kind == plan.RightJoin), j.Left
	}
	multiplies := j.Rows > several*ordered.Info().Rows
	if mirrors || len(j.Search.Bounds) == 0 {
		fits = fits && multiplies
	}
	if !fits || len(j.Search.Bounds) == 0 && j.Rows <= several*(j.Left.Info().Rows+j.Right.Info().Rows) {
		return false
	}
	if mirrors {
		j.Mirror()
	}
	j.Search, j.Rows = search, min(j.Rows, j.Left.Info().Rows*float64(want.count))
	return true
}

// searchFor returns the search that finds, for each row of one side, its leading matches in the ordered side.
func (o *optimizer) searchFor(want leaders, bounds []plan.Bound, grouped, ordered expr.ColumnSet) (_ plan.Search, fits bool) {
	search := plan.Search{Bounds: bounds, Top: want.count, Ties: want.ties}
	for _, term := range want.order {
		if within(term.Value, grouped) {
			continue // all the matches of a row agree in it
		}
		if !within(term.Value, ordered) || o.canFail(term.Value) {
			search.Ties = true
			break
		}
		search.Order = append(search.Order, term)
	}
	if !every(want.groups, func(e *expr.Expr) bool { return within(e, grouped) }) {
		return search, false
	}
	if len(search.Order) == 0 {
		return search, !search.Ties
	}
	// Two bounds narrow a search only among rows that are sorted by one of them.
	return search, len(bounds) < 2 || slices.ContainsFunc(bounds, func(b plan.Bound) bool {
		return slices.ContainsFunc(b.Comparison.Args, func(operand *expr.Expr) bool { return operand.Columns().Intersects(search.Order[0].Value.Columns()) })
	})
}
