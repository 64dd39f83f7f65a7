package optimize

import (
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/plan"
)

// step is one pass over the tree. Either it is a rule, or execution cannot do without it and it has a name.
type step struct {
	rule settings.RuleSet
	name string
	// with are the rules that are applied along the way.
	with  settings.RuleSet
	apply rewrite
}

// rewrite returns the replacement of a node, which it may edit in place.
type rewrite func(*optimizer, plan.Node) plan.Node

// The steps that run more than once.
var (
	inlining = step{rule: ruleInlineCTEs, apply: (*optimizer).inlineShared}
	pruning  = step{name: "pruning columns", with: ruleRemoveUnusedJoins | ruleMergeProjections, apply: (*optimizer).pruneColumns}
	pushdown = step{
		rule: rulePushFilters, with: rulePropagateEmpty | ruleSemiJoins | ruleInferFilters,
		apply: func(o *optimizer, root plan.Node) plan.Node { return o.pushFilters(root, nil) },
	}
	bounding = step{name: "finding bounds", apply: inPlace((*optimizer).survey)}
)

// steps is the optimizer.
var steps = []step{
	inlining,
	{rule: ruleJoinArrays, apply: inputsFirst((*optimizer).joinArrays)},
	pruning,
	{rule: ruleFoldConstants, with: ruleSimplifyBooleans | ruleUnwrapCasts, apply: (*optimizer).foldConstants},
	{name: "normalizing", apply: (*optimizer).normalize},
	{rule: rulePushPaths, apply: (*optimizer).pushPaths},
	bounding,
	{rule: ruleJoinRowLists, apply: inputsFirst((*optimizer).joinRowLists)},
	{name: "guarding subqueries", apply: inPlace((*optimizer).guardSubqueries)},
	{name: "resolving orders", with: ruleRemoveUnusedSorts, apply: (*optimizer).resolveOrders},

	pushdown,
	{rule: ruleSinkSubqueries, apply: inputsFirst((*optimizer).sinkSubquery)},
	{name: "decorrelating", with: ruleTrimSubqueries | ruleLiftCorrelatedOperators | rulePullUpCorrelatedFilters, apply: (*optimizer).decorrelate},
	{rule: ruleReduceOuterJoins, apply: func(_ *optimizer, root plan.Node) plan.Node { return reduceOuterJoins(root, nil) }},
	pushdown,
	{rule: ruleInferFilters, apply: inPlace(func(o *optimizer, root plan.Node) { o.inferFilters(root) })},
	pushdown,
	{rule: ruleFilterCTEs, apply: inPlace((*optimizer).filterProducers)},
	{name: "ending subqueries early", with: ruleLimitExists, apply: parentsFirst((*optimizer).limitExistence)},
	{rule: ruleLimitRowNumber, apply: parentsFirst((*optimizer).limitNumbering)},

	{rule: ruleRemoveDerivedKeys, apply: inputsFirst((*optimizer).dropDerivedKeys)},
	{name: "splitting aggregates", with: ruleSimplifyAggregates, apply: inputsFirst((*optimizer).splitIntoParts)},
	{rule: ruleCascadeGroupingSets, apply: inputsFirst((*optimizer).cascadeGroupingSets)},
	{name: "splitting DISTINCT calls", apply: inputsFirst((*optimizer).splitDistinct)},
	inlining,
	pruning,

	{rule: ruleShareAggregates, apply: (*optimizer).shareRepeats},
	bounding,
	{
		name: "planning joins", apply: (*optimizer).orderJoins,
		with: ruleSampleTables | ruleReorderJoins | ruleChooseBuildSide | ruleOrderConditions | ruleAggregateBeforeJoins | ruleGroupManyToManyJoins,
	},
	{name: "choosing how to compare rows", with: ruleHashRowTests, apply: parentsFirst((*optimizer).chooseRowTests)},
	{name: "deferring errors", apply: (*optimizer).deferErrors},
	{rule: ruleReduceBuildSide, apply: inputsFirst((*optimizer).reduceBuild)},
	{rule: ruleReduceCTEs, apply: parentsFirst((*optimizer).reduceProducer)},
	{rule: ruleTransferFilters, apply: parentsFirst((*optimizer).transferFilter)},
	{name: "placing CTEs", apply: inputsFirst((*optimizer).sinkWith)},
	{name: "finishing columns", with: pruning.with, apply: (*optimizer).finishColumns},
	{rule: ruleTopN, apply: parentsFirst((*optimizer).boundSort)},
	bounding,
	{rule: ruleHashAlternatives, apply: parentsFirst((*optimizer).findAlternatives)},
	{rule: ruleBandJoins, apply: parentsFirst((*optimizer).findBounds)},
	{rule: ruleTopMatches, apply: parentsFirst((*optimizer).limitMatches)},
	{rule: ruleTopOfPartitions, apply: parentsFirst((*optimizer).limitPartitions)},
	{name: "marking fallible joins", apply: inPlace((*optimizer).markFallibleJoins)},
	{rule: ruleChooseBuildSide, apply: parentsFirst((*optimizer).allowReversal)},
	{rule: ruleJoinFilters, apply: tracing(tracer.addDynamicFilters)},
	{rule: ruleTopNFilters, apply: tracing(tracer.addCutoff)},
	{name: "removing barriers", apply: inputsFirst((*optimizer).removeBarrier)},
	{name: "leasing sequences", apply: inPlace((*optimizer).leaseSequences)},
}

// inPlace makes a rewrite of a function that edits a tree and keeps its root.
func inPlace(edit func(*optimizer, plan.Node)) rewrite {
	return func(o *optimizer, root plan.Node) plan.Node {
		edit(o, root)
		return root
	}
}

func parentsFirst(edit func(*optimizer, plan.Node)) rewrite {
	return inPlace(func(o *optimizer, root plan.Node) { plan.Walk(root, func(node plan.Node) { edit(o, node) }) })
}

func inputsFirst(replace rewrite) rewrite {
	return func(o *optimizer, root plan.Node) plan.Node {
		return bottomUp(root, func(node plan.Node) plan.Node { return replace(o, node) })
	}
}
