package coordinator

import (
	"context"
	"slices"
	"sync"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/storage/block"
)

// encodedReceipt is an exec.Receipt in a node's report.
type encodedReceipt struct {
	Operator int
	Encoded  []byte
}

func encodeReceipts(receipts []exec.Receipt) (all []encodedReceipt) {
	for _, receipt := range receipts {
		encoded, _ := receipt.Encode() // what failed to be encoded will fail to be decoded
		all = append(all, encodedReceipt{receipt.Operator, encoded})
	}
	return all
}

func decodeReceipts(encoded []encodedReceipt) (all []exec.Receipt, _ error) {
	for _, each := range encoded {
		receipt, err := block.DecodeReceipt(each.Encoded)
		if err != nil {
			return nil, err
		}
		all = append(all, exec.Receipt{Operator: each.Operator, Receipt: receipt})
	}
	return all, nil
}

// writeNodes returns the plan's writes by operator id.
func (l *layout) writeNodes() map[int]*plan.Write {
	nodes := map[int]*plan.Write{}
	for _, fragment := range l.fragments {
		plan.Walk(fragment.Root, func(node plan.Node) {
			if write, ok := node.(*plan.Write); ok {
				nodes[write.ID] = write
			}
		})
	}
	return nodes
}

// writes groups the receipts by their Write, in the order in which those ended.
func (a *attempt) writes() (all []Written) {
	nodes := sync.OnceValue(a.writeNodes)
	for _, state := range a.peers {
		for _, receipt := range state.receipts {
			at := slices.IndexFunc(all, func(w Written) bool { return w.Node.ID == receipt.Operator })
			if at < 0 {
				at, all = len(all), append(all, Written{Node: nodes()[receipt.Operator]})
			}
			all[at].Receipts = append(all[at].Receipts, receipt.Receipt)
		}
	}
	return all
}

// discardWrites deletes the files of a failed attempt. Those of a node that was lost are left to clean-up.
func (a *attempt) discardWrites() {
	for _, state := range a.peers {
		for _, receipt := range state.receipts {
			block.Discard(a.config.Node.Store, receipt.Objects)
		}
	}
}

// leaseValues asks the coordinator for the next values of a sequence, which it draws for its session.
var leaseValues = transport.Method[leaseRequest, []progression]{Name: "query.LeaseValues"}

type leaseRequest struct {
	Attempt  attemptID
	Sequence catalog.ID
	Count    int
}

func (c *Coordinator) leaseValues(ctx context.Context, request leaseRequest) ([]progression, error) {
	p := c.findParticipant(request.Attempt)
	if p == nil {
		return nil, c.errAttemptEnded()
	}
	values := make([]int64, request.Count)
	err := p.sequences.NextValues(ctx, request.Sequence, values)
	return progressionsOf(values), err
}

// progression is values that are evenly spaced, as a sequence's are within each range that it reserves.
type progression struct{ First, Step, Count int64 }

func progressionsOf(values []int64) (all []progression) {
	for i, value := range values {
		last := len(all) - 1
		if last < 0 || all[last].Count > 1 && value-values[i-1] != all[last].Step {
			all = append(all, progression{First: value, Count: 1})
		} else {
			all[last].Step, all[last].Count = value-values[i-1], all[last].Count+1
		}
	}
	return all
}

func appendProgressions(values []int64, all []progression) []int64 {
	for _, p := range all {
		for i := range p.Count {
			values = append(values, p.First+i*p.Step)
		}
	}
	return values
}

// leasedSequences is the coordinator's sequences as a peer reaches them.
type leasedSequences struct {
	*participant
	coordinator plan.Peer
}

func (s leasedSequences) NextValues(ctx context.Context, sequence catalog.ID, values []int64) error {
	leased, err := leaseValues.Call(ctx, s.transport, s.nodes[s.coordinator], leaseRequest{s.id, sequence, len(values)})
	appendProgressions(values[:0], leased)
	return s.called(s.coordinator, err)
}
