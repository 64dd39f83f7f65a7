package workload

import "github.com/shoaldb/shoal/sql/plan"

// Demand is what a plan is expected to ask of each node.
type Demand struct {
	// Memory is the least in which it runs at a fair speed, spilling the rest.
	Memory int64
	// Buffers is what it keeps on its coordinator while it is paused, and no operator has charged: the network's windows, and the start of its result.
	Buffers int64
	// Unbounded is set if it makes rows of its own, and so may be large without reading anything.
	Unbounded bool
	// LargeResult is set if its client is likely to leave it paused.
	LargeResult bool
	// Streams is set if it passes such a result straight from its scans, so that one worker would keep up with a client.
	Streams bool
	// Nested is set for a routine's statement, which must not wait for the memory of its caller.
	Nested bool
}

// These are in bytes.
const (
	perValue = 16
	perQuery = 128 << 10
	// For each worker: the blocks that a scan pins, and what an operator that can spill needs.
	perScanner, perSpiller = 1 << 20, 8 << 20
	mostPerWorker          = 32 << 20
	// On several nodes: an exchange's queues, and on the coordinator, each peer's stream and the start of the result.
	perExchange, perStream, perResult = 8 << 20, 3 << 19, 1 << 20
	allStreams                        = 16 << 20
)

// Estimate sizes an optimized plan, for so many nodes with so many workers each.
func Estimate(root plan.Node, nodes, workers int) Demand {
	d := Demand{Memory: perQuery, LargeResult: mostReturned(root) > perResult, Streams: sizeOf(root) > perResult}
	// add counts one node's share of some rows, up to what the workers can do with.
	add := func(bytes float64, perWorker int) {
		d.Memory += int64(min(bytes/float64(nodes), float64(workers*perWorker)))
	}
	largest := 0.0
	plan.Walk(root, func(node plan.Node) {
		largest = max(largest, sizeOf(node))
		switch node := node.(type) {
		case *plan.Scan:
			if contents := node.Contents(); contents != nil {
				add(float64(contents.Rows)*float64(len(node.Read)*perValue), perScanner)
			} else if _, computed := node.Source.(*plan.Computed); !computed {
				d.Memory += int64(workers * perSpiller)
			}
		case *plan.Unnest, *plan.Recursive:
			d.Unbounded = true
		case *plan.Join:
			add(sizeOf(node.Right), perSpiller)
			d.Streams = false
		case *plan.Aggregate, *plan.Sort, *plan.Window:
			add(sizeOf(node), perSpiller)
			d.Streams = false
		case *plan.Write:
			add(sizeOf(node.Input), perSpiller)
			d.Streams = false
		}
	})
	if nodes > 1 {
		d.Memory += int64(min(largest/float64(nodes), perExchange))
		d.Buffers = int64(min(largest, float64(perResult+min(perStream*(nodes-1), allStreams))))
	}
	d.Memory = min(d.Memory, int64(workers*mostPerWorker))
	return d
}

// mostReturned does not trust a join to have fewer rows than its inputs.
func mostReturned(node plan.Node) float64 {
	most := sizeOf(node)
	switch node.(type) {
	case *plan.Aggregate, *plan.Limit:
		return most
	}
	for _, input := range node.Inputs() {
		most = max(most, mostReturned(*input))
	}
	return most
}

func sizeOf(node plan.Node) float64 { return node.Info().Rows * float64(len(node.Columns())*perValue) }
