package plan

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// JoinKind says which rows a join gives.
type JoinKind uint8

// The join kinds. Binding uses those up to MarkJoin; the optimizer mirrors them to choose the build side.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin      // left rows that have a match
	AntiJoin      // left rows that have none
	MarkJoin      // every left row, with Mark saying whether it has one
	RightSemiJoin // right rows that have a match
	RightAntiJoin // right rows that have none
)

func (k JoinKind) String() string {
	return [...]string{"inner", "left", "right", "full", "semi", "anti", "mark", "right semi", "right anti"}[k]
}

// Join pairs the rows that are equal in Keys and satisfy Condition. It builds a
// table of Right and streams Left past it; without keys or a Search every pair is tried.
type Join struct {
	Annotations
	Kind        JoinKind
	Left, Right Node
	// Keys are split from Condition by the optimizer.
	Keys []JoinKey
	// Condition is over both sides. Nil is true.
	Condition *expr.Expr
	Search    Search
	// Lateral lets Right read Left's columns. The optimizer leaves no such join.
	Lateral bool
	// Subquery says that Right stood in an expression, and not in FROM.
	Subquery bool
	// StopsEarly marks a semi join whose subquery may never end. The optimizer leaves it
	// a RightSemiJoin, which stops reading Left once every right row has a match.
	StopsEarly bool

	// Mark is a MarkJoin's boolean. Without Test it is EXISTS. With one it is ANY:
	// the three-valued OR of Test over the row's matches.
	Mark expr.Column
	Test *expr.Expr
	// Pairwise has Test evaluated for the matches alone, though it could be keys.
	Pairwise bool

	// A data error of Right, or of its keys, is raised only if Left has a row or the join keeps right rows
	// that have no match. If Failure's ID is not zero it is not raised at all: each left row comes out once,
	// beside nulls, with the packed error in that column. Otherwise the column is null.
	Failure expr.Column
	// Fallible says that a side or its keys can fail, in a way that matters only if the other has rows.
	// Every peer must then learn of the failure, whichever rows it has.
	Fallible bool

	// Reversible lets a node build Left instead, if Right turns out to be much the larger there.
	Reversible bool
	// Adaptive says that Right is the Receive of an adaptive Exchange. If all its rows are broadcast
	// Left's stay where they are. Otherwise they are hashed: by Left's own Exchange, or else with Split.
	Adaptive bool
	Split    *Split
	// Copies, in a right or full join, is the Split by which it gets rows of Right that belong to other peers.
	Copies *Split

	// Filters are published when Right has been read.
	Filters []FilterSource
	// Output, if Pruned, is the part of the join's columns that anything reads.
	Pruned bool
	Output []expr.Column
}

// JoinKey is an equality between an expression of each side. Both have one type.
type JoinKey struct {
	Left, Right *expr.Expr
	// NullsEqual makes it IS NOT DISTINCT FROM.
	NullsEqual bool
}

// Condition returns the key as a comparison.
func (k JoinKey) Condition() *expr.Expr {
	if k.NullsEqual {
		return expr.NotDistinct(k.Left, k.Right)
	}
	return expr.Compare(vector.Equal, k.Left, k.Right)
}

var mirroredKinds = map[JoinKind]JoinKind{
	InnerJoin: InnerJoin, FullJoin: FullJoin, LeftJoin: RightJoin, RightJoin: LeftJoin,
	SemiJoin: RightSemiJoin, RightSemiJoin: SemiJoin, AntiJoin: RightAntiJoin, RightAntiJoin: AntiJoin,
}

// Mirror exchanges the sides of any join but a MarkJoin.
func (j *Join) Mirror() {
	j.Kind, j.Left, j.Right = mirroredKinds[j.Kind], j.Right, j.Left
	for i, key := range j.Keys {
		j.Keys[i].Left, j.Keys[i].Right = key.Right, key.Left
	}
}

