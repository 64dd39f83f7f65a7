package plan

import (
	"github.com/shoaldb/shoal/sql/catalog"
)

// Peer is a node's place in the list that an attempt runs on. The coordinator is one of them.
type Peer int

// FragmentID is a fragment's place in its plan. Fragment 0 gives the result.
type FragmentID int

// Fragment is a part of a plan that runs without crossing the network.
type Fragment struct {
	// Root is an Exchange or a With, except in fragment 0.
	Root Node
	// Peers are the nodes that each run it once.
	Peers []Peer
}

// Share is the part of one segment that a node scans.
type Share struct {
	Segment *catalog.Segment
	// Blocks, unless Whole, lists places in the segment that the coordinator has kept after pruning.
	Blocks []int32
	// Whole leaves the segment for the node to open and prune.
	Whole bool
}
