package distribute

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// RangedScan is a scan of which each peer must read the rows that have Key in that peer's ranges.
type RangedScan struct {
	Scan *plan.Scan
	Key  plan.ScanColumn
}

// ordered returns the distribution that a scan has if each peer reads some ranges of an integer column,
// where the table is stored in that column's order. That is only an offer, as with buckets.
func (p *planner) ordered(scan *plan.Scan) distribution {
	if !p.settings.EnableColocatePlan || !p.settings.EnableBlockPruning || p.isOrdered == nil {
		return distribution{form: arbitrary}
	}
	for _, isKey := range []bool{true, false} {
		for _, column := range scan.Read {
			wanted := p.keyColumns[column.ID] == isKey && (isKey || p.stores)
			if wanted && column.Type.IsInteger() && column.Path == nil && column.Stored.ID != catalog.RowID.ID && p.isOrdered(scan, column.Stored) {
				p.rangeKeys[scan] = column
				return distribution{form: hashed, keys: []class{{{value: column.Ref()}}}, scans: []*plan.Scan{scan}}
			}
		}
	}
	return distribution{form: arbitrary}
}

// keepOrder takes up an offer of ranges for rows that are to be stored. Each node's blocks then have neighboring keys, and
// so narrow bounds, and the new table is ordered too. No answer relies on it, so the joins on the way may still adapt.
func (p *planner) keepOrder(d distribution) {
	if d.route == nil && d.scans != nil {
		p.rangeAlike(d.scans)
	}
}

// findKeyColumns notes the columns by which some operator brings rows together, and whether any rows are stored.
func (p *planner) findKeyColumns(root plan.Node) {
	plan.Walk(root, func(node plan.Node) {
		var keys []*expr.Expr
		switch node := node.(type) {
		case *plan.Join:
			for _, key := range node.Keys {
				keys = append(keys, key.Left, key.Right)
			}
		case *plan.Aggregate:
			keys = refs(node.Keys)
		case *plan.Window:
			keys = refs(node.Partition)
		case *plan.Write:
			p.stores = p.stores || !node.DeletesOnly()
		}
		for _, key := range keys {
			p.keyColumns[key.Uncast().Column] = true
		}
	})
}

// rangeAlike has some scans divided by the same ranges, along with all that any of them must already be like.
func (p *planner) rangeAlike(scans []*plan.Scan) {
	var group []RangedScan
	var others [][]RangedScan
	for _, earlier := range p.ranged {
		if slices.ContainsFunc(earlier, func(r RangedScan) bool { return slices.Contains(scans, r.Scan) }) {
			group = append(group, earlier...)
		} else {
			others = append(others, earlier)
		}
	}
	for _, scan := range scans {
		if !slices.ContainsFunc(group, func(r RangedScan) bool { return r.Scan == scan }) {
			group = append(group, RangedScan{scan, p.rangeKeys[scan]})
		}
	}
	p.ranged = append(others, group)
}
