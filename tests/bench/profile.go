package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// profile is rows of system.query_profile.
type profile []measurement

type measurement struct {
	node, operator, metric string
	value                  int64
}

func (c *client) lastProfile(ctx context.Context) (p profile, err error) {
	last, err := c.rows(ctx, "SELECT last_query_id()")
	if err == nil {
		err = c.drain(ctx, "BEGIN; SET LOCAL ROLE NONE") // a role that is held to policies is shown no profile
	}
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, c.drain(ctx, "ROLLBACK")) }()
	rows, err := c.rows(ctx, "SELECT node, operator, metric, value FROM system.query_profile WHERE query_id = "+literal(last[0][0].text))
	for _, r := range rows {
		value, err := strconv.ParseInt(r[3].text, 10, 64)
		if err != nil {
			return nil, err
		}
		p = append(p, measurement{r[0].text, r[1].text, r[2].text, value})
	}
	return p, err
}

// only keeps one metric of one kind of operator, or of all if that is empty.
func (p profile) only(operator, metric string) profile {
	return slices.DeleteFunc(slices.Clone(p), func(m measurement) bool {
		return m.metric != metric || operator != "" && m.operator != operator
	})
}

func (p profile) total(operator, metric string) (total int64) {
	for _, m := range p.only(operator, metric) {
		total += m.value
	}
	return total
}

func (p profile) largest(operator, metric string) (largest int64) {
	for _, m := range p.only(operator, metric) {
		largest = max(largest, m.value)
	}
	return largest
}

// reportWork prints what each node scanned, and fails unless that many nodes did.
func (p profile) reportWork(members int) error {
	scanned := map[string]int64{}
	for _, m := range p.only("Scan", "rows_out") {
		if m.value > 0 {
			scanned[m.node] += m.value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scanned)) {
		fmt.Printf("work: %s scanned %d rows\n", name, scanned[name])
	}
	if len(scanned) < members {
		return fmt.Errorf("only %d of %d nodes worked", len(scanned), members)
	}
	return nil
}

func inMegabytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }
