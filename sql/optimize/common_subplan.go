package optimize

import (
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// shareRepeats computes once an Aggregate that occurs several times, as when a
// view is read twice. Copies that are not volatile give the same rows. Other nodes
// are left alone, since buffering their many rows may cost more than making them.
func (o *optimizer) shareRepeats(root plan.Node) plan.Node {
	var places []*plan.Node
	collectAggregates(&root, &places)
	if len(places) < 2 || len(places) > searchLimit {
		return root
	}
	forms := make([]plan.Node, len(places))
	for i, place := range places {
		forms[i] = anonymous(*place)
	}
	for i, form := range forms {
		copies := []*plan.Node{places[i]}
		for j := i + 1; j < len(forms); j++ {
			if reflect.DeepEqual(form, forms[j]) {
				copies = append(copies, places[j])
			}
		}
		if len(copies) == 1 {
			continue
		}
		with, reader := o.share(*places[i], "repeated")
		for _, place := range copies {
			*place = &plan.SharedScan{Shared: with.Shared, Name: with.Name, Output: (*place).Columns(), From: slices.Clone(reader.From)}
		}
		with.Body = root
		return o.shareRepeats(with)
	}
	return root
}

// collectAggregates lists the Aggregates of stored rows alone, outermost first.
func collectAggregates(place *plan.Node, places *[]*plan.Node) {
	if _, ok := (*place).(*plan.Aggregate); ok && anyNode(*place, isScan) && !anyNode(*place, dependsOnContext) {
		*places = append(*places, place)
	}
	for _, input := range (*place).Inputs() {
		collectAggregates(input, places)
	}
}

func isScan(node plan.Node) bool { _, ok := node.(*plan.Scan); return ok }

func dependsOnContext(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.SharedScan:
		return true
	case *plan.Scan:
		return node.Table() == nil || isVolatile(node)
	}
	return isVolatile(node)
}

// anonymous returns a copy of node whose columns are numbered from 1 and have no names.
func anonymous(node plan.Node) plan.Node {
	c := cloner{ids: &plan.IDs{}, columns: substitution{}, shared: map[plan.SharedID]plan.SharedID{}}
	node = c.clone(node)
	plan.Walk(node, func(node plan.Node) {
		for _, column := range append(node.DefinedColumns(), node.KeyColumns()...) {
			column.Name = ""
		}
		if scan, ok := node.(*plan.Scan); ok {
			scan.Alias = ""
		}
		for _, place := range node.Exprs() {
			eachColumn(*place, func(ref *expr.Expr) { ref.Name = "" }) // the copy's references are its own
		}
	})
	return node
}
