package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/aggregate"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// orderedSetCall binds f(direct) WITHIN GROUP (ORDER BY ...).
func (s *scope) orderedSetCall(name string, n *pg.FuncCall, direct []*expr.Expr) (*expr.Expr, error) {
	order, err := s.sortTerms(n.AggOrder)
	if err != nil {
		return nil, err
	}
	filter, err := s.condition(inFilter, "FILTER", n.AggFilter)
	if err != nil {
		return nil, err
	}
	args := slices.Concat(direct, termValues(order))
	call, err := s.resolveCall(name, n.Location, args)
	f, _ := call.Declared.(*function.Aggregate)
	switch {
	case err != nil:
		return nil, err
	case f == nil || !f.OrderedSet:
		return nil, sqlerr.At(n.Location, sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	case n.Over != nil:
		return nil, sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", name)
	case f.DirectArgs == function.Hypothetical && len(direct) == len(order):
		if call.args, err = s.hypotheticalArgs(direct, order); err != nil {
			return nil, err
		}
	case f.DirectArgs == len(direct):
		for i := range order {
			order[i].value = call.args[len(direct)+i]
		}
		if err := s.checkFractions(call.args[:len(direct)]); err != nil {
			return nil, err
		}
	default:
		return nil, undefinedFunction(name, n.Location, args)
	}
	return s.aggregate(aggregateCall{f: f}, call.result, n.Location, call.args, direct, order, filter)
}

// hypotheticalArgs pairs each value of the row to be ranked with its key, which it coerces in place, and the key's direction.
func (b *Binder) hypotheticalArgs(row []*expr.Expr, order []sortTerm) (args []*expr.Expr, err error) {
	for i, term := range order {
		pair := []*expr.Expr{term.value, row[i]}
		if _, err := b.unify("WITHIN GROUP", pair); err != nil {
			return nil, err
		}
		var err error
		if pair[0], pair[1], err = b.collatedPair(vector.Less, b.locate(row[i]), pair[0], pair[1]); err != nil {
			return nil, err
		}
		order[i].value, order[i].locale = pair[0], ""
		args = append(args, pair[1], pair[0], boolConst(term.descending), boolConst(term.nullsFirst))
	}
	return args, nil
}

// checkFractions refuses a constant that is no percentile. The aggregate would miss it in a group without values.
func (b *Binder) checkFractions(direct []*expr.Expr) error {
	for _, e := range direct {
		if constant := b.folded(e); constant != nil && constant.Type == types.Float8 {
			return aggregate.CheckFraction(constant.Value.Float)
		}
	}
	return nil
}
