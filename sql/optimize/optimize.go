// Package optimize turns the tree that binding made into the tree that runs.
//
// Query applies a fixed sequence of rewrites, one to a file, each of which says
// why it is valid. All but join ordering always help; that one goes by estimates,
// on which no answer depends. A plan is made for one execution, so parameters and
// stable functions count as constants.
//
// A rewrite takes a node and returns its replacement, and may edit it in place.
// The replacement may have more columns, or the same in another order: whatever
// reads columns by position has a Project beneath it until the last pass.
package optimize

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// optimizer is what the rewrites of one statement share.
type optimizer struct {
	env *function.Env
	ids *plan.IDs
	fallibility
	// err is the first fault found. Rewrites carry on with a tree that is still well formed.
	err error
}

func (o *optimizer) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// stopIfCanceled abandons the plan. The rewrites that are slow on thousands of joins call it.
func (o *optimizer) stopIfCanceled() {
	if err := o.env.Context.Err(); err != nil {
		panic(sqlerr.From(err))
	}
}

// Query rewrites q in place. Afterwards no join is lateral, equalities between a
// join's sides are its Keys, every node has an estimate of its rows, and the
// root has the columns that it had.
func Query(env *function.Env, q *plan.Query) (err error) {
	defer sqlerr.Recover(&err)
	o := &optimizer{env: env, ids: q.IDs}
	result := q.Root.Columns()

	root := o.inlineShared(q.Root)
	root = pruneColumns(root, result)
	root = o.foldConstants(root)
	if o.err != nil {
		return o.err
	}
	if _, known := plan.ConstantRow(root); known {
		plan.Walk(root, func(node plan.Node) { node.Info().Rows = 1 })
		q.Root = root
		return nil
	}
	o.survey(root)
	o.guardSubqueries(root)
	root = dropSorts(root, true)

	root = o.pushFilters(root, nil)
	root = o.decorrelate(root)
	if o.err != nil {
		return o.err
	}
	root = reduceOuterJoins(root, nil)
	root = o.pushFilters(root, nil)
	o.inferFilters(root)
	root = o.pushFilters(root, nil)
	o.filterProducers(root)
	plan.Walk(root, o.limitExistence)
	plan.Walk(root, limitNumbering)

	root = bottomUp(root, dropDerivedKeys)
	root = bottomUp(root, o.splitIntoParts)
	root = bottomUp(root, o.cascadeGroupingSets)
	root = bottomUp(root, o.splitDistinct)
	root = o.inlineShared(root)
	root = pruneColumns(root, result)

	root = o.shareRepeats(root)
	o.survey(root)
	root = o.orderJoins(root)
	root = o.deferErrors(root)
	root = bottomUp(root, o.reduceBuild)
	root = bottomUp(root, sinkWith)
	root = finishColumns(root, result)
	plan.Walk(root, boundSort)
	plan.Walk(root, hintFiles)
	o.survey(root)
	o.markFallibleJoins(root)
	if env.Settings.EnableDynamicFilters {
		t := o.newTracer()
		plan.Walk(root, t.addDynamicFilters)
		plan.Walk(root, t.addCutoff)
	}
	q.Root = root
	return o.err
}
