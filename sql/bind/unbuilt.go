package bind

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Some types are stored and printed, and lack their operators. Those are refused as unsupported, before
// resolution can call them undefined, or take one for another: tsvector || 'a' is not a concatenation of text.

var (
	geometricOperators = strings.Fields(`# ## && &< &<| &> * + - / < <-> << <<| <= <> <@ <^ = > >= >> >^ ?# ?- ?-| ?| ?|| @-@ @> @@ |&> |>> ~=`)
	unbuiltOperators   = map[types.Kind][]string{
		types.KindTSVector: {"||", "@@", "@@@"},
		types.KindTSQuery:  {"||", "@@", "@@@", "&&", "!!", "<->", "@>", "<@", "=", "<>", "<", "<=", ">", ">="},
		types.KindMAC:      {"~", "&", "|"},
		types.KindMAC8:     {"~", "&", "|"},
		types.KindLSN:      {"+", "-"},
	}
)

func unbuiltOperatorsOf(t types.Type) []string {
	switch t.Category() {
	case types.CategoryArray:
		return nil
	case types.CategoryGeometric:
		return geometricOperators
	}
	return unbuiltOperators[t.Kind]
}

func refuseUnbuiltOperator(name string, at int32, args ...*expr.Expr) error {
	for _, arg := range args {
		if name == "||" && (arg.Type.Array || arg.Type.Category() == types.CategoryString) {
			return nil
		}
	}
	for _, arg := range args {
		if slices.Contains(unbuiltOperatorsOf(arg.Type), name) {
			return sqlerr.Unsupported("operator %s", operatorSyntax(name, baseTypes(args))).At(at)
		}
	}
	return nil
}

// isUnbuiltCall is asked of a call that no overload fits.
func isUnbuiltCall(name string, args []*expr.Expr) bool {
	return (name == "length" || name == "unnest" || name == "trunc") && len(args) == 1 && unbuiltOperatorsOf(args[0].Type) != nil
}

func isUnbuiltCast(from, to types.Type) bool {
	return from.Kind != to.Kind && from.Element().Category() == types.CategoryGeometric && to.Element().Category() == types.CategoryGeometric
}
