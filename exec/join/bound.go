package join

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// bound is a plan.Bound in terms of positions: a value of the build stands in a relation to one of the probe.
type bound struct {
	build, probe         int
	relation             vector.Relation
	buildOpen, probeOpen bool
}

func (s *shape) addBound(b plan.Bound) {
	ofBuild, relation := 0, b.Comparison.Relation
	if !s.build.gives(b.Comparison.Args[0]) {
		ofBuild, relation = 1, relation.Mirrored()
	}
	s.bounds = append(s.bounds, bound{
		build: s.build.add(b.Comparison.Args[ofBuild]), probe: s.probe.add(b.Comparison.Args[1-ofBuild]),
		relation: relation, buildOpen: b.Open[ofBuild], probeOpen: b.Open[1-ofBuild],
	})
}

// boundTest is a bound, ready for one batch of the probe.
type boundTest struct {
	bound
	extremes
	ofBuild, ofProbe *vector.Vector
	compare          func(build, probe int32) int
}

// admits reports whether some row beneath a node of the tree satisfies the bound.
func (b *boundTest) admits(node int, probe int32) bool {
	return b.least != nil && b.holds(b.least[node], probe) || b.greatest != nil && b.holds(b.greatest[node], probe)
}

func (b *boundTest) holds(build, probe int32) bool {
	return build != none && (b.ofBuild.IsNull(int(build)) || b.ofProbe.IsNull(int(probe)) || b.relation.Holds(b.compare(build, probe)))
}

// comparer returns vector.CompareRows for two vectors, without its choice of layout where that is most of the work.
func comparer(a, b *vector.Vector) func(i, j int32) int {
	switch alike := a.Layout == b.Layout && a.Scale == b.Scale; {
	case alike && a.Layout == types.LayoutInt32:
		return integerComparer(vector.Values[int32](a), vector.Values[int32](b))
	case alike && a.Layout == types.LayoutInt64:
		return integerComparer(vector.Values[int64](a), vector.Values[int64](b))
	}
	return func(i, j int32) int { return vector.CompareRows(a, int(i), b, int(j)) }
}

func integerComparer[T int32 | int64](a, b []T) func(i, j int32) int {
	return func(i, j int32) int { return cmp.Compare(a[i], b[j]) }
}
