package expr

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// NewBody returns the body of a call or a cast, behind a function.Guard if its arguments can be large.
func (e *Expr) NewBody() function.Body {
	var body function.Body
	if e.Op == OpCast {
		body = cast.Kernel(e.Args[0].Type, e.Type, e.Lenient)()
	} else {
		body = e.Func.New()
	}
	switch {
	case !slices.ContainsFunc(e.Args, canBeLong):
		return body
	case e.Op == OpCast:
		return e.guard(function.CastDemand(e.Type), false).Body(body)
	case e.Func.Routine != nil: // the calls within it are guarded
		return body
	}
	return e.guard(e.Func.Demand(), e.Func.OnCoordinator).Body(body)
}

func canBeLong(e *Expr) bool {
	return e.Type.Layout() == types.LayoutBytes && !e.Type.Is(types.KindNumeric) && (e.Op != OpConst || len(e.Value.Bytes) > function.LongValue)
}

func (e *Expr) guard(demand function.Demand, attached bool) function.Guard {
	constant := make([]bool, len(e.Args))
	for i, arg := range e.Args {
		constant[i] = arg.Op == OpConst
	}
	return function.Guard{Demand: demand, Attached: attached, Constant: constant}
}

// keyComparison compares values that must first be turned into keys, which takes as long as a function does.
type keyComparison struct {
	body function.Body
	call function.Call
}

// newKeyComparison returns nil if e's operands compare quickly.
func newKeyComparison(env *function.Env, e *Expr, relation vector.Relation) *keyComparison {
	t := e.Args[0].Type
	if t.Layout() != types.LayoutBytes || t.Bytewise() || t.Is(types.KindNumeric) || t.Is(types.KindChar) {
		return nil
	}
	const keyBytesPerByte = 8
	demand := func(_ int, _ types.Type, value string) int { return keyBytesPerByte * len(value) }
	compare := function.RowWise(func(call *function.Call, row int) (bool, error) {
		a, b := call.Args[0], call.Args[1]
		return !a.IsNull(row) && !b.IsNull(row) && relation.Holds(vector.CompareRows(a, row, b, row)), nil
	})
	return &keyComparison{e.guard(demand, false).Body(compare()), function.Call{Env: env, Out: vector.NewBuilder(types.Bool, nil)}}
}

func (k *keyComparison) run(a, b *vector.Vector, out []bool) error {
	k.call.Len, k.call.Args = len(out), append(k.call.Args[:0], a, b)
	k.call.Out.Reset()
	err := k.body(&k.call)
	if err == nil {
		copy(out, vector.Values[bool](k.call.Out.Vector()))
	}
	return err
}
