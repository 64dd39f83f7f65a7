package function

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Guard stands between a body and large arguments. It reserves the body's scratch, and runs it
// detached, on copies, so that a cancel need not wait for it.
//
// That is all that a body needs if its time and memory are in proportion to its arguments. One that
// can take longer must poll Env.Context, and one that can make more must ask package memory first.
type Guard struct {
	Demand Demand
	// Attached marks a body that uses its session, and so must not outlast its statement.
	Attached bool
	// Constant, unless nil, marks the arguments that are constants of the plan, and need no copying.
	Constant []bool

	// abandoned is set once the body has been left running.
	abandoned error
}

// isLarge reports whether a call needs guarding. Merely reading bytes is much faster than making them.
func isLarge(scratch, length int) bool { return scratch+length/32 >= 1<<20 }

func mayBeLong(v *vector.Vector) bool { return v.MayHaveLonger(LongValue) }

// Body returns a guarded body. The Out of its calls must have no account.
func (g Guard) Body(body Body) Body {
	return func(call *Call) error {
		if g.abandoned != nil {
			return g.abandoned
		} else if !slices.ContainsFunc(call.Args, mayBeLong) {
			return body(call)
		}
		scratch, length := g.Demand.weigh(call.Args, 0, call.Len)
		if !isLarge(scratch, length) {
			return body(call)
		} else if g.Attached {
			return reserving(call.Env.Context, scratch, func() error { return body(call) })
		}
		own := &Call{Env: call.Env.detached(), Len: call.Len, Args: g.copies(call.Args), Out: new(*call.Out)}
		*call.Out = *vector.NewBuilder(call.Out.Type(), nil)
		err := g.detach(call.Env.Context, scratch, func() error { return body(own) })
		if err == nil {
			*call.Out = *own.Out
		}
		return err
	}
}

// detached returns e for a goroutine that has no worker's slot to give up.
func (e *Env) detached() *Env {
	own := *e
	own.Yield = nil
	return &own
}

func (g *Guard) copies(args []*vector.Vector) []*vector.Vector {
	copies := make([]*vector.Vector, len(args))
	for i, arg := range args {
		if g.Constant != nil && g.Constant[i] {
			copies[i] = arg.CloneView()
		} else {
			copies[i] = arg.Clone()
		}
	}
	return copies
}

func (g *Guard) detach(ctx context.Context, scratch int, work func() error) error {
	err := memory.RunDetached(ctx, scratch, work)
	if err != nil {
		g.abandoned = ctx.Err()
	}
	return err
}

func reserving(ctx context.Context, scratch int, work func() error) error {
	release, err := memory.Reserve(ctx, scratch)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// Guarded returns a generator whose Start is behind a Guard.
func (f *Set) Guarded() Generator {
	if f.Routine != nil || slices.Equal(f.Scratch, Scratch{InPlace}) {
		return f.New()
	}
	// Each part of an argument may become a listed row.
	demand := f.Demand()
	listing := func(arg int, t types.Type, value string) int { return demand(arg, t, value) + 2*DecodedSize(t, value) }
	return &guardedGenerator{f.New(), Guard{Demand: listing, Attached: f.OnCoordinator}}
}

type guardedGenerator struct {
	Generator
	guard Guard
}

func (g *guardedGenerator) Start(env *Env, args []*vector.Vector, row int) error {
	scratch, length := g.guard.Demand.weigh(args, row, row+1)
	switch {
	case g.guard.abandoned != nil:
		return g.guard.abandoned
	case !isLarge(scratch, length):
		return g.Generator.Start(env, args, row)
	case g.guard.Attached:
		return reserving(env.Context, scratch, func() error { return g.Generator.Start(env, args, row) })
	}
	ownEnv, own := env.detached(), g.guard.copies(new(vector.BatchPicker).Slice(args, row, row+1).Columns)
	return g.guard.detach(env.Context, scratch, func() error { return g.Generator.Start(ownEnv, own, 0) })
}
