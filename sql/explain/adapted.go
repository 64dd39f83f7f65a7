package explain

import (
	"fmt"

	"github.com/shoaldb/shoal/sql/plan"
)

// adaptation says what a join changed while it ran, and why. It is empty if the join kept to the plan.
func (d *describer) adaptation(join *plan.Join) string {
	if !join.Adaptive || d.highest(join, "adapted") == 0 {
		return ""
	}
	build := d.fragments[join.Right.(*plan.Receive).From].Root.(*plan.Exchange)
	change := "the shuffle became a broadcast, since the build side had only"
	rows := d.highest(join.Right, "rows_out")
	if build.Kind == plan.Broadcast {
		change, rows = fmt.Sprintf("the broadcast became a shuffle, since the build side passed %d bytes; it had", build.Limit), 0
		for _, metrics := range d.metrics[build.ID] {
			rows += metrics["rows_out"]
		}
	}
	line := fmt.Sprintf("%s %d rows, against an estimate of %.0f", change, rows, build.Rows)
	if join.Split != nil {
		line += "; hot keys were split across nodes"
	}
	return line
}

// highest returns an operator's greatest value of a metric on any node.
func (d *describer) highest(node plan.Node, metric string) (most int64) {
	for _, metrics := range d.metrics[node.Info().ID] {
		most = max(most, metrics[metric])
	}
	return most
}
