// Package placement decides which node scans which blocks of a table. It does no I/O.
//
// A segment's or a block's home is its table-wide number mod the number of nodes. So
// long as every coordinator lists the nodes in the same order, repeated queries find
// their blocks in the same caches.
package placement

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
)

// SplitsSegments reports whether a table has too few segments to keep the nodes busy,
// given auto_block_shuffle_threshold.
func SplitsSegments(segments, nodes, threshold int) bool { return segments/nodes < threshold }

// BySegment returns each node's shares when every segment goes whole to its home.
func BySegment(segments []*catalog.Segment, nodes int) [][]plan.Share {
	shares := make([][]plan.Share, nodes)
	for _, segment := range segments {
		home := segment.Number % int64(nodes)
		shares[home] = append(shares[home], plan.Share{Segment: segment, Whole: true})
	}
	return shares
}

// ByBucket returns each node's shares when bucket b goes to route[b mod len(route)].
func ByBucket(segments []*catalog.Segment, route []plan.Peer, nodes int) [][]plan.Share {
	shares := make([][]plan.Share, nodes)
	for node := range plan.Peer(nodes) {
		for _, segment := range segments {
			if part := segment.Keeping(func(t catalog.Tablet) bool { return route[int(t.Bucket)%len(route)] == node }); part != nil {
				shares[node] = append(shares[node], plan.Share{Segment: part, Whole: true})
			}
		}
	}
	return shares
}

// Block is a block that pruning has kept.
type Block struct {
	Segment *catalog.Segment
	// Place is the block's in the segment's index, and Number its table-wide one.
	Place  int32
	Number int64
}

// ByBlock returns each node's part of the blocks, in their order. The nodes' counts are
// within one of each other, and the fewest blocks leave home to make them so.
func ByBlock(kept []Block, nodes int) [][]plan.Share {
	atHome := make([]int, nodes)
	for _, block := range kept {
		atHome[block.Number%int64(nodes)]++
	}
	// A node keeps its own blocks up to its quota; vacancies lists each place that is then unfilled.
	room := quotas(atHome)
	var vacancies []int
	for node, quota := range room {
		for range quota - atHome[node] {
			vacancies = append(vacancies, node)
		}
	}
	shares := make([][]plan.Share, nodes)
	for _, block := range kept {
		node := int(block.Number % int64(nodes))
		if room[node]--; room[node] < 0 {
			node, vacancies = vacancies[0], vacancies[1:]
		}
		shares[node] = addBlock(shares[node], block.Segment, block.Place)
	}
	return shares
}

// quotas evens out the counts. The remainder goes to the fullest nodes, which then give up fewer.
func quotas(counts []int) []int {
	total, fullest := 0, make([]int, len(counts))
	for node, count := range counts {
		total, fullest[node] = total+count, node
	}
	slices.SortStableFunc(fullest, func(a, b int) int { return counts[b] - counts[a] })
	even := make([]int, len(counts))
	for rank, node := range fullest {
		if even[node] = total / len(counts); rank < total%len(counts) {
			even[node]++
		}
	}
	return even
}

func addBlock(shares []plan.Share, segment *catalog.Segment, block int32) []plan.Share {
	if len(shares) == 0 || shares[len(shares)-1].Segment != segment {
		shares = append(shares, plan.Share{Segment: segment})
	}
	last := &shares[len(shares)-1]
	last.Blocks = append(last.Blocks, block)
	return shares
}
