package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// elements is an Unnest of a stored array. Its calls unnest SQL arrays that a scan gives: one
// for each thing that the query takes from an element, all of one length, so they advance in step.
type elements struct {
	scope []plan.Node
	// misfits has the error of each value that is not an array.
	misfits expr.Column
	// arrays has the scan's column for each output of the calls.
	arrays map[expr.ColumnID]expr.Column
}

// pushElements takes over an Unnest that only lists the elements of a stored jsonb array.
func (p *pathPusher) pushElements(u *plan.Unnest, scope []plan.Node) {
	call := u.Calls[0]
	if len(u.Calls) > 1 || !call.Func.ListsElements || call.Args[0].Op != expr.OpColumn {
		return
	}
	arrays := p.supplyFrom(scope, call.Args[0].Column, operation{})
	if arrays == nil {
		return
	}
	if call.Output[0].Type == types.Text {
		asText, _ := operationOf(callOnJSON("jsonb_text", call.Args[0]))
		arrays = p.supplyFrom(scope, arrays[0].ID, asText)
	}
	checked := p.push(callOnJSON("jsonb_require_array", call.Args[0]), scope)
	e := &elements{scope: scope, misfits: columnOf(checked.Args[1]), arrays: map[expr.ColumnID]expr.Column{}}
	p.unnests[u], u.Calls = e, []plan.SetCall{e.call(arrays[0], call.Output[0])}
}

func (e *elements) call(array, output expr.Column) plan.SetCall {
	e.arrays[output.ID] = array
	unnest := function.Sets.Must("unnest", types.ArrayOf(types.AnyElement))
	return plan.SetCall{Func: unnest, Args: []*expr.Expr{expr.Raise(array.Ref(), e.misfits.Ref())}, Output: []expr.Column{output}}
}

// addElementCalls makes an Unnest give the result of an operation on each element too.
func (p *pathPusher) addElementCalls(u *plan.Unnest, column expr.ColumnID, op operation) (result pathResult) {
	e := p.unnests[u]
	if e == nil {
		return nil
	}
	for _, array := range p.supplyFrom(e.scope, e.arrays[column].ID, op) {
		output := p.ids.Column(array.Name, array.Type.Element())
		p.spared[output.ID] = p.spared[column] + 1
		u.Calls, result = append(u.Calls, e.call(array, output)), append(result, output)
	}
	return result
}

// dropUnreadCalls leaves each such Unnest the calls whose results are read, or else its first.
func (p *pathPusher) dropUnreadCalls(root plan.Node) {
	read := readsWithin(root)
	plan.Walk(root, func(node plan.Node) {
		if reader, ok := node.(*plan.SharedScan); ok {
			for _, id := range reader.From {
				read.Add(id)
			}
		}
	})
	for u := range p.unnests {
		wanted, _ := partition(u.Calls, func(call plan.SetCall) bool { return read.Has(call.Output[0].ID) })
		if wanted == nil {
			wanted = u.Calls[:1]
		}
		u.Calls = wanted
	}
}
