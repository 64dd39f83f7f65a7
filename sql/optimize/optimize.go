// Package optimize turns the tree that binding made into the tree that runs.
//
// Query applies the table in steps.go once, from top to bottom. Most steps are rules (rules.go),
// which can be disabled by name; execution cannot do without the rest. Each has a file that says why it is valid.
//
// The main algorithms are predicate pushdown; subquery decorrelation after Neumann and Kemper;
// join ordering by greedy operator ordering, refined by dynamic programming over connected subsets;
// eager aggregation and counting after Yan and Larson; and sideways information passing. Only the planning
// of joins goes by estimates, and no answer depends on those. A plan is made for one
// execution, so parameters and stable functions count as constants.
//
// A rewrite takes a node and returns its replacement, and may edit it in place.
// The replacement may have more columns, or the same in another order: whatever
// reads columns by position has a Project beneath it until the last pass.
// A rewrite that switches on the kind of node must do the safe thing by default.
package optimize

import (
	"cmp"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/invariants"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// optimizer is what the rewrites of one statement share.
type optimizer struct {
	env     *function.Env
	ids     *plan.IDs
	sampler catalog.Sampler
	// result is the columns that the root must have in the end.
	result []expr.Column
	fallibility
	// spared counts the calls and casts that each path of a scan stands for.
	spared map[expr.ColumnID]int
	// finished skips the remaining steps.
	finished bool
	// err is the first fault found. The step carries on to its end, and is the last.
	err   error
	meter memory.Meter
}

// verifying has the plan checked after every step. The package's tests set it.
var verifying = invariants.Enabled

// Query rewrites q in place. Afterwards no join is lateral, equalities between a
// join's sides are its Keys, every node has an estimate of its rows, and the
// root has the columns that it had.
func Query(env *function.Env, q *plan.Query) (err error) {
	defer sqlerr.Recover(&err)
	o := &optimizer{env: env, ids: q.IDs, sampler: q.Sampler, result: q.Root.Columns()}
	q.Root = o.run(steps, q.Root)
	return o.err
}

func (o *optimizer) run(steps []step, root plan.Node) plan.Node {
	if verifying {
		o.blame("binding", verify(root))
	}
	for _, s := range steps {
		if o.finished || o.stopped() {
			break
		}
		if !o.enabled(s.rule) {
			continue
		}
		root = s.apply(o, root)
		if verifying && o.err == nil {
			o.blame(s.String(), verify(root))
		}
	}
	if verifying && o.err == nil {
		o.blame("optimizing", verifyFinished(root, o.result))
	}
	return root
}

func (o *optimizer) enabled(rule settings.RuleSet) bool {
	return o.env.Settings.DisabledOptimizerRules&rule == 0
}

func (o *optimizer) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// stopped reports whether the statement has failed, been canceled or outgrown the heap. The rewrites
// that are slow on thousands of nodes then return what they were given.
func (o *optimizer) stopped() bool {
	if o.err == nil {
		if err := cmp.Or(o.env.Context.Err(), o.meter.Reach(o.ids.Footprint())); err != nil {
			o.fail(sqlerr.From(err))
		}
	}
	return o.err != nil
}
