package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// filterProducers gives each shared producer the OR of its readers' filters: a
// row that no reader keeps need not be made. The readers still apply their own.
func (o *optimizer) filterProducers(node plan.Node) {
	with, ok := node.(*plan.With)
	if !ok {
		for _, input := range node.Inputs() {
			o.filterProducers(*input)
		}
		return
	}
	// The body comes first, since producers within it may read this one.
	o.filterProducers(with.Body)
	if wanted := o.wantedRows(with); wanted != nil && !anyNode(with.Producer, isVolatile) {
		terms := o.simplify(wanted).Conjuncts()
		for _, term := range terms {
			terms = append(terms, o.impliedForEachColumn(term)...)
		}
		with.Producer = o.pushFilters(with.Producer, terms)
	}
	o.filterProducers(with.Producer)
}

// wantedRows returns a condition on the producer's columns, or nil if some reader wants all rows.
func (o *optimizer) wantedRows(with *plan.With) *expr.Expr {
	columns := with.Producer.Columns()
	var branches []*expr.Expr
	plan.Walk(with.Body, func(node plan.Node) {
		filter, ok := node.(*plan.Filter)
		if !ok {
			return
		}
		reader, ok := filter.Input.(*plan.SharedScan)
		if !ok || reader.Shared != with.Shared {
			return
		}
		if terms := slices.DeleteFunc(filter.Condition.Conjuncts(), o.canFail); len(terms) > 0 {
			branches = append(branches, expr.And(terms...).Substitute(sourcesOf(reader, columns)))
		}
	})
	if len(branches) < len(readersOf(with)) {
		return nil
	}
	return expr.Or(branches...)
}

// impliedForEachColumn splits an OR into parts that can sink further than the whole.
func (o *optimizer) impliedForEachColumn(term *expr.Expr) (parts []*expr.Expr) {
	for id := range term.Columns().All() {
		var column expr.ColumnSet
		column.Add(id)
		parts = append(parts, o.impliedOn(term, column)...)
	}
	return parts
}
