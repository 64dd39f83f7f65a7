// Package placement decides which node scans which blocks of a table. It does no I/O.
//
// Segments and blocks are placed by rendezvous (highest random weight) hashing with bounded loads. Each prefers
// the node whose name hashes highest with its table and number. A node keeps those that prefer it up to an equal
// share, and the rest go to their next preference that has room. So the nodes' counts are within one of each other,
// repeated queries find their blocks in the same caches, and a node that joins or leaves moves little beyond its own share.
//
// A plan may instead rely on whole buckets, or on ranges of a key, being on one node.
package placement

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
)

// SplitsSegments reports whether a table has too few segments to keep the nodes busy,
// given auto_block_shuffle_threshold.
func SplitsSegments(segments, nodes, threshold int) bool { return segments/nodes < threshold }

// BySegment returns the shares of the named nodes when segments are not split.
func BySegment(table catalog.ID, segments []*catalog.Segment, nodes []string) [][]plan.Share {
	numbers := make([]int64, len(segments))
	for i, segment := range segments {
		numbers[i] = segment.Number
	}
	shares := make([][]plan.Share, len(nodes))
	for i, node := range place(table, numbers, nodes) {
		shares[node] = append(shares[node], plan.Share{Segment: segments[i], Whole: true})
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

// ByBlock returns the named nodes' shares of the blocks, each in the order given.
func ByBlock(table catalog.ID, kept []Block, nodes []string) [][]plan.Share {
	numbers := make([]int64, len(kept))
	for i, block := range kept {
		numbers[i] = block.Number
	}
	shares := make([][]plan.Share, len(nodes))
	for i, node := range place(table, numbers, nodes) {
		shares[node] = addBlock(shares[node], kept[i].Segment, kept[i].Place)
	}
	return shares
}

func addBlock(shares []plan.Share, segment *catalog.Segment, block int32) []plan.Share {
	if len(shares) == 0 || shares[len(shares)-1].Segment != segment {
		shares = append(shares, plan.Share{Segment: segment})
	}
	last := &shares[len(shares)-1]
	last.Blocks = append(last.Blocks, block)
	return shares
}
