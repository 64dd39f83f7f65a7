package distribute

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// frequencies has the common values of some keys, each with its share of the rows.
type frequencies map[commonKey]float64

// commonKey is a value of the keys, by its hash. It is null if any of them is.
type commonKey struct {
	hash uint64
	null bool
}

func (k commonKey) partition() uint16 { return uint16(k.hash >> (64 - partitionBits)) }

// commonKeys returns those that a side is joined by.
func (p *planner) commonKeys(of side) frequencies {
	const mostSteps = 100
	return (&survey{p, mostSteps}).follow(of.node, of.on)
}

// survey is a search for common keys. It has only so many steps, since CTEs and projections that use one another twice double it each time.
type survey struct {
	*planner
	steps int
}

func (s *survey) exhausted(keys []*expr.Expr) bool {
	const mostOperands = 100
	operands := 0
	s.steps--
	return s.steps < 0 || slices.ContainsFunc(keys, func(key *expr.Expr) bool {
		return key.Any(func(*expr.Expr) bool { operands++; return operands > mostOperands })
	})
}

// follow traces expressions over a node's columns down to the tables, and looks at their samples.
// It takes the operators on the way to keep or repeat the rows of all keys alike.
func (s *survey) follow(node plan.Node, keys []*expr.Expr) frequencies {
	if s.exhausted(keys) {
		return nil
	}
	from := origin{node, keys, expr.True}
	switch node := node.(type) {
	case *plan.Scan:
		return s.sampleKeys(node, keys)
	case *plan.Aggregate:
		return nil
	case *plan.Project:
		return s.follow(node.Input, from.substitute(node.Output, node.Values).keys)
	case *plan.With:
		return s.follow(node.Body, keys)
	case *plan.SharedScan:
		return s.followShared(node, from)
	case *plan.Join:
		return s.followJoin(node, from)
	case *plan.Union:
		all := frequencies{}
		for _, branch := range node.Branches {
			for key, share := range s.follow(branch, from.substitute(node.Output, refs(branch.Columns())).keys) {
				all[key] += share * branch.Info().Rows / max(node.Rows, branch.Info().Rows, 1)
			}
		}
		return all
	}
	if inputs := node.Inputs(); len(inputs) == 1 && from.columns().SubsetOf(expr.SetOf((*inputs[0]).Columns())) {
		return s.follow(*inputs[0], keys)
	}
	return nil
}

func (s *survey) followShared(scan *plan.SharedScan, from origin) frequencies {
	producer := s.producers[scan.Shared]
	if producer == nil {
		return nil
	}
	values := make([]*expr.Expr, len(scan.From))
	for i, id := range scan.From {
		values[i] = producer.Columns()[plan.Position(producer.Columns(), id)].Ref()
	}
	return s.follow(producer, from.substitute(scan.Output, values).keys)
}

// followJoin looks at both sides where the keys are the join's own, since a value that is common on one repeats the other's rows.
func (s *survey) followJoin(join *plan.Join, from origin) frequencies {
	all := frequencies{}
	for _, side := range []plan.Node{join.Left, join.Right} {
		columns, keys := expr.SetOf(side.Columns()), slices.Clone(from.keys)
		for i, key := range keys {
			for _, pair := range join.Keys {
				switch {
				case join.Kind > plan.FullJoin:
				case side == join.Left && pair.Right.Equal(key):
					keys[i] = pair.Left
				case side == join.Right && pair.Left.Equal(key):
					keys[i] = pair.Right
				}
			}
		}
		if (origin{keys: keys}).columns().SubsetOf(columns) {
			for key, share := range s.follow(side, keys) {
				all[key] = max(all[key], share)
			}
		}
		extended := join.Kind == plan.FullJoin || join.Kind == plan.LeftJoin && side == join.Right || join.Kind == plan.RightJoin && side == join.Left
		if extended && !slices.ContainsFunc(from.keys, func(key *expr.Expr) bool { return !columns.Has(key.Uncast().Column) }) {
			null := allNull(from.keys)
			all[null] = max(all[null], unmatchedShare)
		}
	}
	return all
}

// unmatchedShare is a guess at the rows that an outer join pads with nulls. It errs high, since dealing nulls costs little.
const unmatchedShare = 0.5

func allNull(keys []*expr.Expr) commonKey {
	nulls := make([]*vector.Vector, len(keys))
	for i, key := range keys {
		nulls[i] = vector.FromValues(key.Type, types.Null)
	}
	return commonKey{new(vector.Hasher).Hash(nulls, 1)[0], true}
}

// leastSampled is how often a sample must have a value for that to say anything of its share.
const leastSampled = 6

func (p *planner) sampleKeys(scan *plan.Scan, keys []*expr.Expr) frequencies {
	read := origin{keys: keys}.columns()
	var columns []expr.Column
	for _, column := range scan.Read {
		if !read.Has(column.ID) {
			continue
		}
		if slices.ContainsFunc(keys, column.Ref().Equal) && isNearlyUnique(scan, column) {
			return nil
		}
		columns = append(columns, column.Column)
	}
	if len(columns) == 0 || slices.ContainsFunc(keys, func(key *expr.Expr) bool { return key.IsVolatile() || callsSession(key) || key.Any(callsRoutine) }) {
		return nil
	}
	sample := optimize.Sample(p.env, p.query, scan, columns)
	if sample == nil || sample.Len == 0 {
		return nil
	}
	values, err := expr.Compile(p.env, keys, columns).Eval(sample)
	if err != nil { // it is for the statement to meet, if that row matters
		return nil
	}
	counts := map[commonKey]int{}
	for row, hash := range new(vector.Hasher).Hash(values, sample.Len) {
		counts[commonKey{hash, slices.ContainsFunc(values, func(v *vector.Vector) bool { return v.IsNull(row) })}]++
	}
	common := frequencies{}
	for key, count := range counts {
		if count >= leastSampled {
			common[key] = float64(count) / float64(sample.Len)
		}
	}
	return common
}

func callsRoutine(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.Routine != nil }

func isNearlyUnique(scan *plan.Scan, column plan.ScanColumn) bool {
	const nearlyAll = 0.97
	contents := scan.Contents()
	return contents != nil && contents.Stats[column.Stored.ID].Distinct >= nearlyAll*float64(contents.Rows)
}
