// Package cast converts values between types: which conversions PostgreSQL allows
// in which context, and the kernel of each.
//
// A conversion is a direct one from the table, or goes through text, or converts
// an array element by element. The target's modifier is applied last.
package cast

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Context says how plainly a conversion was asked for. Each allows what those before it do.
type Context uint8

// The contexts.
const (
	Implicit   Context = iota // to match a function or operator
	Assignment                // to store in a column
	Explicit                  // by CAST
)

// conversion is one row of pg_cast.
type conversion struct {
	context    Context
	volatility function.Volatility
	// kernel converts between types of the row's kinds, and applies to's modifier.
	kernel func(from, to types.Type, lenient bool) function.Kernel
}

var direct = map[[2]types.Kind]conversion{}

func find(from, to types.Type) (conversion, bool) {
	if from.Array && to.Array {
		c, ok := find(from.Element(), to.Element())
		c.kernel = elementWise
		return c, ok
	}
	if c, ok := direct[[2]types.Kind{from.Kind, to.Kind}]; ok && !from.Array && !to.Array {
		return c, true
	}
	switch {
	case from.Base() == to.Base():
		return conversion{Implicit, function.Immutable, relabel}, true
	case to.IsMultirange() && to.Range() == from:
		return conversion{Explicit, function.Immutable, relabel}, true
	case from.IsComposite() && to == types.Record:
		return conversion{Implicit, function.Immutable, anonymize}, true
	case from.Is(types.KindUnknown):
		return conversion{Implicit, textVolatility(to), parse}, true
	case to.Category() == types.CategoryString:
		return conversion{Assignment, textVolatility(from), format}, true
	case from.Category() == types.CategoryString && to.Kind < types.KindAny:
		return conversion{Explicit, textVolatility(to), parse}, true
	}
	return conversion{}, false
}

// Allowed reports whether a value of from may be converted to to in a context.
func Allowed(from, to types.Type, in Context) bool {
	c, ok := find(from, to)
	return ok && c.context <= in
}

// Each visits the conversions that pg_cast lists: those that go neither through text nor element by element.
func Each(visit func(from, to types.Type, in Context)) {
	for _, from := range types.Kinds()[types.KindUnknown+1:] {
		for _, to := range types.Kinds() {
			if c, ok := direct[[2]types.Kind{from, to}]; ok {
				visit(types.Type{Kind: from}, types.Type{Kind: to}, c.context)
			}
		}
	}
}

// Volatility says whether a conversion depends on the session's settings.
func Volatility(from, to types.Type) function.Volatility {
	c, _ := find(from, to)
	return c.volatility
}

// Kernel returns the whole conversion, to's modifier included. A lenient one cuts a string that is too long,
// and puts a moment beyond all timestamps next to an infinity. Its body is given no nulls.
func Kernel(from, to types.Type, lenient bool) function.Kernel {
	c, ok := find(from, to)
	if !ok {
		return function.Stateless(func(*function.Call) error {
			return sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", from.Base(), to.Base())
		})
	}
	return c.kernel(from, to, lenient)
}

// relabel converts between types that hold their values alike.
func relabel(_, _ types.Type, _ bool) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		call.Out.AppendVector(call.Args[0])
		return nil
	})
}

// declare adds a conversion whose kernel needs to know nothing more.
func declare(from, to types.Type, in Context, kernel function.Kernel) {
	direct[[2]types.Kind{from.Kind, to.Kind}] = conversion{
		context: in, kernel: func(_, _ types.Type, _ bool) function.Kernel { return kernel },
	}
}
