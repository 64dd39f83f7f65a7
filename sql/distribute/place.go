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

func (v *placer) VisitExternal(node *plan.External) {
	v.result = placed{node, distribution{form: single}}
	if node.Files != nil && node.Files.Shared && !v.p.local {
		v.result.form = arbitrary
	}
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
	v.result = v.p.bringTogether(node, v.p.colocation(input, node.Partition), input, node.Partition)
}

func (v *placer) VisitSort(node *plan.Sort) {
	v.result = v.p.merge(above(node, v.p.place(node.Input)), node.Keys)
}

func (*placer) VisitExchange(*plan.Exchange) { panic(distributedTwice) }
func (*placer) VisitReceive(*plan.Receive)   { panic(distributedTwice) }

const distributedTwice = "distribute: the plan has been distributed already"
