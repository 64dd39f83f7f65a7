package exec

import (
	"slices"

	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// scanShares reads a table's shares: first those that are this node's alone, and then its rows of those that others read too.
func (o *operator) scanShares(node *plan.Scan, shares []plan.Share) error {
	common := slices.IndexFunc(shares, func(share plan.Share) bool { return share.Only != nil })
	if common < 0 {
		return scan.Run(o.task, node, shares, o.s.node.Blocks, o.s.registry, o.out)
	}
	if err := o.scanShares(node, shares[:common]); err != nil {
		return err
	}
	narrowed := node.Clone().(*plan.Scan)
	narrowed.Filter = expr.And(node.Filter, shares[common].Only.Condition(node))
	return scan.Run(o.task, narrowed, shares[common:], o.s.node.Blocks, o.s.registry, o.out)
}
