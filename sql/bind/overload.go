package bind

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// This file follows "Type Conversion" in PostgreSQL's manual.

// candidate is an overload, with a parameter for each argument of a call.
type candidate struct {
	function.Declared
	params []types.Type
}

// appendCandidates adds the overloads that can be called with so many arguments.
func appendCandidates[F function.Declared](list []candidate, overloads []F, arity int) []candidate {
	for _, f := range overloads {
		switch sig := f.Declaration(); {
		case sig.Internal, sig.Extension != "":
		case len(sig.Args) == arity:
			list = append(list, candidate{f, sig.Args})
		case sig.Variadic && len(sig.Args) < arity:
			repeated := slices.Repeat(sig.Args[len(sig.Args)-1:], arity-len(sig.Args))
			list = append(list, candidate{f, slices.Concat(sig.Args, repeated)})
		}
	}
	return list
}

// bestCandidates returns the one overload that the arguments choose, or none, or
// several if they are ambiguous. It reorders the list.
func bestCandidates(list []candidate, args []types.Type) []candidate {
	if i := exactCandidate(list, args); i >= 0 {
		return list[i : i+1]
	}
	list = slices.DeleteFunc(list, func(c candidate) bool { return !c.accepts(args) })
	list = keepBest(list, args, func(param, arg types.Type) bool { return param == arg })
	list = keepBest(list, args, func(param, arg types.Type) bool {
		return param == arg || isPreferred(param) && param.Category() == arg.Category()
	})
	if len(list) > 1 && slices.Contains(args, types.Unknown) {
		list = guessByCategory(list, args)
	}
	if len(list) > 1 && slices.Contains(args, types.Unknown) {
		list = guessByKnownType(list, args)
	}
	return list
}

func exactCandidate(list []candidate, args []types.Type) int {
	return slices.IndexFunc(list, func(c candidate) bool { return slices.Equal(c.params, args) })
}

func (c candidate) accepts(args []types.Type) bool {
	for i, param := range c.params {
		if param.Kind < types.KindAny && !coercible(args[i], param, cast.Implicit) {
			return false
		}
	}
	p, ok := matchPolymorphs(c.params, args)
	admits := c.Declaration().Admits
	return ok && (admits == nil || admits(p.element))
}

// keepBest keeps the candidates for which the most arguments of known type pass the test.
func keepBest(list []candidate, args []types.Type, test func(param, arg types.Type) bool) []candidate {
	kept, best := list[:0], 0
	for _, c := range list {
		score := 0
		for i, arg := range args {
			if arg != types.Unknown && test(c.params[i], arg) {
				score++
			}
		}
		if score > best {
			kept, best = kept[:0], score
		}
		if score == best {
			kept = append(kept, c)
		}
	}
	return kept
}

// guessByCategory reads each literal as a string if any candidate can take one, or
// else as the category that all candidates agree on, and favors its preferred type.
func guessByCategory(list []candidate, args []types.Type) []candidate {
	kept := slices.Clone(list)
	for i, arg := range args {
		if arg != types.Unknown {
			continue
		}
		category := types.CategoryString
		fits := func(c candidate) bool { return parameterCategory(c.params[i]) == category }
		if !slices.ContainsFunc(list, fits) {
			category = parameterCategory(list[0].params[i])
			if slices.ContainsFunc(list, func(c candidate) bool { return !fits(c) }) {
				return list
			}
		}
		preferred := slices.ContainsFunc(list, func(c candidate) bool { return fits(c) && isPreferred(c.params[i]) })
		kept = slices.DeleteFunc(kept, func(c candidate) bool { return !fits(c) || preferred && !isPreferred(c.params[i]) })
	}
	if len(kept) == 0 {
		return list
	}
	return kept
}

func parameterCategory(t types.Type) types.Category {
	if t.Kind >= types.KindAny {
		return types.CategoryPseudo
	}
	return t.Category()
}

// guessByKnownType reads the literals as the one type that all other arguments have.
func guessByKnownType(list []candidate, args []types.Type) []candidate {
	known := slices.Compact(slices.DeleteFunc(slices.Clone(args), func(t types.Type) bool { return t == types.Unknown }))
	if len(known) != 1 {
		return list
	}
	assumed := slices.Repeat(known, len(args))
	if kept := slices.DeleteFunc(slices.Clone(list), func(c candidate) bool { return !c.accepts(assumed) }); len(kept) == 1 {
		return kept
	}
	return list
}

