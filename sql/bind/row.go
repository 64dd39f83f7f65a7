package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// operand is one side of a comparison: a value, or a row constructor that is
// kept apart, since two of those compare item by item.
type operand struct {
	items []*expr.Expr
	isRow bool
	// whole, unless nil, is the row as a value of its own type.
	whole *expr.Expr
}

func (s *scope) operand(node *pg.Node) (operand, error) {
	if n := node.GetRowExpr(); n != nil {
		items, _, err := s.expandedExprs(n.Args)
		return operand{items: items, isRow: true}, err
	}
	e, err := s.expr(node)
	return operand{items: []*expr.Expr{e}}, err
}

// repeatable readies an operand to be mentioned more than once.
func (b *Binder) repeatable(o operand) operand {
	o.items = slices.Clone(o.items)
	for i, item := range o.items {
		o.items[i] = b.once(item)
	}
	return o
}

// value returns the operand as a single value.
func (o operand) value() *expr.Expr {
	if o.whole != nil {
		return o.whole
	} else if o.isRow {
		return row(o.items)
	}
	return o.items[0]
}

// positionalNames returns prefix1, prefix2 and so on.
func positionalNames(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}

// pairs lines up two operands: by item if both are rows, and otherwise as one pair of values.
func pairs(at int32, left, right operand) (_, _ []*expr.Expr, err error) {
	if left.isRow && right.isRow {
		if len(left.items) != len(right.items) {
			return nil, nil, sqlerr.At(at, sqlerr.SyntaxError, "unequal number of entries in row expressions")
		}
		return left.items, right.items, nil
	}
	return []*expr.Expr{left.value()}, []*expr.Expr{right.value()}, nil
}

// binary binds an infix operator whose operands may be rows.
func (b *Binder) binary(name string, at int32, left, right operand) (*expr.Expr, error) {
	relation, compares := relations[name]
	ordering := compares && relation != vector.Equal && relation != vector.NotEqual
	if ordering && len(left.items) > 1 {
		left, right = b.repeatable(left), b.repeatable(right)
	}
	lefts, rights, err := pairs(at, left, right)
	if err != nil {
		return nil, err
	}
	terms := make([]*expr.Expr, len(lefts))
	for i := range terms {
		if terms[i], err = b.operator(name, at, lefts[i], rights[i]); err != nil {
			return nil, err
		}
		if left.isRow && right.isRow && terms[i].Type != types.Bool {
			return nil, sqlerr.At(at, sqlerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", terms[i].Type)
		}
	}
	switch {
	case len(terms) == 0:
		return nil, sqlerr.At(at, sqlerr.FeatureNotSupported, "cannot compare rows of zero length")
	case len(terms) == 1:
		return terms[0], nil
	case !compares:
		return nil, sqlerr.At(at, sqlerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", name)
	case ordering:
		return lexicographic(terms), nil
	case relation == vector.Equal:
		return expr.And(terms...), nil
	}
	return expr.Or(terms...), nil
}

// lexicographic combines the comparisons of rows' items: the first pair that is not equal decides.
func lexicographic(terms []*expr.Expr) *expr.Expr {
	var branches []*expr.Expr
	for _, term := range terms[:len(terms)-1] {
		equal := expr.Compare(vector.Equal, term.Args[0], term.Args[1])
		branches = append(branches, expr.Not(isTrue(equal)), term)
	}
	return expr.Case(types.Bool, append(branches, terms[len(terms)-1])...)
}

func isTrue(e *expr.Expr) *expr.Expr { return expr.Coalesce(types.Bool, e, expr.False) }
