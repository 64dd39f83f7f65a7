package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// direction is how one key sorts.
type direction struct {
	descending, nullsFirst bool
	// locale is empty unless the key is text that needs a sort key.
	locale string
}

// sortTerm is an item of the ORDER BY of an aggregate or a window.
type sortTerm struct {
	value *expr.Expr
	direction
}

func (s *scope) sortTerms(items []*pg.Node) ([]sortTerm, error) {
	return parse.Map(items, func(item *pg.Node) (term sortTerm, err error) {
		if term.value, err = s.expr(item.GetSortBy().Node); err != nil {
			return term, err
		}
		if term.value, err = s.typed(term.value); err != nil {
			return term, err
		}
		term.direction, err = s.sortDirection(item.GetSortBy(), term.value)
		return term, err
	})
}

func (b *Binder) sortDirection(n *pg.SortBy, key *expr.Expr) (direction, error) {
	descending := n.SortbyDir == pg.SortByDir_SORTBY_DESC
	if len(n.UseOp) > 0 {
		name := parse.LastWord(n.UseOp)
		descending = name == ">"
		if !descending && name != "<" {
			return direction{}, sqlerr.At(n.Location, sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", name)
		}
	}
	nullsFirst := n.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST || descending && n.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST
	locale, err := b.orderOf(parse.Location(n.Node), key)
	return direction{descending, nullsFirst, locale}, cmp.Or(b.checkSortable(key, "an ordering", parse.Location(n.Node)), err)
}

func termValues(terms []sortTerm) (values []*expr.Expr) {
	for _, term := range terms {
		values = append(values, term.value)
	}
	return values
}

func termDirections(terms []sortTerm) (directions []direction) {
	for _, term := range terms {
		directions = append(directions, term.direction)
	}
	return directions
}

func sortKeys(columns []expr.Column, directions []direction) (keys []plan.SortKey) {
	for i, d := range directions {
		keys = append(keys, plan.SortKey{Column: columns[i], Descending: d.descending, NullsFirst: d.nullsFirst})
	}
	return keys
}

func sorted(input plan.Node, keys []plan.SortKey) plan.Node {
	if len(keys) == 0 {
		return input
	}
	return &plan.Sort{Unary: plan.Over(input), Keys: slices.Clone(keys)}
}
