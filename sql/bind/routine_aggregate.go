package bind

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// AggregateSteps is a user's aggregate in one call. In its expressions Slot 0 is the state, and the next ones are the arguments.
type AggregateSteps struct {
	State             types.Type
	Initial           types.Value
	Transition, Final *expr.Expr
	// Strict leaves out the rows that have a null, and without an initial state takes the first other row's argument for that.
	Strict bool
}

func (b *Binder) aggregateSteps(call *RoutineCall) (_ *AggregateSteps, err error) {
	r := call.Routine
	declared, err := b.Declared(r)
	if err != nil {
		return nil, err
	}
	polymorphs, _ := matchPolymorphs(declared.Parameters, call.Parameters)
	steps := &AggregateSteps{Initial: types.Null}
	if steps.State, err = RoutineType(b.Catalog, r.Steps.State); err != nil {
		return nil, err
	} else if steps.State, err = polymorphs.resolve(steps.State); err != nil {
		return nil, err
	}
	if r.Steps.Initial != nil {
		if steps.Initial, err = codec.ParseValue(b.Env, steps.State.Plain(), *r.Steps.Initial); err != nil {
			return nil, err
		}
	}
	values, nulls := []*expr.Expr{Slot(0, steps.State)}, []*expr.Expr{Slot(0, steps.State)}
	for i, t := range call.Parameters {
		values = append(values, Slot(i+1, t))
		if r.Steps.FinalExtra {
			nulls = append(nulls, expr.Null(t.Plain()))
		}
	}
	// It is the aggregate's owner who must be allowed to call its functions.
	defer func(user access.Actor) { b.user = user }(b.user)
	b.user = b.user.As(access.OfRoutine(b.Actor.Catalog, r).Owner)
	steps.Final = values[0]
	steps.Transition, steps.Strict, err = b.stepCall(r.Steps.Transition, values)
	if err == nil && r.Steps.Final != (catalog.FunctionRef{}) {
		steps.Final, _, err = b.stepCall(r.Steps.Final, nulls)
	}
	return steps, err
}

func (b *Binder) stepCall(ref catalog.FunctionRef, args []*expr.Expr) (_ *expr.Expr, strict bool, _ error) {
	r, isRoutine := b.Catalog.ByID(ref.Routine).(*catalog.Routine)
	if !isRoutine {
		e, err := b.call(ref.Builtin, parse.Nowhere, args...)
		return e, err == nil && !e.Func.CalledOnNull, err
	}
	n := &pg.FuncCall{Funcname: []*pg.Node{pg.MakeStrNode(r.Name.Schema), pg.MakeStrNode(r.Name.Name)}, FuncVariadic: true, Location: parse.Nowhere}
	e, err := b.newScope(nil).routineCallWith(n, []*catalog.Routine{r}, make([]string, len(args)), args)
	return e, r.Strict, err
}

// Step is the function that a new aggregate names for one of its steps.
type Step struct {
	catalog.FunctionRef
	Result types.Type
	Strict bool
}

// ResolveStep finds the function of a name that takes some types as they are.
func (b *Binder) ResolveStep(name []*pg.Node, parameters []types.Type) (Step, error) {
	r, n := b.resolver(), &pg.FuncCall{Funcname: name, Location: parse.Nowhere}
	args, written := make([]*expr.Expr, len(parameters)), strings.TrimPrefix(strings.Join(parse.Words(name), "."), builtinSchema+".")
	for i, t := range parameters {
		args[i] = Slot(i, t)
	}
	routines, err := r.FindRoutines(name, parse.Nowhere)
	if err != nil {
		return Step{}, err
	}
	o, err := r.chooseRoutine(n, routines, make([]string, len(args)), args)
	if err != nil {
		return Step{}, err
	}
	var step Step
	var passed []*expr.Expr
	if o == nil {
		call, err := r.resolveCall(written, parse.Nowhere, args)
		scalar, is := call.Declared.(*function.Scalar)
		if err != nil || !is {
			return step, cmp.Or(err, undefinedFunction(written, parse.Nowhere, args))
		}
		step, passed = Step{catalog.FunctionRef{Builtin: written}, call.result, !scalar.CalledOnNull}, call.args
	} else {
		call, inputs, err := r.complete(o, args, parse.Nowhere)
		if err != nil || o.routine.Kind != catalog.Function || o.routine.ReturnsSet || len(inputs) != len(args) {
			return step, cmp.Or(err, undefinedFunction(written, parse.Nowhere, args))
		}
		step, passed = Step{catalog.FunctionRef{Routine: o.routine.ID}, call.Result, o.routine.Strict}, inputs
		r.needExecute(o.routine)
	}
	for i, e := range passed {
		if e.Uncast() != args[i] || e.Type.IsInteger() && e.Type != args[i].Type {
			return step, sqlerr.New(sqlerr.DatatypeMismatch, "function %s requires run-time type coercion", callSyntax(written, passed))
		}
	}
	return step, r.authorized()
}
