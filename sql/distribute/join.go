package distribute

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// side is one input of a join.
type side struct {
	placed
	// on is its half of the equalities that rows can be routed by.
	on []*expr.Expr
	// copyable means that no row of it comes out on its own, so that it may be on every peer.
	copyable bool
	// kept means that rows of it come out without a match.
	kept bool
}

// joinSides is a join while the way to bring its rows together is being chosen.
type joinSides struct {
	node        *plan.Join
	left, right side
	nullsEqual  []bool
	// fallible rules out leaving a side in place beside a part of the other: a peer whose part is empty would miss an error.
	fallible bool
	// hot has the hot keys, once surveyed.
	hot      []hotKey
	surveyed bool
}

// strategy is one way to do that.
type strategy struct {
	// cost is about the bytes that the busiest peer receives, times the number of peers.
	cost    float64
	verdict string
	move    func()
}

func (p *planner) placeJoin(join *plan.Join) placed {
	j := newJoinSides(join, p.placeInput(join, join.Left), p.placeInput(join, join.Right))
	if p.spreadsUpsert(join, j) {
		note(join, spreadUpsert)
		j.left.placed, j.right.placed = p.shuffle(j.left.placed, j.left.on, p.everyone), p.shuffle(j.right.placed, j.right.on, p.everyone)
	} else if j.left.form == single && j.right.form == single {
		note(join, onOneNode)
	} else {
		all, obstacle := p.strategies(j)
		best := slices.MinFunc(all, func(a, b strategy) int { return cmp.Compare(a.cost, b.cost) })
		note(join, cmp.Or(obstacle, best.verdict))
		best.move()
	}
	join.Left, join.Right = j.left.node, j.right.node
	return placed{join, j.output()}
}

func newJoinSides(join *plan.Join, left, right placed) *joinSides {
	is := func(kinds ...plan.JoinKind) bool { return slices.Contains(kinds, join.Kind) }
	j := &joinSides{
		node: join, fallible: join.Fallible,
		left: side{
			placed:   left,
			copyable: is(plan.InnerJoin, plan.RightJoin, plan.RightSemiJoin, plan.RightAntiJoin),
			kept:     is(plan.LeftJoin, plan.FullJoin, plan.AntiJoin, plan.MarkJoin),
		},
		right: side{
			placed:   right,
			copyable: is(plan.InnerJoin, plan.LeftJoin, plan.SemiJoin, plan.AntiJoin, plan.MarkJoin),
			kept:     is(plan.RightJoin, plan.FullJoin, plan.RightAntiJoin),
		},
	}
	// A MarkJoin's Test is no key, so a row meets all the nulls that could make its mark null.
	for _, key := range join.Keys {
		if !key.Left.IsVolatile() && !key.Right.IsVolatile() {
			j.left.on, j.right.on = append(j.left.on, key.Left), append(j.right.on, key.Right)
			j.nullsEqual = append(j.nullsEqual, key.NullsEqual)
		}
	}
	return j
}

// strategies returns the ways that give the right answer and that the settings allow. There is at
// least one, and among equals the first is preferred. obstacle says why a way that moves less is not there.
func (p *planner) strategies(j *joinSides) (all []strategy, obstacle string) {
	left, right := &j.left, &j.right
	if j.aligned() {
		obstacle = cmp.Or(j.obstacle(), p.obstacleTo(left.distribution), p.obstacleTo(right.distribution))
		if obstacle == "" {
			return []strategy{{0, colocated, func() { p.rely(left.with(right.distribution)) }}}, ""
		}
	}
	ofBuild, buildObstacle := p.movingOneSide(j, "build", right, left)
	ofProbe, probeObstacle := p.movingOneSide(j, "probe", left, right)
	both := strategy{left.size() + right.size(), "colocate: false (neither side is distributed by the join keys)", func() { p.shuffleBoth(j) }}
	if len(left.on) == 0 {
		both = strategy{both.cost * float64(len(p.everyone)), noKeys, func() {
			left.placed, right.placed = p.gather(left.placed), p.gather(right.placed)
		}}
	}
	return append(slices.Concat(ofBuild, ofProbe), both), cmp.Or(obstacle, buildObstacle, probeObstacle)
}

