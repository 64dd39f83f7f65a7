package coordinator

import (
	"bytes"
	"encoding/gob"
	"math"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// attemptID identifies an attempt throughout the cluster.
type attemptID string

// order asks a node to take part in an attempt. Like the other small messages it travels as JSON.
type order struct {
	Attempt attemptID
	Nodes   []member.Member
	Self    plan.Peer
	Shares  map[int][]plan.Share
	// Plan is a shippedPlan, encoded once for all nodes.
	Plan []byte
}

// ticket names the rows that a fragment has for one receiver.
type ticket struct {
	Attempt  attemptID
	Fragment plan.FragmentID
	Receiver plan.Peer
}

// report is what a node tells of an attempt that has ended.
type report struct {
	Profile    exec.Profile
	PeakMemory int64
}

// The kinds of single request, and what each carries.
const (
	askDecline  = "decline"  // a ticket
	askFilter   = "filter"   // an attempt's id, a space, and a node's part of a dynamic filter
	askQuestion = "question" // AskAll's text
)

// shippedPlan is all that a node knows of a query: it never consults its own catalog.
type shippedPlan struct {
	Fragments []plan.Fragment
	Facts     function.Facts
	// NegativeZeros gives the places of -0 among the constants, since gob takes it for 0.
	NegativeZeros map[int]bool
}

func encodePlan(fragments []plan.Fragment, facts function.Facts) ([]byte, error) {
	shipped := shippedPlan{Facts: facts, NegativeZeros: map[int]bool{}}
	for _, fragment := range fragments {
		fragment.Root = plan.ForPeers(fragment.Root)
		shipped.Fragments = append(shipped.Fragments, fragment)
	}
	shipped.eachConstant(func(place int, constant *types.Value) {
		if f := constant.Float; f == 0 && math.Signbit(f) {
			shipped.NegativeZeros[place] = true
		}
	})
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(&shipped)
	return encoded.Bytes(), err
}

func decodePlan(encoded []byte) (*shippedPlan, error) {
	var shipped shippedPlan
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&shipped); err != nil {
		return nil, err
	}
	shipped.eachConstant(func(place int, constant *types.Value) {
		if shipped.NegativeZeros[place] {
			constant.Float = math.Copysign(0, -1)
		}
	})
	return &shipped, nil
}

func (p *shippedPlan) eachConstant(visit func(place int, constant *types.Value)) {
	place := 0
	next := func(constant *types.Value) {
		visit(place, constant)
		place++
	}
	within := func(e *expr.Expr) bool {
		if e.Op == expr.OpConst {
			next(&e.Value)
		}
		return false
	}
	for _, fragment := range p.Fragments {
		plan.Walk(fragment.Root, func(node plan.Node) {
			for _, e := range node.Exprs() {
				(*e).Any(within)
			}
			if scan, ok := node.(*plan.Scan); ok {
				for _, column := range scan.Read {
					if column.Stored.Fill != nil {
						next(column.Stored.Fill)
					}
				}
			}
		})
	}
}