// TestKeys returns a mark join's Test as more keys, if it is nothing but equalities between the sides.
func (j *Join) TestKeys() (keys []JoinKey) {
	if j.Test == nil || j.Pairwise {
		return nil
	}
	left, right := expr.SetOf(j.Left.Columns()), expr.SetOf(j.Right.Columns())
	fits := func(key JoinKey) bool {
		return key.Left.Columns().SubsetOf(left) && key.Right.Columns().SubsetOf(right)
	}
	for _, test := range j.Test.Conjuncts() {
		if test.Op != expr.OpCompare || test.Relation != vector.Equal {
			return nil
		}
		key := JoinKey{Left: test.Args[0], Right: test.Args[1]}
		if !fits(key) {
			key.Left, key.Right = key.Right, key.Left
		}
		if !fits(key) {
			return nil
		}
		keys = append(keys, key)
	}
	return keys
}

// PassesLeftOnFailure reports whether the join can have a Failure: whether each row that it gives has a left row in it.
func (j *Join) PassesLeftOnFailure() bool {
	return j.Kind != RightJoin && j.Kind != FullJoin && j.Kind != RightSemiJoin && j.Kind != RightAntiJoin
}

func (j *Join) Columns() []expr.Column {
	switch {
	case j.Pruned:
		return j.Output
	case j.Failure.ID != 0:
		return append(slices.Clip(j.sideColumns()), j.Failure)
	}
	return j.sideColumns()
}

func (j *Join) sideColumns() []expr.Column {
	switch j.Kind {
	case SemiJoin, AntiJoin:
		return j.Left.Columns()
	case RightSemiJoin, RightAntiJoin:
		return j.Right.Columns()
	case MarkJoin:
		return append(slices.Clip(j.Left.Columns()), j.Mark)
	}
	return slices.Concat(j.Left.Columns(), j.Right.Columns())
}

func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }

func (j *Join) Exprs() []**expr.Expr {
	all := appendPlace(appendPlace(nil, &j.Condition), &j.Test)
	for i := range j.Keys {
		all = append(all, &j.Keys[i].Left, &j.Keys[i].Right)
	}
	return append(all, j.Search.exprs()...)
}

func (j *Join) KeyColumns() []*expr.Column { return nil }
func (j *Join) IsPure() bool               { return true }
func (j *Join) Accept(visitor Visitor)     { visitor.VisitJoin(j) }

func (j *Join) DefinedColumns() (all []*expr.Column) {
	if j.Kind == MarkJoin {
		all = append(all, &j.Mark)
	}
	return appendPresent(all, &j.Failure)
}

func (j *Join) Clone() Node {
	c := *j
	c.Keys = slices.Clone(c.Keys)
	c.Search = c.Search.clone()
	c.Filters = slices.Clone(c.Filters)
	return &c
}

func (j *Join) Heading(bool) (name, detail string) {
	if len(j.Keys) == 0 && len(j.Search.Alternatives) == 0 {
		return "NestedLoopJoin", j.Kind.String()
	}
	return "HashJoin", j.Kind.String()
}

func (j *Join) Describe(out Printer) {
	out.Property("keys", list(j.Keys, func(key JoinKey) string {
		if key.NullsEqual {
			return out.Expr(expr.NotDistinct(key.Left, key.Right))
		}
		return out.Operand(key.Left) + " = " + out.Operand(key.Right)
	}))
	out.Property("condition", out.Expr(j.Condition))
	j.Search.describe(out)
	if j.Kind == MarkJoin {
		test := "EXISTS"
		if j.Test != nil {
			test = "ANY (" + out.Expr(j.Test) + ")"
		}
		if j.Pairwise {
			test += " pair by pair"
		}
		out.Property("mark", out.Column(j.Mark)+" := "+test)
	}
	if j.Failure.ID != 0 {
		out.Property("errors of the right side", out.Column(j.Failure))
	}
	if j.StopsEarly {
		out.Property("stops", "when every right row has a match")
	}
	if j.Lateral {
		out.Property("lateral", "true")
	}
	for _, filter := range j.Filters {
		scope := ""
		if filter.Global {
			scope = " (merged across nodes)"
		}
		out.Property(fmt.Sprintf("builds dynamic filter %d", filter.ID), out.Expr(j.Keys[filter.Key].Right)+scope)
	}
}
