package optimize

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A value that is common on both sides of a join makes most of its pairs, however many other values there are.

// storedColumn is a column whose values are still spread as a scan gave them.
type storedColumn struct {
	scan *plan.Scan
	expr.Column
}

// commonValue is a value's hash, and its share of the rows.
type commonValue struct {
	hash  uint64
	share float64
}

// commonValues returns those of a column's sample, in the order of their hashes.
func (s *estimator) commonValues(column *storedColumn) (common []commonValue) {
	const fewestTimes = 3
	sampled := s.sampleOf(column.scan)
	if sampled == nil {
		return nil
	}
	rows := sampled.read([]expr.Column{column.Column})
	if rows == nil {
		return nil
	}
	type sightings struct {
		times int
		block uint8
		// spread tells a common value from a run of one in a sorted table, which a partial sample makes too much of.
		spread bool
	}
	hashes, seen := new(vector.Hasher).Hash(rows.Columns, rows.Len), make(map[uint64]sightings, len(sampled.passing))
	for _, row := range sampled.passing {
		if !rows.Columns[0].IsNull(int(row)) {
			was, block := seen[hashes[row]], sampled.Blocks()[row]
			seen[hashes[row]] = sightings{was.times + 1, block, was.spread || was.times > 0 && block != was.block}
		}
	}
	maps.DeleteFunc(seen, func(_ uint64, v sightings) bool { return v.times < fewestTimes || sampled.Partial() && !v.spread })
	for _, hash := range slices.Sorted(maps.Keys(seen)) {
		common = append(common, commonValue{hash, float64(seen[hash].times) / float64(len(sampled.passing))})
	}
	return common
}

// findCommonValues gives them to the members that repeat their values, if there are two.
func (s *estimator) findCommonValues(members []member) {
	// Distinct values are counted to within a few percent.
	const nearlyUnique = 1.1
	var repeating []*member
	for i := range members {
		if c := &members[i].columnEstimate; c.stored != nil && c.population > nearlyUnique*storedDistinct(c.stored.scan, c.stored.Ref()) {
			repeating = append(repeating, &members[i])
		}
	}
	if s.samples && len(repeating) > 1 {
		for _, m := range repeating {
			m.common = s.commonValues(m.columnEstimate.stored)
		}
	}
}

// share returns that of a value among a member's rows. Unless it is common there it is any of the class's values, which the member may lack.
func (m *member) share(hash uint64, values float64) float64 {
	if at, found := slices.BinarySearchFunc(m.common, hash, func(v commonValue, hash uint64) int { return cmp.Compare(v.hash, hash) }); found {
		return m.common[at].share
	}
	return 1 / values
}

// skew returns how many times likelier the members in set are to be equal than if their values were even.
func (c *class) skew(set relations) float64 {
	if !slices.ContainsFunc(c.members, func(m member) bool { return m.common != nil }) {
		return 1
	}
	if skew, known := c.skews[set&c.spans]; known {
		return skew
	}
	var hashes []uint64
	var values float64
	for _, m := range c.members {
		if m.relation&set != 0 {
			values = max(values, m.size)
			for _, v := range m.common {
				hashes = append(hashes, v.hash)
			}
		}
	}
	slices.Sort(hashes)
	skew, even := 0.0, c.evenSelectivity(set)
	for _, hash := range slices.Compact(hashes) {
		chance := 1.0
		for i := range c.members {
			if m := &c.members[i]; m.relation&set != 0 {
				chance *= m.share(hash, values)
			}
		}
		skew += chance / even
	}
	if skew < farOff {
		skew = 1
	}
	if c.skews == nil {
		c.skews = map[relations]float64{}
	}
	c.skews[set&c.spans] = skew
	return skew
}

// overlapsOfSkew corrects for the earlier left joins that have the same left key: a row with many matches in one has many in the other.
func (g *joinGraph) overlapsOfSkew(i int) (overlaps []overlap) {
	hasOneKey := func(r *relation) bool { return r.join != nil && r.join.Kind == plan.LeftJoin && len(r.links) == 1 }
	for k, other := range g.relations[:i] {
		if r := g.relations[i]; hasOneKey(r) && hasOneKey(other) && r.links[0].members[0].value.Equal(other.links[0].members[0].value) {
			both := &class{members: []member{r.links[0].members[1], other.links[0].members[1]}, spans: 1<<i | 1<<k}
			g.findCommonValues(both.members)
			overlaps = append(overlaps, overlap{1 << k, both.skew(both.spans)})
		}
	}
	return overlaps
}
