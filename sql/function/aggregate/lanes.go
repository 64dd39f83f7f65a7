package aggregate

import "github.com/shoaldb/shoal/sql/value/kernel"

// With few groups, neighbouring rows update the same state, and each update waits
// for the one before. Dealing the rows to several copies of the states breaks that chain.
const (
	laneCount     = 4
	maxLaneGroups = 64
)

// suitsLanes reports whether the rows repay clearing and folding the copies.
func suitsLanes(groups, rows int) bool { return groups <= maxLaneGroups && rows >= 64+4*groups }

type laneTotals = [maxLaneGroups]int64

func foldLanes(lanes *[laneCount]laneTotals, groups int) laneTotals {
	for g := range groups {
		lanes[0][g] += lanes[1][g] + lanes[2][g] + lanes[3][g]
	}
	return lanes[0]
}

func countInLanes(groups []int32, groupCount int) laneTotals {
	const mask = maxLaneGroups - 1
	var lanes [laneCount]laneTotals
	for ; len(groups) >= laneCount; groups = groups[laneCount:] {
		lanes[0][groups[0]&mask]++
		lanes[1][groups[1]&mask]++
		lanes[2][groups[2]&mask]++
		lanes[3][groups[3]&mask]++
	}
	for _, g := range groups {
		lanes[0][g&mask]++
	}
	return foldLanes(&lanes, groupCount)
}

// sumInLanes wraps if a total does not fit.
func sumInLanes[T int32 | int64](groups []int32, values []T, groupCount int) laneTotals {
	const mask = maxLaneGroups - 1
	var lanes [laneCount]laneTotals
	if groupCount == 1 {
		return laneTotals{kernel.Total(values)}
	}
	values = values[:len(groups)]
	i := 0
	for ; i+laneCount <= len(groups); i += laneCount {
		g, v := (*[laneCount]int32)(groups[i:]), (*[laneCount]T)(values[i:])
		lanes[0][g[0]&mask] += int64(v[0])
		lanes[1][g[1]&mask] += int64(v[1])
		lanes[2][g[2]&mask] += int64(v[2])
		lanes[3][g[3]&mask] += int64(v[3])
	}
	for ; i < len(groups); i++ {
		lanes[0][groups[i]&mask] += int64(values[i])
	}
	return foldLanes(&lanes, groupCount)
}
