package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// orEmptyResult returns value, which is null for a group without rows, with what call gives for such a group.
// An aggregate that is not null there, such as count, is never null.
func (o *optimizer) orEmptyResult(call plan.AggregateCall, value *expr.Expr) *expr.Expr {
	if len(call.Func.Parts) > 0 {
		return value
	}
	argTypes := make([]types.Type, len(call.Args))
	for i, arg := range call.Args {
		argTypes[i] = arg.Type
	}
	state := call.Func.New(o.env, argTypes, nil)
	state.Resize(1)
	out := vector.NewBuilder(call.Output.Type, nil)
	if err := state.Emit(0, 1, out); err != nil {
		o.fail(err)
		return value
	}
	if result := out.Vector().Value(0); !result.Null {
		return expr.Coalesce(value.Type, value, expr.Const(value.Type, result))
	}
	return value
}

// restoreEmptyResults returns node, which gives the columns of calls, beneath a
// Project that applies orEmptyResult to them. It renames the calls' outputs.
func (o *optimizer) restoreEmptyResults(node plan.Node, calls []*plan.AggregateCall) plan.Node {
	p := extend(node)
	for _, call := range calls {
		raw := o.ids.Column(call.Output.Name, call.Output.Type)
		if value := o.orEmptyResult(*call, raw.Ref()); value.Op != expr.OpColumn {
			p.Values[plan.Position(p.Output, call.Output.ID)], call.Output = value, raw
		}
	}
	return p
}
