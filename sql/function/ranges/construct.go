package ranges

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/ranges"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	for kind := types.KindInt4Range; kind <= types.KindTSTZRange; kind++ {
		t := types.Type{Kind: kind}
		for _, f := range slices.Concat(Constructors(t), Constructors(t.Multirange())) {
			function.Scalars.Register(f)
		}
	}
	for name, body := range map[string]function.Body{constructsRange: constructRange, constructsMultirange: constructMultirange} {
		f := function.Declare(name, types.AnyElement, function.Stateless(body), types.Any)
		f.Variadic, f.CalledOnNull, f.Internal = true, true, true
	}
	function.Declare("multirange", multiple, function.Stateless(constructMultirange), single).Fails(function.NeverFails)
}

// These construct a value of whatever type their call has.
const constructsRange, constructsMultirange = "range_construct", "multirange_construct"

// Constructors returns the functions that are named after a range or multirange type.
func Constructors(t types.Type) []*function.Scalar {
	named := func(body function.Body, args ...types.Type) *function.Scalar {
		return &function.Scalar{Signature: function.Signature{Name: t.String(), Args: args, Result: t}, CalledOnNull: true, New: function.Stateless(body)}
	}
	if t.IsRange() {
		return []*function.Scalar{named(constructRange, t.Subtype(), t.Subtype()), named(constructRange, t.Subtype(), t.Subtype(), types.Text)}
	}
	variadic := named(constructMultirange, t.Range())
	variadic.Variadic = true
	return []*function.Scalar{named(constructMultirange), variadic}
}

// Registered returns what a plan calls in place of the constructors of a user's type, which other nodes do not know.
func Registered(t types.Type) *function.Scalar {
	if t.IsRange() {
		return function.Scalars.Named(constructsRange)[0]
	}
	return function.Scalars.Named(constructsMultirange)[0]
}

func constructRange(call *function.Call) (err error) {
	s := site{algebra: ranges.Of(call.Out.Type()), call: call}
	for row := range call.Len {
		if len(call.Args) > 2 && call.Args[2].IsNull(row) {
			return sqlerr.New(sqlerr.DataException, "range constructor flags argument must not be null")
		}
		brackets := function.Optional(call, 2, row, "[)")
		if !slices.Contains([]string{"[)", "[]", "(]", "()"}, brackets) {
			return sqlerr.New(sqlerr.SyntaxError, "invalid range bound flags").WithHint(`Valid values are "[]", "[)", "(]", and "()".`)
		}
		if s.out, err = s.Make(s.out[:0], call.Args[0].Peek(row), call.Args[1].Peek(row), brackets[0] == '[', brackets[1] == ']'); err != nil {
			return err
		}
		s.give(s.out)
	}
	return nil
}

// constructMultirange gives null for a single null, and refuses one among several.
func constructMultirange(call *function.Call) error {
	s := site{algebra: ranges.Of(call.Out.Type()), call: call}
	for row := range call.Len {
		if len(call.Args) == 1 && call.Args[0].IsNull(row) {
			call.Out.AppendNull()
			continue
		}
		s.out = s.out[:0]
		for _, arg := range call.Args {
			if arg.IsNull(row) {
				return sqlerr.New(sqlerr.NullValueNotAllowed, "multirange values cannot contain null members")
			}
			s.out = s.Decode(s.out, arg.String(row))
		}
		s.give(s.Normalize(s.out))
	}
	return nil
}
