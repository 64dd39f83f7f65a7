package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

func (doc *document) lines() (lines []string) {
	for _, f := range doc.Fragments {
		where := fmt.Sprintf("%d nodes", f.Nodes)
		if f.onCoordinator {
			where = "the coordinator"
		} else if f.Nodes == 1 {
			where = "1 node"
		}
		lines = f.Root.appendLines(append(lines, fmt.Sprintf("Fragment %d on %s", f.ID, where)), "  ")
	}
	lines[0] += doc.estimate()
	return append(lines, doc.footer.lines()...)
}

// estimate ends the first line as PostgreSQL does, which is where postgres_fdw and others read it. Each row of each operator costs the same.
func (doc *document) estimate() string {
	const rowCost = 0.01
	result := doc.Fragments[0].Root.Rows
	if result == nil {
		return ""
	}
	var rows float64
	for _, f := range doc.Fragments {
		rows += f.Root.allRows()
	}
	return fmt.Sprintf("  (cost=0.00..%.2f rows=%.0f width=%d)", rows*rowCost, *result, doc.width)
}

func (o *operator) allRows() float64 {
	rows := *o.Rows
	for _, input := range o.Inputs {
		rows += input.allRows()
	}
	return rows
}

func (o *operator) appendLines(lines []string, indent string) []string {
	heading := indent + strings.TrimSpace(o.Name+" "+o.Detail)
	var properties properties
	properties.add("output", strings.Join(o.Output, ", "))
	properties = append(properties, o.Properties...)
	if o.Rows != nil {
		heading += fmt.Sprintf("  (rows=%.0f)", *o.Rows)
	}
	if len(o.Metrics) > 0 {
		actual, more := o.measured()
		heading, properties = heading+actual, slices.Concat(properties, more)
	}
	lines = append(lines, heading)
	for _, property := range properties {
		lines = append(lines, indent+"    "+property)
	}
	for _, input := range o.Inputs {
		lines = input.appendLines(lines, indent+"  ")
	}
	return lines
}

// measured totals the nodes' metrics: peaks by their maximum, and the rest by their sum.
func (o *operator) measured() (heading string, lines properties) {
	totals := map[string]int64{}
	for _, metrics := range o.Metrics {
		for name, value := range metrics {
			if strings.HasPrefix(name, "peak_") {
				totals[name] = max(totals[name], value)
			} else {
				totals[name] += value
			}
		}
	}
	heading = fmt.Sprintf(" (actual rows=%d)", totals["rows_out"])
	if nanos, timed := totals["time_ns"]; timed {
		heading = fmt.Sprintf(" (actual rows=%d time=%.3f ms)", totals["rows_out"], milliseconds(nanos))
	}
	if len(o.Metrics) > 1 {
		lines.add("rows by node", list(slices.Sorted(maps.Keys(o.Metrics)), func(node string) string {
			return fmt.Sprintf("%s=%d", node, o.Metrics[node]["rows_out"])
		}))
	}
	maps.DeleteFunc(totals, func(name string, total int64) bool { return total == 0 || name == "rows_out" || name == "time_ns" })
	lines.add("metrics", list(slices.Sorted(maps.Keys(totals)), func(name string) string {
		return fmt.Sprintf("%s=%d", name, totals[name])
	}))
	return heading, lines
}
