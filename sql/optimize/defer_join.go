package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// rewriteJoin passes on the pending errors of a join's sides. Those of its keys cannot wait, since a row
// without a key meets no other. Nor can those of a side that is not output: they are raised for a match.
func (d *deferrer) rewriteJoin(j *plan.Join, want demand) (plan.Node, pending) {
	if j.Kind == plan.RightJoin && len(j.Keys) == 0 && uniqueOn(j.Left, expr.ColumnSet{}) {
		j.Mirror() // a subquery of one row, whose failure can wait only as the right side
	}
	correlated := len(j.Keys) > 0 || j.Condition != nil
	if correlated && slices.ContainsFunc(j.TestKeys(), func(key plan.JoinKey) bool { return d.isRisky(key.Right) }) {
		j.Pairwise = true
	}
	var leftRead, rightRead expr.ColumnSet
	for _, key := range hashedKeys(j) {
		addAlwaysRead(&leftRead, key.Left)
		addAlwaysRead(&rightRead, key.Right)
	}
	keepsLeft := j.Kind == plan.LeftJoin || j.Kind == plan.FullJoin || j.Kind == plan.MarkJoin
	keepsRight := j.Kind == plan.RightJoin || j.Kind == plan.FullJoin
	// The join gives each left row once, so a doubt about its right side concerns only the values that it adds.
	addsValues := j.Kind == plan.MarkJoin || j.Kind == plan.LeftJoin && uniqueOn(j.Right, expr.ColumnSet{})
	added := needed(j.Columns(), outputs(j).Without(outputs(j.Left)))

	var left, right, late pending
	j.Left, left = d.visit(j.Left, want.ofSide(keepsLeft, leftRead))
	// An uncorrelated IN reads all of its subquery, as in PostgreSQL.
	readsAll := j.Test != nil && !correlated
	rightDemand := want.ofSide(keepsRight, rightRead)
	if readsAll {
		rightDemand = demand{read: j.Test.Columns()}
	}
	j.Right, right = d.visit(j.Right, rightDemand)
	if asksForAnyRow(j) && len(right.rows) > 0 {
		j.Right, right = soundestRow(j.Right, right.rows), pending{}
	}
	left.guard(j)
	right.guard(j)

	switch j.Kind {
	case plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
		j.Condition, right = conjunction(append(j.Condition.Conjuncts(), checks(right.rows)...)), pending{}
	case plan.RightSemiJoin, plan.RightAntiJoin:
		j.Condition, left = conjunction(append(j.Condition.Conjuncts(), checks(left.rows)...)), pending{}
	}
	// A doubtful match may be hiding a row of nulls.
	if keepsRight && len(left.rows) > 0 {
		left.taint(j.Left.Columns(), left.rows...)
	}
	if keepsLeft && len(right.rows) > 0 {
		right.taint(added, right.rows...)
	}
	if j.PassesLeftOnFailure() && d.buildRaises(j, d.raising) && (want.drops || addsValues) {
		j.Failure = d.failureColumn()
		right.taint(added, j.Failure)
		right.rows = append(right.rows, j.Failure)
	}
	if addsValues {
		right.rows = nil
	}
	late.add(left)
	late.add(right)
	if j.Condition == nil {
		return j, late
	}
	j.Condition = d.fallibleLast(j.Condition)
	// Without keys the join looks for inequalities to sort by, and would not know them in disguise.
	if j.Kind == plan.InnerJoin && want.drops && (len(j.Keys) > 0 || exactlyOneRow(j.Right)) {
		return d.keepDoubtful(j, &j.Condition, late)
	}
	return j, late
}

// ofSide returns the demand on one side of a join, whose keys read some columns.
func (want demand) ofSide(keepsAll bool, keys expr.ColumnSet) demand {
	if keepsAll {
		return demand{want.drops, want.read.Union(keys)}
	}
	return demand{drops: true, read: keys}
}

// hashedKeys returns what a join computes for each row of its sides: its keys, and a mark join's test if that is equalities.
func hashedKeys(j *plan.Join) []plan.JoinKey { return append(slices.Clip(j.Keys), j.TestKeys()...) }

// soundestRow returns one of node's rows, and fails only if all of them are in doubt.
func soundestRow(node plan.Node, failures []expr.Column) plan.Node {
	sort := &plan.Sort{Unary: plan.Over(node), Keys: soundFirst(failures)}
	first := firstRow(withRowsOf(node, sort))
	return withRowsOf(first, filtered(first, checks(failures)))
}

// raisesErrors reports whether running node can fail. It remembers its answers in known.
func (f *fallibility) raisesErrors(node plan.Node, known map[plan.Node]bool) bool {
	raises, asked := known[node]
	if asked {
		return raises
	}
	switch n := node.(type) {
	case *plan.Join:
		raises = f.probeRaises(n, known) || f.pairsRaise(n) || n.Failure.ID == 0 && f.buildRaises(n, known)
	case *plan.With:
		raises = f.raisesErrors(n.Body, known)
	case *plan.SharedScan:
		with := f.withs[n.Shared]
		raises = with != nil && f.raisesErrors(with.Producer, known)
	default:
		raises = f.mayFail(node) || slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return f.raisesErrors(*input, known) })
	}
	known[node] = raises
	return raises
}

func (f *fallibility) probeRaises(j *plan.Join, known map[plan.Node]bool) bool {
	return f.raisesErrors(j.Left, known) || slices.ContainsFunc(hashedKeys(j), func(key plan.JoinKey) bool { return f.canFail(key.Left) })
}

func (f *fallibility) buildRaises(j *plan.Join, known map[plan.Node]bool) bool {
	return f.raisesErrors(j.Right, known) || slices.ContainsFunc(hashedKeys(j), func(key plan.JoinKey) bool { return f.canFail(key.Right) })
}

func (f *fallibility) pairsRaise(j *plan.Join) bool {
	return j.Condition != nil && f.canFail(j.Condition) || j.Test != nil && f.canFail(j.Test)
}

// markFallibleJoins sets Fallible, once the plan's expressions are final.
func (o *optimizer) markFallibleJoins(root plan.Node) {
	known := map[plan.Node]bool{}
	plan.Walk(root, func(node plan.Node) {
		if j, ok := node.(*plan.Join); ok {
			// A side whose rows come out without a match is read, and fails, whatever the other has.
			readsLeft := j.Kind == plan.LeftJoin || j.Kind == plan.FullJoin || j.Kind == plan.AntiJoin
			readsRight := j.Kind == plan.RightJoin || j.Kind == plan.FullJoin || j.Kind == plan.RightAntiJoin
			j.Fallible = !readsLeft && o.probeRaises(j, known) || !readsRight && o.buildRaises(j, known)
		}
	})
}
