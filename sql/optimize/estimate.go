package optimize

import (
	"math"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// columnEstimate is what is believed of a column's values.
type columnEstimate struct {
	// distinct counts the values that are left. domain counts those that they were
	// drawn from, which only a condition on the column itself reduces.
	distinct, domain float64
	nulls            float64 // a fraction of the rows
	low, high        float64 // known if low < high
	// origin is the node that made the column, and population its rows before any filter.
	origin     plan.Node
	population float64
	// stored is nil unless the values are those of a scan.
	stored *storedColumn
}

// estimator guesses the rows of nodes, inputs first. A column travels up one
// path, so one estimate for each is enough: that at the highest node seen so far.
type estimator struct {
	columns   map[expr.ColumnID]columnEstimate
	producers map[plan.SharedID]plan.Node
	o         *optimizer
	// samples is set if the plan has joins, for whose sake it is worth consulting them.
	samples bool
	sampled map[*plan.Scan]*sampledScan
}

// Guesses for what has no statistics.
const (
	unknownRows     = 1000
	rowsPerSetCall  = 10
	recursiveRounds = 10
)

// estimate sets the rows of a node other than a join, whose inputs have theirs.
func (s *estimator) estimate(node plan.Node) {
	rows := 0.0
	for _, input := range node.Inputs() {
		rows += (*input).Info().Rows
	}
	switch n := node.(type) {
	case *plan.Scan:
		all := s.scan(n)
		rows = s.correctBySample(n, all, s.filter(n.Output, all, &n.Filter))
	case *plan.Filter:
		rows = s.filter(n.Columns(), rows, &n.Condition)
	case *plan.Values:
		rows = float64(len(n.Tuples))
	case *plan.Project:
		for i, value := range n.Values {
			s.columns[n.Output[i].ID] = s.describe(value, rows)
		}
	case *plan.Expand:
		s.combine(n.Output, n.Projections, rows)
		rows *= float64(len(n.Projections))
	case *plan.Union:
		var branches [][]*expr.Expr
		for _, branch := range n.Branches {
			branches = append(branches, refs(branch.Columns()))
		}
		s.combine(n.Output, branches, rows)
	case *plan.Aggregate:
		rows = s.aggregate(n)
	case *plan.Window:
		s.numberRows(n, rows)
	case *plan.Unnest:
		rows *= setRows(n.Calls[0])
	case *plan.Limit:
		if count, ok := constantInt(n.Count); ok {
			rows = min(rows, float64(count))
		}
	case *plan.With:
		rows = n.Body.Info().Rows
	case *plan.SharedScan:
		rows = s.reader(n)
	case *plan.Recursive:
		rows = n.Start.Info().Rows + recursiveRounds*n.Step.Info().Rows
	case *plan.Write:
		if !n.Returns {
			rows = 1
		}
	case *plan.FinishFirst:
		rows = n.Last.Info().Rows
	}
	node.Info().Rows = clampRows(rows)
}

func clampRows(rows float64) float64 { return min(max(rows, 1), 1e30) }

func (s *estimator) scan(scan *plan.Scan) float64 {
	rows, known := scan.Source.EstimatedRows()
	if !known {
		return unknownRows
	} else if scan.Contents() == nil {
		return rows
	}
	rows = max(rows, 1)
	for _, column := range scan.Read {
		c := columnEstimate{distinct: rows, origin: scan, population: rows}
		if stats, ok := scan.Contents().Stats[column.Stored.ID]; ok {
			c.nulls = min(float64(stats.Nulls)/rows, 1)
			if stats.Distinct > 0 {
				c.distinct = min(max(stats.Distinct, 1), rows)
			}
			low, hasLow := magnitude(column.Type, stats.Min)
			if high, hasHigh := magnitude(column.Type, stats.Max); hasLow && hasHigh {
				c.low, c.high = low, high
				if isDiscrete(column.Type) {
					c.distinct = min(c.distinct, high-low+1)
				}
			}
		}
		c.domain = c.distinct
		if s.samples {
			c.stored = &storedColumn{scan, column.Column}
		}
		s.columns[column.ID] = c
	}
	return rows
}

func isDiscrete(t types.Type) bool { return t.IsInteger() || t.Is(types.KindDate) }

// filter orders a condition's terms, and returns how many of the rows pass.
func (s *estimator) filter(columns []expr.Column, rows float64, condition **expr.Expr) float64 {
	if *condition == nil {
		return rows
	}
	terms := s.orderTerms((*condition).Conjuncts(), rows)
	*condition = expr.And(terms...)
	left := rows
	for _, term := range terms {
		kept := s.restrict(term, left)
		// The term's own column has been dealt with. The others lose values by chance.
		for _, column := range columns {
			if c, ok := s.columns[column.ID]; ok && (!isRestriction(term) || term.Args[0].Column != column.ID) {
				c.distinct = thinned(c.distinct, left, kept)
				s.columns[column.ID] = c
			}
		}
		left = max(left*kept, 1)
	}
	return left
}

// thinned returns how many distinct values of some rows survive in a random fraction of them.
func thinned(distinct, rows, fraction float64) float64 {
	distinct = min(distinct, rows)
	return max(distinct*(1-math.Pow(1-fraction, rows/distinct)), 1)
}

// describe returns the estimate of e over so many rows.
func (s *estimator) describe(e *expr.Expr, rows float64) columnEstimate {
	c := columnEstimate{distinct: 1, domain: 1}
	switch {
	case e.Op == expr.OpConst:
	case e.Op == expr.OpColumn:
		var known bool
		c, known = s.columns[e.Column]
		if !known {
			c = columnEstimate{distinct: rows, domain: rows}
		}
	case e.Op == expr.OpRaise:
		return s.describe(e.Args[0], rows)
	case e.Type.Is(types.KindBool):
		c.distinct, c.domain = 2, 2
	case e.Op == expr.OpCall && e.IsVolatile():
		c.distinct, c.domain = rows, rows
	default:
		for _, arg := range e.Args {
			if a := s.describe(arg, rows); a.distinct > c.distinct {
				c = a
			}
		}
		if fields := calendarValues(e); fields > 0 {
			c.distinct, c.domain = min(c.distinct, fields), min(c.domain, fields)
		}
		if e.Op != expr.OpCast || e.Type.Category() != types.CategoryNumeric {
			c.low, c.high = 0, 0
		}
		if e.Uncast().Op != expr.OpColumn {
			c.stored = nil
		}
	}
	c.distinct = max(min(c.distinct, rows), 1)
	return c
}

// calendarValues returns about how many values a field of a date takes, if e extracts one. Otherwise it is 0.
func calendarValues(e *expr.Expr) float64 {
	if e.Op != expr.OpCall || e.Func.Form != function.DateField {
		return 0
	}
	return fieldValues[e.Args[0].Value.Bytes]
}

var fieldValues = map[string]float64{"year": 10, "quarter": 4, "month": 12, "week": 53, "day": 31, "dow": 7, "hour": 24, "minute": 60}

// combine describes columns that take their values from any of several lists.
func (s *estimator) combine(columns []expr.Column, lists [][]*expr.Expr, rows float64) {
	for i, column := range columns {
		var c columnEstimate
		constants := 0.0
		for _, list := range lists {
			if isConstant(list[i]) {
				constants++
			} else if a := s.describe(list[i], rows); a.distinct > c.distinct {
				c = a
			}
		}
		c.distinct, c.domain, c.origin, c.stored = c.distinct+constants, c.domain+constants, nil, nil
		s.columns[column.ID] = c
	}
}

func (s *estimator) aggregate(a *plan.Aggregate) float64 {
	rows := s.groups(a.Keys, a.Input.Info().Rows)
	for _, key := range a.Keys {
		c := s.describe(key.Ref(), rows)
		c.population, c.stored = max(min(c.population, rows), c.domain), nil
		s.columns[key.ID] = c
	}
	for _, call := range a.Calls {
		s.columns[call.Output.ID] = columnEstimate{distinct: rows, domain: rows, origin: a, population: rows}
	}
	return rows
}

// numberRows describes row_number, so that a limit on it is seen to keep so many rows of each partition.
func (s *estimator) numberRows(w *plan.Window, rows float64) {
	for _, call := range w.Calls {
		if call.Func == plan.RowNumber {
			each := rows / s.groups(w.Partition, rows)
			s.columns[call.Output.ID] = columnEstimate{distinct: each, domain: each, low: 1, high: each}
		}
	}
}

// groups returns how many combinations the keys take in so many rows. Those from one table cannot outnumber its rows.
func (s *estimator) groups(keys []expr.Column, rows float64) float64 {
	type source struct {
		origin plan.Node
		groups float64
	}
	var sources []source
next:
	for _, key := range keys {
		c := s.describe(key.Ref(), rows)
		for i, known := range sources {
			if known.origin == c.origin && c.origin != nil {
				sources[i].groups = min(known.groups*c.distinct, max(c.origin.Info().Rows, known.groups, c.distinct))
				continue next
			}
		}
		sources = append(sources, source{c.origin, c.distinct})
	}
	groups := 1.0
	for _, known := range sources {
		groups = min(groups*known.groups, rows)
	}
	return groups
}

func (s *estimator) reader(reader *plan.SharedScan) float64 {
	for i, from := range reader.From {
		if c, ok := s.columns[from]; ok {
			s.columns[reader.Output[i].ID] = c
		}
	}
	return s.producers[reader.Shared].Info().Rows
}

func setRows(call plan.SetCall) float64 {
	if call.Func.Series && len(call.Args) == 2 && call.Args[0].Type.IsInteger() {
		first, hasFirst := constantInt(call.Args[0])
		if last, hasLast := constantInt(call.Args[1]); hasFirst && hasLast {
			return float64(last) - float64(first) + 1
		}
	}
	return rowsPerSetCall
}