func (p *planner) movingOneSide(j *joinSides, name string, moves, stays *side) (all []strategy, obstacle string) {
	if keys := j.keysInto(stays, moves); keys != nil {
		obstacle = cmp.Or(j.obstacle(), p.obstacleTo(stays.distribution))
		if obstacle == "" && stays.scans != nil && !p.settings.EnableBucketShuffleJoin {
			obstacle = "colocate: false (enable_bucket_shuffle_join is off)"
		}
		if obstacle == "" && p.splitHotKeys(j, true).deals(moves == &j.left) {
			obstacle = "colocate: false (skew: the " + name + " side has hot keys)"
		}
		if obstacle == "" {
			all = append(all, strategy{moves.size(), "colocate: false (only the " + name + " side has to move)", func() {
				moves.placed = p.shuffleInto(moves.placed, keys, stays.distribution)
			}})
		}
	}
	if len(moves.on) > 0 && moves.size() > float64(p.settings.BroadcastJoinThreshold) {
		return all, obstacle
	}
	switch whole := moves.size() * float64(len(p.everyone)); {
	case stays.form == single:
		all = append(all, strategy{whole, "colocate: false (one side is on one node)", func() { moves.placed = p.gather(moves.placed) }})
	case moves.copyable && moves == &j.right:
		all = append(all, strategy{whole, "colocate: false (the build side is broadcast)", func() { p.broadcastBuild(j) }})
	case moves.copyable:
		all = append(all, strategy{whole, "colocate: false (the probe side is broadcast)", func() { moves.placed = p.broadcast(moves.placed) }})
	}
	return all, obstacle
}

func (j *joinSides) obstacle() string {
	if j.fallible {
		return "colocate: false (a side can raise an error)"
	}
	return ""
}

// findKey returns the first equality that satisfies test, or -1.
func (j *joinSides) findKey(test func(k int, withNulls bool) bool) int {
	for k, withNulls := range j.nullsEqual {
		if test(k, withNulls) {
			return k
		}
	}
	return -1
}

// aligned reports whether rows that match are on one peer already.
func (j *joinSides) aligned() bool {
	if !j.left.alike(j.right.distribution) {
		return false
	}
	for i, left := range j.left.keys {
		right := j.right.keys[i]
		if j.findKey(func(k int, withNulls bool) bool {
			return left.locates(j.left.on[k], withNulls) && right.locates(j.right.on[k], withNulls)
		}) < 0 {
			return false
		}
	}
	return true
}

// keysInto returns the expressions by which rows of moves find their matches in stays, or nil.
func (j *joinSides) keysInto(stays, moves *side) (keys []*expr.Expr) {
	if stays.route == nil {
		return nil
	}
	for _, key := range stays.keys {
		k := j.findKey(func(k int, withNulls bool) bool { return key.locates(stays.on[k], withNulls) })
		if k < 0 {
			return nil
		}
		keys = append(keys, moves.on[k])
	}
	return keys
}

// output returns the distribution of the joined rows, once the sides have been moved.
func (j *joinSides) output() distribution {
	base := j.left.distribution
	if base.form == replicated {
		base = j.right.distribution
	}
	base.joins = append(slices.Clip(base.joins), j.node)
	return base.mapKeys(func(i int, _ class) class {
		return slices.Concat(j.left.members(i, &j.right), j.right.members(i, &j.left))
	})
}

// members returns the expressions of s that equal key i in the join's output.
func (s *side) members(i int, other *side) (all class) {
	if s.form == hashed {
		all = slices.Clip(s.keys[i])
	}
	// The equalities hold only of matched rows.
	if other.form == hashed && !s.kept {
		for k, key := range s.on {
			if m, found := other.keys[i].find(other.on[k]); found {
				all = append(all, member{key.Uncast(), m.scattered})
			}
		}
	}
	if other.kept {
		return all.nullExtended()
	}
	return all
}
