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

// reversal is adaptation for a change of the build side.
func (d *describer) reversal(join *plan.Join) string {
	if limit := d.highest(join, "reversed_after_rows"); limit > 0 {
		return fmt.Sprintf("the sides changed places, since the build side passed %d rows, against an estimate of %.0f, and the probe side had fewer", limit, join.Right.Info().Rows)
	} else if d.highest(join, "reversed_on_disk") > 0 {
		return "the sides changed places, since both had spilled and the probe side was under half the size"
	}
	return ""
}

// takeover is adaptation for a scan.
func (d *describer) takeover(scan *plan.Scan) string {
	var blocks int64
	for _, metrics := range d.metrics[scan.ID] {
		blocks += metrics["blocks_taken_over"]
	}
	if blocks == 0 {
		return ""
	}
	return fmt.Sprintf("nodes that had finished took over %d blocks from slower ones", blocks)
}

// highest returns an operator's greatest value of a metric on any node.
func (d *describer) highest(node plan.Node, metric string) (most int64) {
	for _, metrics := range d.metrics[node.Info().ID] {
		most = max(most, metrics[metric])
	}
	return most
}
