// Package routine makes functions that plans can run from the routines that users define.
//
// A routine that only computes is portable: it travels with the plan, and every worker of every node runs it by
// itself. Any other runs on the coordinator, where the session, as a frame.Caller, lets one worker in at a time.
// What a body does is left to its language: SQL here, and package plpgsql.
package routine

import (
	"bytes"
	"encoding/gob"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/routine/plpgsql"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() { function.DecodeRoutine = decode }

// Link gives the function of a call its body. It is bind.Context's Link.
func Link(ctx bind.Context, call *bind.RoutineCall, declared function.Declared) {
	l := &linked{Call: call}
	if steps := call.Steps; steps != nil {
		l.OnCoordinator = needsSession(steps.Transition) || needsSession(steps.Final)
	} else {
		l.Bundle = bundleOf(ctx, call)
		l.OnCoordinator = l.Bundle == nil
	}
	l.implement(declared)
}

// Check refuses a new routine whose body has a fault that shows without running it. The binder's catalog must have the routine.
func Check(b *bind.Binder, r *catalog.Routine) error {
	body, err := load(r)
	if err != nil {
		return err
	}
	call, err := b.Declared(r)
	if err != nil {
		return err
	}
	statements, isSQL := body.(sqlBody)
	switch {
	case !isSQL:
		_, err = frame.Trial(newSealedHost(b.Context), call, body)
	case !slices.ContainsFunc(r.InputTypes(), bind.IsPolymorphic):
		err = b.CheckBody(call, statements.syntax())
	}
	return sqlerr.Unlocated(err)
}

func load(r *catalog.Routine) (frame.Body, error) {
	if r.Language == catalog.SQL {
		return parseSQL(r)
	}
	return plpgsql.Parse(r)
}

// linked is all that a node needs to run a call.
type linked struct {
	Call *bind.RoutineCall
	// Bundle is nil unless the routine is portable. Within a bundle it is nil too, since the caller's serves.
	Bundle        *bundle
	OnCoordinator bool
}

func (l *linked) implement(declared function.Declared) {
	declared.Declaration().Routine.Encode = sync.OnceValues(l.encode)
	switch f := declared.(type) {
	case *function.Scalar:
		var last atomic.Pointer[failure]
		f.New = func() function.Body { return (&scalar{site: site{linked: l}, last: &last}).run }
		f.OnCoordinator, f.Sequential = l.OnCoordinator, l.OnCoordinator && f.Volatility == function.Volatile
	case *function.Set:
		f.OnCoordinator, f.New = l.OnCoordinator, func() function.Generator { return &generator{site: site{linked: l}} }
	case *function.Aggregate:
		f.OnCoordinator, f.New = l.OnCoordinator, func(env *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
			return newAccumulator(l.Call.Steps, env, args, account)
		}
	}
}

func (l *linked) encode() ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(l)
	return encoded.Bytes(), err
}

func decode(encoded []byte) (function.Declared, error) {
	l := &linked{}
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(l); err != nil {
		return nil, err
	}
	declared := l.Call.Function()
	l.implement(declared)
	return declared, nil
}