// polymorphs are the types that anyelement and anycompatible stand for in one call, and the ranges of each.
type polymorphs struct{ element, compatible, elementRange, compatibleRange types.Type }

// rangeFor returns where p has the range type that goes with a parameter, or nil if that is no range or multirange.
func (p *polymorphs) rangeFor(param types.Type) *types.Type {
	switch param {
	case types.AnyRange, types.AnyMultirange:
		return &p.elementRange
	case types.AnyCompatibleRange, types.AnyCompatibleMultirange:
		return &p.compatibleRange
	}
	return nil
}

func wantsMultirange(param types.Type) bool {
	return param == types.AnyMultirange || param == types.AnyCompatibleMultirange
}

func matchPolymorphs(params, args []types.Type) (p polymorphs, ok bool) {
	var compatible []types.Type
	var elementInArray bool
	for i, param := range params {
		if param.Kind <= types.KindAny {
			continue
		}
		arg := args[i]
		if param.Array && arg != types.Unknown {
			if !arg.Array {
				return p, false
			}
			arg = arg.Element()
		}
		if known := p.rangeFor(param); known != nil && arg != types.Unknown {
			if arg.Category() != types.CategoryRange || arg.IsRange() == wantsMultirange(param) || *known != types.Unknown && *known != arg.Range() {
				return p, false
			}
			*known, arg = arg.Range(), arg.Subtype()
		}
		if param.Kind == types.KindAnyCompatible || p.rangeFor(param) == &p.compatibleRange {
			compatible = append(compatible, arg)
			continue
		}
		elementInArray = elementInArray || param.Array
		if p.element == types.Unknown {
			p.element = arg
		} else if arg != types.Unknown && arg != p.element {
			return p, false
		}
	}
	p.compatible, ok = implicitCommonType(compatible)
	ok = ok && (p.compatibleRange == types.Unknown || p.compatibleRange.Subtype() == p.compatible)
	return p, ok && (!elementInArray || !p.element.Array)
}

// resolve returns the type that a parameter or a result has in the call.
func (p polymorphs) resolve(t types.Type) (types.Type, error) {
	actual := p.compatible
	switch {
	case t.Kind <= types.KindAny:
		return t, nil
	case t.Kind == types.KindAnyElement:
		actual = p.element
	case p.rangeFor(t) != nil:
		actual = *p.rangeFor(t)
		if wantsMultirange(t) && actual.IsRange() {
			actual = actual.Multirange()
		}
	}
	if actual == types.Unknown {
		return t, sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	}
	if actual.Array && t.Array {
		return t, sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", actual)
	}
	actual.Array = actual.Array || t.Array
	return actual, nil
}

// resolvedCall is a chosen overload with its arguments coerced.
type resolvedCall struct {
	function.Declared
	polymorphs
	args   []*expr.Expr
	result types.Type
}

func (b *Binder) apply(c candidate, args []*expr.Expr) (call resolvedCall, err error) {
	call = resolvedCall{Declared: c.Declared, args: make([]*expr.Expr, len(args))}
	call.polymorphs, _ = matchPolymorphs(c.params, baseTypes(args))
	for i, param := range c.params {
		if param, err = call.resolve(param); err != nil {
			return call, err
		}
		if param == types.Any {
			call.args[i] = untyped(args[i])
		} else if call.args[i], err = b.pass(args[i], param); err != nil {
			return call, err
		}
		b.carryCollation(args[i], call.args[i])
	}
	call.result, err = call.resolve(c.Declaration().Result)
	return call, err
}

func baseTypes(exprs []*expr.Expr) []types.Type {
	list := typesOf(exprs)
	for i := range list {
		list[i] = list[i].Base()
	}
	return list
}

// callSyntax shows a call as messages do: substr(text, integer).
func callSyntax(name string, args []*expr.Expr) string {
	names := make([]string, len(args))
	for i, t := range baseTypes(args) {
		names[i] = t.String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}
