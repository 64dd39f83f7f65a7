package distribute

import "github.com/shoaldb/shoal/sql/plan"

// place puts the exchanges into a subtree.
func (p *planner) place(node plan.Node) placed {
	v := placer{p: p}
	node.Accept(&v)
	return v.result
}

// placer is the plan.Visitor that places one node.
type placer struct {
	p      *planner
	result placed
}

func (v *placer) VisitScan(node *plan.Scan)             { v.result = v.p.placeScan(node) }
func (v *placer) VisitExpand(node *plan.Expand)         { v.result = v.p.placeExpand(node) }
func (v *placer) VisitUnion(node *plan.Union)           { v.result = v.p.placeUnion(node) }
func (v *placer) VisitJoin(node *plan.Join)             { v.result = v.p.placeJoin(node) }
func (v *placer) VisitAggregate(node *plan.Aggregate)   { v.result = v.p.placeAggregate(node) }
func (v *placer) VisitLimit(node *plan.Limit)           { v.result = v.p.placeLimit(node) }
func (v *placer) VisitWith(node *plan.With)             { v.result = v.p.placeWith(node) }
func (v *placer) VisitSharedScan(node *plan.SharedScan) { v.result = v.p.placeSharedScan(node) }
func (v *placer) VisitRecursive(node *plan.Recursive)   { v.result = v.p.placeRecursive(node) }
func (v *placer) VisitWrite(node *plan.Write)           { v.result = v.p.placeWrite(node) }

func (v *placer) VisitOrdinality(node *plan.Ordinality) {
	v.result = above(node, v.p.place(node.Input))
}
func (v *placer) VisitNextValues(node *plan.NextValues) {
	v.result = above(node, v.p.place(node.Input))
}

// VisitFinishFirst waits on the coordinator, which alone can know that every peer has finished.
func (v *placer) VisitFinishFirst(node *plan.FinishFirst) {
	for _, input := range node.Inputs() {
		*input = v.p.gather(v.p.place(*input)).node
	}
	v.result = placed{node, distribution{form: single}}
}

func (v *placer) VisitValues(node *plan.Values) { v.result = placed{node, distribution{form: single}} }

func (v *placer) VisitFilter(node *plan.Filter) {
	v.result = above(node, v.p.placeInput(node, node.Input))
}

func (v *placer) VisitUnnest(node *plan.Unnest) {
	v.result = above(node, v.p.placeInput(node, node.Input))
}

func (v *placer) VisitProject(node *plan.Project) {
	input := v.p.placeInput(node, node.Input)
	input.distribution = input.project(node.Output, node.Values)
	v.result = above(node, input)
}

func (v *placer) VisitWindow(node *plan.Window) {
	input := v.p.placeInput(node, node.Input)
	verdict := v.p.colocation(input, node.Partition)
	if verdict == onOneNode && v.p.upserting && len(node.Partition) > 0 && !v.p.local && !needsSession(node) {
		verdict = spreadUpsert
	}
	v.result = v.p.bringTogether(node, verdict, input, node.Partition)
}

func (v *placer) VisitSort(node *plan.Sort) {
	v.result = above(node, v.p.place(node.Input))
	if !node.Local {
		v.result = v.p.merge(v.result, node.Keys)
	}
}

func (*placer) VisitExchange(*plan.Exchange) { panic(distributedTwice) }
func (*placer) VisitReceive(*plan.Receive)   { panic(distributedTwice) }

const distributedTwice = "distribute: the plan has been distributed already"
