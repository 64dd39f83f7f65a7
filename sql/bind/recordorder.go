package bind

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Records are compared by their keys, which cannot fail and do not tell types apart.
// So the binder sees to it that records whose fields differ are never compared unchecked.

// comparedRecord gives its first argument, unless comparing that with the second meets fields that cannot be compared.
const comparedRecord = "record_compared"

// elementSearches are the functions and operators that compare the elements of arrays.
var elementSearches = []string{"@>", "<@", "&&", "array_position", "array_positions", "array_remove", "array_replace", "width_bucket"}

// checkSearchable refuses a call of one of elementSearches on elements that cannot be compared.
func (b *Binder) checkSearchable(at int32, args []*expr.Expr) error {
	if err := checkOrdered(args[0].Type.Element(), "an equality", at); err != nil {
		return err
	}
	return b.checkRecords(at, args...)
}

// compared returns left, checked against right as the query runs if they hold records that may differ.
func (b *Binder) compared(left, right *expr.Expr) (_, _ *expr.Expr) {
	if b.checkRecords(parse.Nowhere, left, right) == nil {
		return left, right
	}
	right = b.once(right)
	return internalCall(comparedRecord, left.Type, left, right), right
}

// checkSortable refuses values that cannot be grouped, which takes "an equality" operator, or sorted, which takes "an ordering" one.
func (b *Binder) checkSortable(e *expr.Expr, needed string, at int32) error {
	if err := checkOrdered(e.Type, needed, at); err != nil {
		return err
	}
	return b.checkRecords(at, e)
}

// checkRecords refuses records, or arrays of them, unless any two of them can be compared.
func (b *Binder) checkRecords(at int32, exprs ...*expr.Expr) error {
	models := b.modelsOf(exprs...)
	if len(models) == 0 {
		return nil
	}
	for i, first := range models[0].values {
		var column []*expr.Expr
		for _, m := range models {
			if i >= len(m.values) {
				continue
			}
			if t := m.values[i].Type.Base(); t != first.Type.Base() {
				return types.DissimilarFields(first.Type.Base(), t, i).At(at)
			}
			column = append(column, m.values[i])
		}
		if err := checkOrdered(first.Type, "an equality", at); err != nil {
			return err
		}
		if err := b.checkRecords(at, column...); err != nil {
			return err
		}
	}
	for _, m := range models {
		if len(m.values) != len(models[0].values) {
			return types.ErrFieldCount.At(at)
		}
	}
	return nil
}
