package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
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
// table of Right and streams Left past it; without keys every pair is tried.
type Join struct {
	Annotations
	Kind        JoinKind
	Left, Right Node
	// Keys are split from Condition by the optimizer.
	Keys []JoinKey
	// Condition is over both sides. Nil is true.
	Condition *expr.Expr
	// Lateral lets Right read Left's columns. The optimizer leaves no such join.
	Lateral bool

	// Mark is a MarkJoin's boolean. Without Test it is EXISTS. With one it is ANY:
	// the three-valued OR of Test over the row's matches.
	Mark expr.Column
	Test *expr.Expr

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

func (j *Join) Columns() []expr.Column {
	switch {
	case j.Pruned:
		return j.Output
	case j.Kind == SemiJoin || j.Kind == AntiJoin:
		return j.Left.Columns()
	case j.Kind == RightSemiJoin || j.Kind == RightAntiJoin:
		return j.Right.Columns()
	case j.Kind == MarkJoin:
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
	return all
}
