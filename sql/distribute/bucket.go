package distribute

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/plan"
)

const (
	// A shuffle is cheaper than leaving one node with so many times its fair share of rows,
	skewLimit = 1.75
	// unless the excess is so few that it takes less time than any exchange.
	negligibleRows = 1 << 15
)

// bucketed returns the distribution that a scan has if each bucket is read by one
// peer. That is only an offer: see rely.
func (p *planner) bucketed(scan *plan.Scan) distribution {
	d := distribution{form: hashed, scans: []*plan.Scan{scan}}
	for _, position := range scan.Table().Distribution.Columns {
		column, read := scan.ColumnAt(position)
		if !read {
			return distribution{form: arbitrary}
		}
		key := class{{value: column.Ref()}}
		if constants := scan.Filter.Pinned(column.ID); len(constants) == 1 {
			key = append(key, member{value: constants[0]})
		}
		d.keys = append(d.keys, key)
	}
	if d.keys == nil {
		return distribution{form: arbitrary}
	}
	// hash mod n gives hash mod any divisor of n, so partitions agree on their counts' greatest common one.
	tablets, bucketCount := scan.Contents().Tablets(), scan.Table().BucketCounts()
	common, most := 0, 0
	for _, tablet := range tablets {
		common, most = gcd(common, bucketCount(tablet)), max(most, bucketCount(tablet))
	}
	if common == 0 {
		common = scan.Table().Distribution.Buckets
	}
	d.route = p.bucketRoute(common)
	rows := make([]int64, len(p.everyone))
	for _, tablet := range tablets {
		rows[d.route[int(tablet.Bucket)%len(d.route)]] += tablet.Rows
	}
	name, total := scan.Table().Name.Name, float64(scan.Contents().Rows)
	if busiest, fair := float64(slices.Max(rows)), total/float64(len(rows)); common < min(most, len(rows)) {
		d.obstacle = fmt.Sprintf("colocate: false (the partitions of %s have different bucket counts)", name)
	} else if busiest > skewLimit*fair && busiest-fair > negligibleRows {
		d.obstacle = fmt.Sprintf("colocate: false (skew: the buckets of one node have %.0f%% of the rows of %s)", 100*busiest/total, name)
		if scan.Concealed {
			d.obstacle = "colocate: false (skew)"
		}
	}
	return d
}

// bucketRoute deals buckets to the peers in turn. It returns the shortest route that
// does so, which lets tables with 4 and with 8 buckets be alike on 4 nodes.
func (p *planner) bucketRoute(buckets int) []plan.Peer {
	if buckets%len(p.everyone) == 0 {
		return p.everyone
	}
	route := make([]plan.Peer, buckets)
	for bucket := range route {
		route[bucket] = p.everyone[bucket%len(p.everyone)]
	}
	return route
}

// obstacleTo returns why an operator should not use a hashed distribution, as a line of EXPLAIN, or nothing.
func (p *planner) obstacleTo(d distribution) string {
	if !p.settings.EnableColocatePlan {
		return "colocate: false (enable_colocate_plan is off)"
	}
	return d.obstacle
}

// rely takes up the offers of the scans that d comes from, and keeps its joins from adapting. Other scans' blocks can go to any peer.
func (p *planner) rely(d distribution) {
	if d.route == nil && d.scans != nil {
		p.rangeAlike(d.scans)
	} else {
		for _, scan := range d.scans {
			p.routes[scan] = d.route
		}
	}
	for _, join := range d.joins {
		delete(p.adaptations, join)
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
