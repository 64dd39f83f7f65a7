package optimize

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// The fractions of rows that pass when statistics do not say.
const (
	unknownFraction = 0.5
	rangeFraction   = 1.0 / 3
	patternFraction = 0.1
)

// selectivity returns the fraction of so many rows that satisfy a condition.
func (s *estimator) selectivity(e *expr.Expr, rows float64) float64 {
	terms := e.Conjuncts()
	for _, term := range terms {
		if !isRestriction(term) {
			continue
		}
		id := term.Args[0].Column
		if before, known := s.columns[id]; known {
			defer func() { s.columns[id] = before }()
		} else {
			defer delete(s.columns, id)
		}
	}
	fraction := 1.0
	for _, term := range terms {
		fraction *= s.restrict(term, rows)
	}
	return fraction
}

// restrict is selectivity for one term. It narrows the estimate of a column that the
// term restricts, so that the two ends of a range are not taken to be independent.
func (s *estimator) restrict(term *expr.Expr, rows float64) float64 {
	switch term.Op {
	case expr.OpOr:
		fails := 1.0
		for _, branch := range term.Args {
			fails *= 1 - s.selectivity(branch, rows)
		}
		return 1 - fails
	case expr.OpNot:
		return max(1-s.selectivity(term.Args[0], rows), 0.01)
	case expr.OpIsNull:
		return max(s.describe(term.Args[0], rows).nulls, 0.01)
	case expr.OpIn, expr.OpCompare, expr.OpNotDistinct:
		return s.compare(term, rows)
	}
	if isLike(term) {
		return patternFraction
	}
	return unknownFraction
}

func (s *estimator) compare(term *expr.Expr, rows float64) float64 {
	c := s.describe(term.Args[0], rows)
	if term.Op != expr.OpIn && !isConstant(term.Args[1]) {
		equal := 1 / max(c.distinct, s.describe(term.Args[1], rows).distinct)
		switch term.Relation {
		case 0, vector.Equal:
			return equal
		case vector.NotEqual:
			return max(1-equal, unknownFraction)
		}
		return rangeFraction
	}
	var fraction float64
	switch term.Relation {
	case 0, vector.Equal:
		values := c.distinct
		if term.Args[0].Op != expr.OpColumn {
			// A function of a column tends to have far fewer values.
			values = min(values, 200)
		}
		fraction = min(float64(len(term.Args)-1)/values, 1)
	case vector.NotEqual:
		fraction = max(1-1/c.distinct, unknownFraction)
	default:
		fraction = c.cut(term.Relation, term.Args[1])
	}
	passing := fraction * (1 - c.nulls)
	if isRestriction(term) {
		c.distinct, c.domain, c.nulls = max(c.distinct*fraction, 1), max(c.domain*fraction, 1), 0
		s.columns[term.Args[0].Column] = c
	}
	return passing
}

// cut moves one bound of c to a constant, and returns the fraction of the values that is left.
func (c *columnEstimate) cut(relation vector.Relation, constant *expr.Expr) float64 {
	at, ok := magnitude(constant.Type, constant.Value)
	if !ok || c.low >= c.high {
		return rangeFraction
	}
	step := (c.high - c.low) / max(c.domain-1, 1)
	before := c.high - c.low + step
	if relation&vector.Equal == 0 && isDiscrete(constant.Type) {
		at += map[vector.Relation]float64{vector.Less: -1, vector.Greater: 1}[relation]
	}
	if relation&vector.Less != 0 {
		c.high = min(c.high, at)
	} else {
		c.low = max(c.low, at)
	}
	return min((max(c.high-c.low, 0)+step)/before, 1)
}

// magnitude places a value on a line, if its type has distances.
func magnitude(t types.Type, v types.Value) (float64, bool) {
	var at float64
	switch {
	case v.Null:
		return 0, false
	case t.Layout() == types.LayoutInt32 || t.Layout() == types.LayoutInt64:
		at = float64(v.Int)
	case t.Layout() == types.LayoutFloat64:
		at = v.Float
	case t.Is(types.KindNumeric) && v.Bytes != "":
		d := types.DecodeDecimal(v.Bytes)
		if d.Class != types.Finite {
			return 0, false
		}
		at, _ = new(big.Float).SetInt(d.Coef).Float64()
		at /= math.Pow10(d.Scale)
	default:
		return 0, false
	}
	return at, math.Abs(at) < 1e100
}

// orderTerms puts first the terms that drop most rows for least work. Those that
// can fail go last, in PostgreSQL's order: by their number of calls, then as written.
// So whatever guards them there guards them here.
func (s *estimator) orderTerms(terms []*expr.Expr, rows float64) []*expr.Expr {
	if len(terms) < 2 {
		return terms
	}
	risky, safe := partition(terms, s.o.canFail)
	slices.SortStableFunc(risky, func(a, b *expr.Expr) int { return s.o.callsAsWritten(a) - s.o.callsAsWritten(b) })
	if !s.o.enabled(ruleOrderConditions) {
		return append(safe, risky...)
	}
	ranks := make(map[*expr.Expr]float64, len(safe))
	for _, term := range safe {
		// The two ends of a range are ranked together, and so stay together.
		unit := []*expr.Expr{term}
		if isRestriction(term) && len(safe) < searchLimit {
			unit = appendRestated(nil, safe, term.Args[0], term.Args[0])
		}
		ranks[term] = (s.selectivity(expr.And(unit...), rows) - 1) / work(unit[0])
	}
	slices.SortStableFunc(safe, func(a, b *expr.Expr) int { return cmp.Compare(ranks[a], ranks[b]) })
	return append(safe, risky...)
}

// work is the relative cost of evaluating e for a row.
func work(e *expr.Expr) float64 {
	total := 0.0
	e.Any(func(n *expr.Expr) bool {
		switch {
		case n.Op == expr.OpConst:
		case n.Op == expr.OpCall:
			total += 10
		case n.Op == expr.OpColumn && n.Type.Category() == types.CategoryString:
			total += 3
		default:
			total++
		}
		return false
	})
	return max(total, 1)
}

func calls(e *expr.Expr) (count int) {
	e.Any(func(n *expr.Expr) bool {
		if n.Op == expr.OpCall || n.Op == expr.OpCast || n.Op == expr.OpCompare {
			count++
		}
		return false
	})
	return count
}
