package coordinator

import (
	"math"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// shippedPlan is all that a node knows of a query: it never consults its own catalog.
type shippedPlan struct {
	Fragments []plan.Fragment
	Facts     function.Facts
	// NegativeZeros gives the places of -0 among the constants, since gob takes it for 0.
	NegativeZeros map[int]bool
}

func encodePlan(fragments []plan.Fragment, facts function.Facts) (encodedPlan, error) {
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
	return shipped.encode()
}

func decodePlan(encoded encodedPlan) (*shippedPlan, error) {
	shipped, err := encoded.decode()
	if err != nil {
		return nil, err
	}
	shipped.eachConstant(func(place int, constant *types.Value) {
		if shipped.NegativeZeros[place] {
			constant.Float = math.Copysign(0, -1)
		}
	})
	return shipped, nil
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
