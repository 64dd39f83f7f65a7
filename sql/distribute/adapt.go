package distribute

import (
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// adaptation is a join's offer to choose between broadcast and shuffle when it knows the size of its build side.
// Its rows then come out on other nodes than planned, so the offer lapses if an operator relies on where they do.
type adaptation struct {
	build *plan.Exchange
	// keys are the build's, and limit is the most bytes of it to broadcast.
	keys  []*expr.Expr
	limit float64
	split joinSplit
}

// misestimate is the factor by which a size must be wrong, so that a close call does not pay for both ways.
const misestimate = 2

// mayAdapt reports whether a join gives the same outcome if its nodes have build rows that are not theirs.
func (p *planner) mayAdapt(j *joinSides) bool {
	// Only the node that has a row would meet an error of a mark join's test, and then the nodes would disagree.
	failsAlone := j.fallible && j.node.Test != nil
	return p.settings.EnableAdaptiveExecution && p.settings.BroadcastJoinThreshold > 0 &&
		j.right.copyable && j.routedByAllKeys() && j.left.form != single && !failsAlone
}

func (j *joinSides) routedByAllKeys() bool {
	return len(j.left.on) > 0 && len(j.left.on) == len(j.node.Keys)
}

// broadcastBuild sends the right side to every peer, unless it turns out to be too large.
func (p *planner) broadcastBuild(j *joinSides) {
	limit := max(float64(p.settings.BroadcastJoinThreshold), misestimate*j.right.size())
	if p.settings.AdaptiveExecutionMode == settings.ForceSwitch {
		limit = 0
	}
	j.right.placed = p.broadcast(j.right.placed)
	if !p.mayAdapt(j) {
		return
	}
	offer := adaptation{build: j.right.node.(*plan.Exchange), keys: j.right.on, limit: limit}
	// Drawing a sample takes time, so it is not done for the join of a small table.
	if mostRead(j.right.node)*j.right.size()/max(j.right.node.Info().Rows, 1) > limit {
		offer.split = p.splitHotKeys(j, false)
	}
	p.adaptations[j.node] = offer
}

// mostRead returns the rows of the largest table beneath a node.
func mostRead(root plan.Node) (rows float64) {
	plan.Walk(root, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok && scan.Contents() != nil {
			rows = max(rows, float64(scan.Contents().Rows))
		}
	})
	return rows
}

// shuffleBoth hashes both sides by their keys, but for the hot ones, unless the right side turns out to be small.
func (p *planner) shuffleBoth(j *joinSides) {
	limit := min(float64(p.settings.BroadcastJoinThreshold), j.left.size()/float64(len(p.everyone)-1), j.right.size()/misestimate)
	if p.settings.AdaptiveExecutionMode == settings.ForceSwitch {
		const fewRows = 64
		limit = float64(fewRows * len(p.everyone))
	}
	split := p.splitHotKeys(j, true)
	adapts := p.mayAdapt(j) && !split.dealsBuild()
	j.left.placed, j.right.placed = p.shuffle(j.left.placed, j.left.on, p.everyone), p.shuffle(j.right.placed, j.right.on, p.everyone)
	probe, build := j.left.node.(*plan.Exchange), j.right.node.(*plan.Exchange)
	if split.probe != nil {
		probe.Split, build.Split = split.probe, split.build
		j.left.distribution, j.right.distribution = distribution{form: arbitrary}, distribution{form: arbitrary}
		if split.probe.Anchored && len(split.build.Copied) > 0 {
			j.node.Copies = split.build
		}
		note(j.node, split.verdict)
	}
	if !split.dealsBuild() {
		markPartitioned(j.node)
	}
	if adapts {
		p.adaptations[j.node] = adaptation{build, j.right.on, limit, split}
	}
}

// markPartitioned is for a join whose build rows each reach the peer that the hash of their keys names.
func markPartitioned(join *plan.Join) {
	for i := range join.Filters {
		join.Filters[i].Partitioned = len(join.Keys) == 1
	}
}

// adapt takes up the offers that have not lapsed.
func (p *planner) adapt() {
	for join, a := range p.adaptations {
		join.Adaptive, a.build.Adaptive, a.build.Limit = true, true, int64(min(a.limit, 1<<62))
		if a.build.Kind == plan.Broadcast {
			a.build.Keys, a.build.Route, a.build.Split, join.Split = a.keys, p.everyone, a.split.build, a.split.probe
			markPartitioned(join)
		}
	}
}
