package join

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A join on an OR of equalities has an index for each branch. A pair belongs to the first that finds it.

func (s *shape) addAlternative(equalities []*expr.Expr) {
	uses := slices.Clone(s.hashed)
	for _, e := range equalities {
		key := plan.JoinKey{Left: e.Args[0], Right: e.Args[1], NullsEqual: e.Op == expr.OpNotDistinct}
		if s.build.gives(key.Left) || s.probe.gives(key.Right) {
			key.Left, key.Right = key.Right, key.Left
		}
		uses = append(uses, s.addKey(key))
	}
	s.alternatives = append(s.alternatives, uses)
}

// dropFoundBy drops, in place, the pairs that another index has found.
func (p *prober) dropFoundBy(x *index, left, right []int32) (_, _ []int32) {
	p.compareKeys(x, left, right)
	for _, k := range x.uses {
		if nulls := p.keys[k].Nulls; nulls != nil && !p.nullsEqual[k] {
			for i, row := range left {
				p.marks[i] = p.marks[i] && !nulls[row]
			}
		}
	}
	return vector.Keep(left, p.marks, false), vector.Keep(right, p.marks, false)
}
