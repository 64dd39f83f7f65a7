package join

import (
	"slices"

	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// shape is a join's plan in terms of positions.
type shape struct {
	kind         plan.JoinKind
	stopsEarly   bool
	probe, build side
	nullsEqual   []bool
	// Keys are numbered. First come plainKeys of the plan, then the testKeys of a mark join, which
	// leave test nil, and last those of alternatives. hashed lists the first two kinds.
	plainKeys, testKeys int
	hashed              []int
	condition           *expr.Expr
	test                *expr.Expr
	// These are the plan's Search. An alternative lists its keys, with the plain ones.
	bounds       []bound
	alternatives [][]int
	top          int64
	order        []sort.Key
	ties         bool
	// compared is the columns that condition and test read, and output the join's own.
	compared, output layout
	// copies is set if the build has copies of other nodes' rows.
	copies *copies
}

// side is the rows of one input as the join holds them: the columns that it
// needs, and then its computed keys.
type side struct {
	input   []expr.Column
	values  []*expr.Expr
	columns []expr.Column
	keys    []int
}

// layout says where each of some columns comes from.
type layout struct {
	columns []expr.Column
	sources []source
}

// source is a position in one side. If both are negative it is the mark, or else null.
type source struct {
	probe, build int
	mark         bool
}

func newShape(node *plan.Join) *shape {
	s := &shape{kind: node.Kind, stopsEarly: node.StopsEarly, plainKeys: len(node.Keys), condition: node.Condition, test: node.Test}
	keys := slices.Concat(node.Keys, node.TestKeys())
	s.testKeys = len(keys) - s.plainKeys
	if s.testKeys > 0 {
		s.test = nil
	}
	var compared expr.ColumnSet
	for _, e := range []*expr.Expr{s.condition, s.test} {
		if e != nil {
			compared = compared.Union(e.Columns())
		}
	}
	needed := compared.Union(expr.SetOf(node.Columns()))
	s.probe, s.build = newSide(node.Left.Columns(), needed), newSide(node.Right.Columns(), needed)
	for _, key := range keys {
		s.hashed = append(s.hashed, s.addKey(key))
	}
	s.addSearch(&node.Search)
	all := slices.Concat(s.probe.input, s.build.input)
	s.compared = s.layOut(slices.DeleteFunc(all, func(c expr.Column) bool { return !compared.Has(c.ID) }), node.Mark)
	s.output = s.layOut(node.Columns(), node.Mark)
	return s
}

// addKey returns the key's number.
func (s *shape) addKey(key plan.JoinKey) int {
	s.probe.keys, s.build.keys = append(s.probe.keys, s.probe.add(key.Left)), append(s.build.keys, s.build.add(key.Right))
	s.nullsEqual = append(s.nullsEqual, key.NullsEqual)
	return len(s.nullsEqual) - 1
}

func (s *shape) addSearch(search *plan.Search) {
	for _, b := range search.Bounds {
		s.addBound(b)
	}
	for _, equalities := range search.Alternatives {
		s.addAlternative(equalities)
	}
	s.top, s.ties = search.Top, search.Ties
	for _, term := range search.Order {
		s.order = append(s.order, sort.Key{Position: s.build.add(term.Value), Descending: term.Descending, NullsFirst: term.NullsFirst})
	}
}

func newSide(input []expr.Column, needed expr.ColumnSet) side {
	s := side{input: input}
	for _, column := range input {
		if needed.Has(column.ID) {
			s.columns, s.values = append(s.columns, column), append(s.values, column.Ref())
		}
	}
	return s
}

func (s *side) gives(e *expr.Expr) bool {
	columns := e.Columns()
	return !columns.IsEmpty() && columns.SubsetOf(expr.SetOf(s.input))
}

// add returns the position of a value, which it adds if need be.
func (s *side) add(value *expr.Expr) int {
	position := slices.IndexFunc(s.values, value.Equal)
	if position < 0 {
		position = len(s.values)
		s.columns, s.values = append(s.columns, expr.Column{Type: value.Type}), append(s.values, value)
	}
	return position
}

func (s *side) types() []types.Type { return plan.Types(s.columns) }

func (s *shape) layOut(columns []expr.Column, mark expr.Column) layout {
	l := layout{columns: columns}
	for _, column := range columns {
		l.sources = append(l.sources, source{plan.Position(s.probe.columns, column.ID), plan.Position(s.build.columns, column.ID), column.ID == mark.ID})
	}
	return l
}

func (s *shape) testKeysOf(keys []*vector.Vector) []*vector.Vector {
	return keys[s.plainKeys:len(s.hashed)]
}

// padsProbe reports whether a probe row without a match comes out beside nulls.
func (s *shape) padsProbe() bool { return s.kind == plan.LeftJoin || s.kind == plan.FullJoin }

// judgesProbe reports whether all that matters of a probe row is whether it has a match.
func (s *shape) judgesProbe() bool {
	return s.kind == plan.SemiJoin || s.kind == plan.AntiJoin || s.kind == plan.MarkJoin
}

// judgesBuild is judgesProbe for the other side.
func (s *shape) judgesBuild() bool {
	return s.kind == plan.RightSemiJoin || s.kind == plan.RightAntiJoin
}

// tracksBuild reports whether build rows come out after the probe, according to whether they matched.
func (s *shape) tracksBuild() bool {
	return s.judgesBuild() || s.kind == plan.RightJoin || s.kind == plan.FullJoin
}

// keepsLoneProbe reports whether a probe row without a match comes out at all.
func (s *shape) keepsLoneProbe() bool {
	return s.padsProbe() || s.kind == plan.AntiJoin || s.kind == plan.MarkJoin
}

// keepsLoneBuild is keepsLoneProbe for the other side.
func (s *shape) keepsLoneBuild() bool { return s.tracksBuild() && s.kind != plan.RightSemiJoin }

// nullKeys marks the rows that one of the listed keys keeps from matching. It returns nil if no key has nulls.
func (s *shape) nullKeys(keys []*vector.Vector, uses []int, scratch []bool) (marks []bool) {
	for _, k := range uses {
		switch key := keys[k]; {
		case key.Nulls == nil || s.nullsEqual[k]:
		case marks == nil:
			marks = append(scratch[:0], key.Nulls...)
		default:
			vector.OrMarks(marks, key.Nulls)
		}
	}
	return marks
}
