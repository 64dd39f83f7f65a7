package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// dropDerivedKeys computes after grouping the keys that are functions of other
// keys, as in GROUP BY ip, ip - 1. They have one value in a group, so they split none.
func (*optimizer) dropDerivedKeys(node plan.Node) plan.Node {
	a, ok := node.(*plan.Aggregate)
	if !ok || len(a.Seeds) > 0 {
		return node
	}
	below, ok := a.Input.(*plan.Project)
	if !ok {
		return node
	}
	computed := pairing(below.Output, below.Values)
	var plain expr.ColumnSet
	for _, key := range a.Keys {
		if computed[key.ID] == nil && !hasEqualVariants(key.Type) {
			plain.Add(key.ID)
		}
	}
	arguments := reads(&plan.Aggregate{Calls: a.Calls})
	derived, kept := partition(a.Keys, func(key expr.Column) bool {
		value := computed[key.ID]
		return value != nil && within(value, plain) && !value.IsVolatile() && !arguments.Has(key.ID)
	})
	// Without keys there would be a group even of no rows.
	if len(derived) == 0 || len(kept) == 0 {
		return node
	}
	above := extend(a)
	a.Keys = kept
	for _, key := range derived {
		above.Values[plan.Position(above.Output, key.ID)] = computed[key.ID]
	}
	keep := flags(below.Output, reads(a))
	below.Output, below.Values = chosen(below.Output, keep), chosen(below.Values, keep)
	return above
}
