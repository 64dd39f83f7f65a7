package builtin

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// awkward holds texts from which each type takes those that it can read.
var awkward = []string{
	"", "1", "-1", "3", "-2147483648", "-9223372036854775808", "NaN", "infinity", "-infinity", "é%\\", "year", "YYYY-Mon-DD J RM TZ", "(a", "$.a[0]",
	"4714-11-24 BC", "294247-01-01 00:00", "5874897-12-31", "24:00+15", "-178000000 years", "{}", "{1,NULL}", "[0:0][1:1]={{1}}", `{"a": [1]}`, "[[]]",
	"10.1.0.0/16", "::ffff:1.2.3.4", "0110", "[1,3)", "(,2]", "{[1,2),[4,)}", "08:00:2b:01:02:03",
}

// samples returns values of t, starting with what a null's slot holds: the evaluator may call a function on that too.
func samples(env *function.Env, t types.Type) []types.Value {
	values := []types.Value{{}}
	for _, text := range awkward {
		if value, err := codec.ParseValue(env, t, text); err == nil && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func concrete(t types.Type) types.Type {
	switch {
	case t == types.AnyRange:
		t.Kind = types.KindInt4Range
	case t == types.AnyMultirange:
		t.Kind = types.KindInt4Multirange
	case t.Kind >= types.KindAny:
		t.Kind = types.KindInt4
	}
	return t
}

// survives calls a kernel on combinations of samples. Each must give a row or an error of the user's, if it may fail.
func survives(t *testing.T, name string, kernel function.Kernel, mayFail bool, result types.Type, args ...types.Type) {
	const trials = 60
	env, body := function.NewEnv(t.Context()), kernel()
	pools := make([][]types.Value, len(args))
	for i, arg := range args {
		pools[i] = samples(env, concrete(arg))
	}
	for trial := range trials {
		call := &function.Call{Env: env, Len: 1, Out: vector.NewBuilder(concrete(result), nil)}
		var values []types.Value
		for i, pool := range pools {
			values = append(values, pool[(trial+i*trial/len(pool))%len(pool)])
			call.Args = append(call.Args, vector.FromValues(concrete(args[i]), values[i]))
		}
		err := func() (err error) {
			defer sqlerr.Recover(&err)
			return body(call)
		}()
		unexpected := err != nil && !mayFail && !slices.Contains(values, types.Value{})
		if sqlerr.Is(err, sqlerr.InternalError) || unexpected || err == nil && call.Out.Len() != 1 {
			t.Errorf("%s of %+v: %d rows, error %v", name, values, call.Out.Len(), err)
			return
		}
	}
}

func TestFunctionsSurviveAwkwardValues(t *testing.T) {
	for _, f := range function.Scalars.All() {
		if !f.Internal && !f.OnCoordinator && f.Volatility != function.Volatile && (f.Admits == nil || f.Admits(types.Int4)) {
			survives(t, f.ID(), f.New, f.Failure != function.NeverFails && f.Failure != function.Leakproof, f.Result, f.Args...)
		}
	}
}

func TestCastsSurviveAwkwardValues(t *testing.T) {
	convert := func(from, to types.Type, _ cast.Context) {
		survives(t, from.String()+"::"+to.String(), cast.Kernel(from, to, true), true, to, from)
	}
	cast.Each(convert)
	for _, kind := range types.Kinds()[:types.KindEnum] {
		convert(types.Type{Kind: kind}, types.Text, cast.Explicit)
		convert(types.Text, types.Type{Kind: kind}, cast.Explicit)
	}
}
