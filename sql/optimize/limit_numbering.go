package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// limitNumbering repeats a Limit beneath row_number() OVER (), which would otherwise wait for all of its input.
// Any rows may be the first, so those that arrive first will do. That is not so if the window has an order.
func (*optimizer) limitNumbering(node plan.Node) {
	limit, ok := node.(*plan.Limit)
	if !ok {
		return
	}
	wanted, known := limit.RowsWanted()
	below := limit.Input
	for project, is := below.(*plan.Project); is; project, is = below.(*plan.Project) {
		below = project.Input
	}
	window, ok := below.(*plan.Window)
	if !ok || !known || len(window.Partition)+len(window.Order) > 0 {
		return
	}
	if every(window.Calls, func(call plan.WindowCall) bool { return call.Func == plan.RowNumber }) {
		window.Input = &plan.Limit{Unary: plan.Over(window.Input), Count: expr.Int(types.Int8, wanted)}
	}
}
