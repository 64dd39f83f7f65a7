package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// The internal functions of package text.
const (
	sortKey           = "sort_key"
	reversibleSortKey = "reversible_sort_key"
	fromSortKey       = "from_sort_key"
)

// orderOf returns the locale in which values are compared with each other, or nothing if they compare as they are.
func (b *Binder) orderOf(at int32, values ...*expr.Expr) (string, error) {
	if values[0].Type.Kind == types.KindRecord {
		return "", b.checkFieldOrders(at, values)
	}
	switch d := b.collationOf(values...); {
	case !isCollatable(values[0].Type):
		return "", nil
	case d.rival != "" && d.explicit:
		return "", sqlerr.At(at, sqlerr.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`, d.name, d.rival)
	case d.rival != "":
		return "", sqlerr.At(at, sqlerr.IndeterminateCollation, "could not determine which collation to use for string comparison").
			WithHint("Use the COLLATE clause to set the collation explicitly.")
	default:
		return b.locale(d.name), nil
	}
}

// checkFieldOrders refuses to order records by fields that need sort keys.
func (b *Binder) checkFieldOrders(at int32, records []*expr.Expr) error {
	keyed := slices.ContainsFunc(records, func(e *expr.Expr) bool { return b.hasCollatedField(e.Type) })
	for _, m := range b.modelsOf(records...) {
		for _, field := range m.values {
			locale, err := b.orderOf(at, field)
			if err != nil {
				return err
			}
			keyed = keyed || locale != ""
		}
	}
	if keyed {
		return sqlerr.Unsupported("ordering records by text that has a linguistic collation").WithHint("List the fields instead.").At(at)
	}
	return nil
}

func (b *Binder) hasCollatedField(t types.Type) bool {
	return t.Defined != nil && slices.ContainsFunc(t.Defined.Attributes, func(a types.Attribute) bool {
		return !b.OrdersByCodePoint(a.Type, a.Collation) || b.hasCollatedField(a.Type)
	})
}

// keyOf calls sortKey or reversibleSortKey, unless there is no locale.
func keyOf(kind string, e *expr.Expr, locale string) *expr.Expr {
	if locale == "" {
		return e
	}
	return internalCall(kind, types.Type{Kind: types.KindBytea, Array: e.Type.Array}, e, textConst(locale))
}

// withoutKey reverses keyOf.
func withoutKey(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpCall && e.Func.Name == sortKey {
		return e.Args[0]
	}
	return e
}

// collatedPair returns what to compare in place of two values for a relation.
func (b *Binder) collatedPair(relation vector.Relation, at int32, left, right *expr.Expr) (_, _ *expr.Expr, err error) {
	if relation == vector.Equal || relation == vector.NotEqual {
		return left, right, nil
	}
	locale, err := b.orderOf(at, left, right)
	return keyOf(sortKey, left, locale), keyOf(sortKey, right, locale), err
}

// choosing binds what gives the least or the greatest of some values, by having choose pick among their keys.
func (b *Binder) choosing(at int32, values []*expr.Expr, t types.Type, choose func([]*expr.Expr, types.Type) (*expr.Expr, error)) (*expr.Expr, error) {
	locale, err := b.orderOf(at, values...)
	if err != nil {
		return nil, err
	} else if locale == "" {
		return choose(values, t)
	}
	keys := make([]*expr.Expr, len(values))
	for i, value := range values {
		keys[i] = keyOf(reversibleSortKey, value, locale)
	}
	chosen, err := choose(keys, keys[0].Type)
	return internalCall(fromSortKey, t, chosen, textConst(b.collationOf(values...).name)), err
}

// collatedAggregate is aggregateCall for any aggregate. Only min and max heed a collation.
func (s *scope) collatedAggregate(n *pg.FuncCall, f *function.Aggregate, call resolvedCall) (*expr.Expr, error) {
	if f.Yield != function.YieldsArgument || f.Name != "min" && f.Name != "max" {
		return s.aggregateCall(n, f, call)
	}
	return s.choosing(n.Location, call.args, call.result, func(args []*expr.Expr, t types.Type) (*expr.Expr, error) {
		if t != call.result {
			f = function.Aggregates.Must(f.Name, types.AnyElement)
			call.Declared, call.args, call.result = f, args, t
		}
		return s.aggregateCall(n, f, call)
	})
}

// sortKeysOf returns the keys that sort input by some of its columns, having added to it those that a collation needs.
func (s *scope) sortKeysOf(input plan.Node, columns []expr.Column, directions []direction) (plan.Node, []plan.SortKey) {
	columns, values := slices.Clone(columns), refs(columns)
	for i, d := range directions {
		if d.locale != "" {
			values[i] = keyOf(sortKey, values[i], d.locale)
			columns[i] = s.ids.Column(columns[i].Name, values[i].Type)
		}
	}
	if slices.ContainsFunc(directions, func(d direction) bool { return d.locale != "" }) {
		input = s.addColumns(input, columns, values)
	}
	return input, sortKeys(columns, directions)
}
