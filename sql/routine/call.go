package routine

import (
	"slices"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// site is one place in a plan that calls a routine, on one worker.
type site struct {
	*linked
	sealed *sealedHost
	pool   *frame.Pool
}

// enter runs work with the host in which the routine may be called.
func (s *site) enter(env *function.Env, work func(frame.Host) error) error {
	if s.Bundle != nil {
		if s.sealed == nil {
			s.sealed = newSealedHost(s.Bundle.context())
		}
		s.sealed.follow(env)
		return work(s.sealed)
	}
	caller, ok := env.Session.(frame.Caller)
	if !ok {
		return sqlerr.Unsupported("calling %s away from its session", s.Call.Routine.Name.Name)
	}
	return caller.Enter(env, s.Call.Routine, work)
}

func (s *site) call(host frame.Host, args []*vector.Vector, row int) (_ types.Value, _ *frame.Rows, err error) {
	if !s.pool.Serves(host) {
		if s.pool, err = host.Stack().Pool(s.Call, load); err != nil {
			return types.Null, nil, err
		}
	}
	return s.pool.Call(host, args, row)
}

// scalar is the body of a routine that gives one value.
type scalar struct {
	site
	// last is shared by all the sites of a statement.
	last *atomic.Pointer[failure]
}

// failure is a call that has failed. The planner and the evaluator both try such a call again, unless
// it is volatile. At each level of a recursion that would double the time, so they get the same error at once.
type failure struct {
	snapshot function.Objects
	args     []types.Value
	err      error
}

func (s *scalar) run(call *function.Call) error {
	r := s.Call.Routine
	return s.enter(call.Env, func(host frame.Host) error {
		for row := range call.Len {
			if r.Strict && slices.ContainsFunc(call.Args, func(arg *vector.Vector) bool { return arg.IsNull(row) }) {
				call.Out.AppendNull()
				continue
			}
			if last := s.last.Load(); last != nil && last.snapshot == call.Env.Objects && slices.Equal(last.args, valuesAt(call.Args, row)) {
				return last.err
			}
			value, _, err := s.call(host, call.Args, row)
			if err != nil {
				if r.Volatility != catalog.Volatile && sqlerr.AsDataError(err) != nil {
					s.last.Store(&failure{call.Env.Objects, valuesAt(call.Args, row), err})
				}
				return err
			}
			call.Out.AppendValue(value)
		}
		return nil
	})
}

func valuesAt(args []*vector.Vector, row int) []types.Value {
	values := make([]types.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value(row)
	}
	return values
}

// generator is the body of a routine that gives a set. A call has ended before its first row is taken.
type generator struct {
	site
	rows *frame.Rows
}

func (g *generator) Start(env *function.Env, args []*vector.Vector, row int) error {
	return g.enter(env, func(host frame.Host) (err error) {
		g.rows.Close()
		_, g.rows, err = g.call(host, args, row)
		return err
	})
}

func (g *generator) Next(out []*vector.Builder, limit int) (n int, _ error) {
	for ; n < limit && g.rows.Next(); n++ {
		out[0].AppendValue(g.rows.Row()[0])
	}
	return n, g.rows.Err()
}
