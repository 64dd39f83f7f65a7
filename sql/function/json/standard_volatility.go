package json

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/timeformat"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Standard is a function of SQL/JSON. Whether settings can change its result depends on its
// arguments, so it is declared twice. Only the immutable one may stand in an index or a generated column.
type Standard struct{ immutable, stable *function.Scalar }

// With returns the function for a call that depends on settings, or does not.
func (s Standard) With(stable bool) *function.Scalar {
	if stable {
		return s.stable
	}
	return s.immutable
}

func declareTwice(name string, kernel function.Kernel) (s Standard) {
	s.immutable = function.Declare(name, types.AnyElement, kernel, types.Any)
	s.stable = function.Declare(name+"_stable", types.AnyElement, kernel, types.Any)
	for _, f := range []*function.Scalar{s.immutable, s.stable} {
		f.Variadic, f.CalledOnNull, f.Internal = true, true, true
	}
	s.stable.Volatility = function.Stable
	return s
}

// UsesTimeZone reports whether a path may convert between moments with a zone and without, given its variables' types.
func UsesTimeZone(path string, variables map[string]types.Type) bool {
	parsed, err := jsonpath.Parse(path, codec.ParseDecimal)
	return err != nil || convertsMoments(parsed.Root, variables, notMoment)
}

// zoning is what is known of an expression's items before it runs.
type zoning uint8

const (
	notMoment zoning = iota
	zoned
	unzoned
	eitherMoment
)

func zoningOfType(t types.Type) zoning {
	switch {
	case t.Category() != types.CategoryDatetime:
		return notMoment
	case hasZone(t):
		return zoned
	}
	return unzoned
}

// zoningOf takes that of @.
func zoningOf(n *jsonpath.Node, variables map[string]types.Type, current zoning) zoning {
	switch {
	case n.Op == jsonpath.Current:
		return current
	case n.Op == jsonpath.Variable:
		return zoningOfType(variables[n.Text])
	case n.Op == jsonpath.Filter:
		return zoningOf(n.Args[0], variables, current)
	case n.Op != jsonpath.Method || n.Text != "datetime":
		return notMoment
	case len(n.Args) == 1:
		return eitherMoment
	}
	format, _ := jsontext.Unquote(n.Args[1].Text)
	template, _ := timeformat.NewTemplate(format) // a bad one fails whatever the zone
	return zoningOfType(template.Type)
}

func convertsMoments(n *jsonpath.Node, variables map[string]types.Type, current zoning) bool {
	if n == nil {
		return false
	}
	switch _, converts := momentMethods[n.Text]; {
	case n.Op == jsonpath.Method && converts:
		return true
	case n.Op == jsonpath.Filter:
		return convertsMoments(n.Args[0], variables, current) || convertsMoments(n.Args[1], variables, zoningOf(n.Args[0], variables, current))
	case n.Op == jsonpath.Compare:
		left, right := zoningOf(n.Args[0], variables, current), zoningOf(n.Args[1], variables, current)
		if left != notMoment && right != notMoment && (left != right || left == eitherMoment) {
			return true
		}
	}
	return slices.ContainsFunc(n.Args, func(arg *jsonpath.Node) bool { return convertsMoments(arg, variables, current) })
}
