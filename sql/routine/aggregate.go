package routine

import (
	"slices"
	"unsafe"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// accumulator runs a user's aggregate. Its states are on the Go heap, and are charged to the account.
type accumulator struct {
	*bind.AggregateSteps
	// The state is the first variable, and the arguments follow.
	registers         frame.Registers
	transition, final frame.Evaluator

	groups  []group
	account *memory.Account
	bytes   int64
}

type group struct {
	state types.Value
	// started is set once the state is the initial one, or a row's.
	started bool
}

func newAccumulator(steps *bind.AggregateSteps, env *function.Env, args []types.Type, account *memory.Account) *accumulator {
	a := &accumulator{AggregateSteps: steps, account: account, registers: frame.Registers{Env: env, Variables: make([]frame.Variable, 1+len(args))}}
	for i, t := range append([]types.Type{steps.State}, args...) {
		a.registers.Variables[i].Declare("", t, false)
	}
	a.transition, a.final = a.registers.Compile(steps.Transition), a.registers.Compile(steps.Final)
	return a
}

func (a *accumulator) charge(bytes int64) {
	a.bytes += bytes
	a.account.Charge(bytes)
}

func (a *accumulator) Resize(groups int) {
	if groups == 0 {
		a.groups = nil
		a.charge(-a.bytes)
	}
	for len(a.groups) < groups {
		a.groups = append(a.groups, group{a.Initial, !a.Initial.Null})
		a.charge(int64(unsafe.Sizeof(group{})) + int64(len(a.Initial.Bytes)))
	}
}

func (a *accumulator) Add(groups []int32, args []*vector.Vector) error {
	var grown int64
	defer func() { a.charge(grown) }()
	for row, number := range groups {
		g := &a.groups[number]
		next, err := a.advance(g, args, row)
		if err != nil {
			return err
		}
		grown += int64(len(next.Bytes) - len(g.state.Bytes))
		g.state = next
	}
	return nil
}

func (a *accumulator) advance(g *group, args []*vector.Vector, row int) (types.Value, error) {
	if err := a.registers.Env.Poll(); err != nil {
		return types.Null, err
	}
	switch {
	case !a.Strict:
	case slices.ContainsFunc(args, func(arg *vector.Vector) bool { return arg.IsNull(row) }):
		return g.state, nil
	case !g.started:
		g.started = true
		return args[0].Value(row), nil
	case g.state.Null:
		return g.state, nil
	}
	a.registers.Variables[0].SetScalar(g.state)
	for i, arg := range args {
		a.registers.Variables[i+1].SetScalar(arg.Value(row))
	}
	next, err := a.transition()
	if err != nil {
		return types.Null, err
	}
	return *next, nil
}

func (a *accumulator) Emit(from, to int, out *vector.Builder) error {
	for _, g := range a.groups[from:to] {
		a.registers.Variables[0].SetScalar(g.state)
		result, err := a.final()
		if err != nil {
			return err
		}
		out.AppendValue(*result)
	}
	return nil
}
