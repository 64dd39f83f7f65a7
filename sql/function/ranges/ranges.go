// Package ranges declares the operators, functions and constructors of ranges and multiranges.
package ranges

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/ranges"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

type (
	algebra = ranges.Algebra
	set     = ranges.Set
)

var (
	single, multiple = types.AnyRange, types.AnyMultirange
	both             = []types.Type{single, multiple}
)

// site is the state of one call: its arguments as sets, and room for its result.
type site struct {
	algebra
	call      *function.Call
	row       int
	x, y, out set
	encoded   []byte
}

// kernel runs f on each row, having decoded those of the first two arguments that are ranges or multiranges.
func kernel(f func(s *site) error) function.Kernel {
	return func() function.Body {
		s := &site{}
		return func(call *function.Call) error {
			var operands [2]*vector.Vector
			t := call.Out.Type()
			for i, arg := range call.Args[:min(len(call.Args), 2)] {
				if arg.Type.Category() == types.CategoryRange {
					operands[i], t = arg, arg.Type
				}
			}
			s.algebra, s.call = ranges.Of(t), call
			for s.row = range call.Len {
				for i, decoded := range [...]*set{&s.x, &s.y} {
					if v := operands[i]; v != nil && (s.row == 0 || !v.Constant) {
						*decoded = s.Decode((*decoded)[:0], v.String(s.row))
					}
				}
				s.out = s.out[:0]
				if err := cmp.Or(f(s), call.Env.Poll()); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// give makes a set the row's result.
func (s *site) give(result set) {
	s.encoded = s.AppendEncoded(s.encoded[:0], result)
	s.call.Out.AppendBytes(s.encoded)
}

// point returns the set of an argument alone.
func (s *site) point(arg int) set {
	value := s.call.Args[arg].Peek(s.row)
	s.out = append(s.out, types.Range{Lower: types.Cut{Side: types.Below, Value: value}, Upper: types.Cut{Side: types.Above, Value: value}})
	return s.out
}

func declareTest(name string, test func(s *site) bool, args ...types.Type) {
	f := function.Declare(name, types.Bool, kernel(func(s *site) error {
		vector.Append(s.call.Out, test(s))
		return nil
	}), args...).Fails(function.NeverFails)
	if name == "&&" || name == "@>" || name == "<@" {
		f.Form = function.Intersects
	}
}

// placed makes a test of where two sets lie, which no empty one passes.
func placed(test func(s *site) bool) func(*site) bool {
	return func(s *site) bool { return len(s.x) > 0 && len(s.y) > 0 && test(s) }
}

// relations has each operator between two sets, and the name of its function after range_.
var relations = []struct {
	symbol, name string
	test         func(*site) bool
}{
	{"&&", "overlaps", func(s *site) bool { return s.Overlaps(s.x, s.y) }},
	{"@>", "contains", func(s *site) bool { return s.Contains(s.x, s.y) }},
	{"<@", "contained_by", func(s *site) bool { return s.Contains(s.y, s.x) }},
	{"<<", "before", placed(func(s *site) bool { return s.Compare(s.x.Upper(), s.y.Lower()) <= 0 })},
	{">>", "after", placed(func(s *site) bool { return s.Compare(s.x.Lower(), s.y.Upper()) >= 0 })},
	{"&<", "overleft", placed(func(s *site) bool { return s.Compare(s.x.Upper(), s.y.Upper()) <= 0 })},
	{"&>", "overright", placed(func(s *site) bool { return s.Compare(s.x.Lower(), s.y.Lower()) >= 0 })},
	{"-|-", "adjacent", placed(func(s *site) bool {
		return s.Compare(s.x.Upper(), s.y.Lower()) == 0 || s.Compare(s.y.Upper(), s.x.Lower()) == 0
	})},
}

func init() {
	for _, r := range relations {
		declareTest("range_"+r.name, r.test, single, single)
		for _, left := range both {
			for _, right := range both {
				declareTest(r.symbol, r.test, left, right)
			}
		}
	}
	for _, t := range both {
		declareTest("@>", func(s *site) bool { return s.Contains(s.x, s.point(1)) }, t, types.AnyElement)
		declareTest("<@", func(s *site) bool { return s.Contains(s.y, s.point(0)) }, types.AnyElement, t)
		declareTest("isempty", func(s *site) bool { return len(s.x) == 0 }, t)
		declareEnd("lower", t, set.Lower, types.Below)
		declareEnd("upper", t, set.Upper, types.Above)
	}
	declareOperation("+", "union", (*algebra).Union, "union")
	declareOperation("*", "intersect", (*algebra).Intersection, "intersection")
	declareOperation("-", "minus", (*algebra).Difference, "difference")
	function.Declare("range_merge", single, kernel(func(s *site) error { return s.giveSpan(s.x) }), multiple).Fails(function.NeverFails)
	function.Declare("range_merge", single, kernel(func(s *site) error {
		s.out = s.Union(s.out, s.x, s.y)
		return s.giveSpan(s.out)
	}), single, single).Fails(function.NeverFails)
	function.DeclareSet("unnest", single, function.Listed(unnest), multiple)
}

func (s *site) giveSpan(of set) error {
	if len(of) > 1 {
		of = set{{Lower: *of.Lower(), Upper: *of.Upper()}}
	}
	s.give(of)
	return nil
}

func declareEnd(name string, t types.Type, end func(set) *types.Cut, inclusive types.Side) {
	declareTest(name+"_inc", func(s *site) bool { return len(s.x) > 0 && end(s.x).Side == inclusive }, t)
	declareTest(name+"_inf", func(s *site) bool { return len(s.x) > 0 && !end(s.x).Bounded() }, t)
	function.Declare(name, types.AnyElement, kernel(func(s *site) error {
		if len(s.x) > 0 && end(s.x).Bounded() {
			s.call.Out.AppendValue(end(s.x).Value)
		} else {
			s.call.Out.AppendNull()
		}
		return nil
	}), t).Fails(function.NeverFails)
}

func declareOperation(symbol, name string, operate func(a *algebra, dst, x, y set) set, noun string) {
	body := kernel(func(s *site) error {
		s.out = operate(&s.algebra, s.out, s.x, s.y)
		if len(s.out) > 1 && s.call.Out.Type().IsRange() {
			return sqlerr.New(sqlerr.DataException, "result of range %s would not be contiguous", noun)
		}
		s.give(s.out)
		return nil
	})
	function.Declare(symbol, single, body, single, single)
	function.Declare("range_"+name, single, body, single, single)
	function.Declare(symbol, multiple, body, multiple, multiple).Fails(function.NeverFails)
}

func unnest(_ *function.Env, args []*vector.Vector, row int) (each []types.Value, _ error) {
	a := ranges.Of(args[0].Type)
	for _, r := range a.Decode(nil, args[0].String(row)) {
		each = append(each, types.Value{Bytes: string(r.AppendEncoded(nil, a.Subtype))})
	}
	return each, nil
}
