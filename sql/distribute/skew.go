package distribute

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/plan"
)

const (
	// A hot key takes the other keys of its partition with it, so there are many.
	partitionBits = 16
	// A key is hot if it is this much of a node's fair share of the join's work,
	hotShare = 0.25
	// and has enough rows for that to matter.
	leastHotRows = 1 << 13
)

// joinSplit is how the exchanges beneath a join treat its hot keys. The zero value is for a join that has none.
type joinSplit struct {
	probe, build *plan.Split
	// verdict is the line of EXPLAIN.
	verdict string
}

// deals reports whether some rows of the probe side are dealt, or else of the build side.
func (s joinSplit) deals(probe bool) bool {
	return s.probe != nil && (probe && len(s.probe.Dealt) > 0 || !probe && len(s.build.Dealt) > 0)
}

func (s joinSplit) dealsBuild() bool { return s.deals(false) }

// splitHotKeys deals each hot key's rows of the side that has more of them, as far as the kind of join allows.
// The build side is dealt only if either may be.
func (p *planner) splitHotKeys(j *joinSides, either bool) (s joinSplit) {
	if !p.settings.EnableAdaptiveExecution || !j.routedByAllKeys() || j.node.StopsEarly {
		return s
	}
	// Without a further condition, a build row has a match if its key has any probe row.
	anchored := !j.right.copyable && j.node.Condition == nil
	dealsProbe := j.right.copyable || anchored
	// When the build side fails each probe row may come out, so there must be no copies of them.
	dealsBuild := either && j.left.copyable && !j.fallible
	nullsMatch := slices.Contains(j.nullsEqual, true)
	probe := &plan.Split{Bits: partitionBits, Anchored: anchored, NullsMatch: nullsMatch}
	build := &plan.Split{Bits: partitionBits, NullsMatch: nullsMatch}
	var hot []hotKey
	switch p.settings.AdaptiveExecutionMode {
	case settings.AdaptAuto:
		hot = p.hotKeys(j)
	case settings.ForceSplit:
		probe.Bits, build.Bits = 2, 2
		hot = []hotKey{{partition: 0, probe: 1}, {partition: 1, probe: 1}, {partition: 2, build: 1}}
	}
	share := 0.0
	for _, key := range hot {
		switch {
		case dealsProbe && (key.probe >= key.build || !dealsBuild && key.multiplies):
			probe.Dealt = append(probe.Dealt, key.partition)
			// A right semi or anti join learns all that it needs where the anchors go.
			if j.node.Kind != plan.RightSemiJoin && j.node.Kind != plan.RightAntiJoin {
				build.Copied = append(build.Copied, key.partition)
			}
		case dealsBuild && (key.build >= key.probe || key.multiplies):
			build.Dealt, probe.Copied = append(build.Dealt, key.partition), append(probe.Copied, key.partition)
		default:
			continue
		}
		share += key.share
	}
	split := len(probe.Dealt) + len(build.Dealt)
	switch {
	case split == 0:
		return s
	case p.concealed:
		return joinSplit{probe, build, "hot keys: split across nodes"}
	}
	return joinSplit{probe, build, fmt.Sprintf("hot keys: %d split across nodes (about %.0f%% of the work)", split, 100*share)}
}

// hotKey is the hot keys in one partition of the hash: nearly always just one.
type hotKey struct {
	partition uint16
	// probe and build estimate its rows, and share its part of all the rows that the join takes and gives.
	probe, build, share float64
	// multiplies says that it gives far more rows than it has on either side.
	multiplies bool
}

// hotKeys returns them in the order of their partitions.
func (p *planner) hotKeys(j *joinSides) (hot []hotKey) {
	if j.surveyed {
		return j.hot
	}
	probeRows, buildRows := j.left.node.Info().Rows, j.right.node.Info().Rows
	probe, build := p.commonKeys(j.left), p.commonKeys(j.right)
	pairs := j.node.Kind <= plan.FullJoin
	all, total := map[uint16]*hotKey{}, probeRows+buildRows
	for _, common := range []frequencies{probe, build} {
		for key := range common {
			all[key.partition()] = &hotKey{partition: key.partition()}
		}
	}
	for key, share := range probe {
		k := all[key.partition()]
		k.probe += share * probeRows
		if matches := build[key] * buildRows; pairs && matches > float64(len(p.everyone)) && (!key.null || !slices.Contains(j.nullsEqual, false)) {
			k.share, k.multiplies, total = k.share+share*probeRows*matches, true, total+share*probeRows*matches
		}
	}
	for key, share := range build {
		all[key.partition()].build += share * buildRows
	}
	for _, partition := range slices.Sorted(maps.Keys(all)) {
		k := *all[partition]
		work := k.share + k.probe + k.build
		k.share = work / total
		if work >= leastHotRows && k.share*float64(len(p.everyone)) > hotShare {
			hot = append(hot, k)
		}
	}
	j.hot, j.surveyed = hot, true
	return hot
}
