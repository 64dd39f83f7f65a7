package plan

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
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

// ExchangeKind says how an Exchange chooses each row's receiver.
type ExchangeKind uint8

// The kinds of exchange.
const (
	Gather    ExchangeKind = iota // to the one receiver
	Broadcast                     // to every receiver
	Hash                          // to Route[hash(Keys) mod len(Route)]
	Bucket                        // the same, where Route is a table's buckets
	Tablet                        // the same, where Keys identify a tablet
)

func (k ExchangeKind) String() string {
	return [...]string{"Gather", "Broadcast", "Hash", "Bucket", "Tablet"}[k]
}

// Exchange sends its input to the Receive that stands for it in another fragment.
type Exchange struct {
	Unary
	Kind      ExchangeKind
	Keys      []*expr.Expr
	Route     []Peer
	Receivers []Peer
}

func (e *Exchange) Columns() []expr.Column { return e.Input.Columns() }
func (e *Exchange) Exprs() []**expr.Expr   { return places(e.Keys) }

// Receive gives the rows that the peers of a fragment send to this node.
type Receive struct {
	Annotations
	From   FragmentID
	Output []expr.Column
	// Order, unless empty, is how each sender's rows are sorted. They are merged to keep it.
	Order []SortKey
}

func (r *Receive) Columns() []expr.Column { return r.Output }
func (r *Receive) Inputs() []*Node        { return nil }
func (r *Receive) Exprs() []**expr.Expr   { return nil }

// Share is the part of one segment that a node scans.
type Share struct {
	Segment *catalog.Segment
	// Blocks, unless Whole, lists places in the segment that the coordinator has kept after pruning.
	Blocks []int32
	// Whole leaves the segment for the node to open and prune.
	Whole bool
}
