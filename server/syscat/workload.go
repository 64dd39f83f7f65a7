package syscat

import (
	"context"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec/workload"
	"github.com/shoaldb/shoal/server/admission"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
)

var (
	listWorkloads = transport.Method[transport.None, map[string]workload.GroupUsage]{Name: "system.ListWorkloads"}
	countPlaces   = transport.Method[string, admission.Counts]{Name: "system.CountPlaces"}
)

func (s *Schema) handleWorkloadCalls() {
	listWorkloads.Handle(s.Transport, func(context.Context, transport.None) (map[string]workload.GroupUsage, error) {
		return s.OwnWorkloads(), nil
	})
	countPlaces.Handle(s.Transport, func(_ context.Context, group string) (admission.Counts, error) {
		return s.Gate.Counts()[group], nil
	})
}

// OwnWorkloads returns what each group has on this node, by name.
func (s *Schema) OwnWorkloads() map[string]workload.GroupUsage {
	all := map[string]workload.GroupUsage{}
	for name, usage := range s.Node.Workloads.Usage() {
		if name != settings.CompactionGroup { // a statement counts once, at its own node's gate
			usage.Running = 0
		}
		all[name] = usage
	}
	for name, counts := range s.Gate.Counts() {
		usage := all[name]
		// A statement that waits for memory has its place already.
		usage.Running, usage.Queued = usage.Running+max(counts.Running-usage.Queued, 0), counts.Queued+usage.Queued
		all[name] = usage
	}
	return all
}

// PlacesElsewhere adds up a group's counts at the gates of the other nodes.
func (s *Schema) PlacesElsewhere(ctx context.Context, group string) (total admission.Counts) {
	for _, response := range gather(ctx, s, countPlaces, group) {
		if response.Node.ID != s.Members.Self().ID {
			total.Running, total.Queued = total.Running+response.Reply.Running, total.Queued+response.Reply.Queued
		}
	}
	return total
}

type groupRow struct {
	settings.WorkloadGroup
	workload.GroupUsage
}

var groupColumns = []column[groupRow]{
	text("name", func(r groupRow) string { return r.Name }),
	integer("cpu_weight", func(r groupRow) int { return r.CPUWeight }),
	groupLimit("max_memory", func(r groupRow) int64 { return r.MaxMemory }),
	groupLimit("max_temp", func(r groupRow) int64 { return r.MaxTemp }),
	integer("max_running", func(r groupRow) int { return r.MaxRunning }).when(func(r groupRow) bool { return r.MaxRunning > 0 }),
	integer("max_queued", func(r groupRow) int { return r.MaxQueued }).when(func(r groupRow) bool { return r.MaxQueued >= 0 }),
	groupLimit("statement_timeout", func(r groupRow) int64 { return r.StatementTimeout.Milliseconds() }),
	text("node_group", func(r groupRow) string { return r.NodeGroup }).when(func(r groupRow) bool { return r.NodeGroup != "" }),
	integer("running", func(r groupRow) int { return r.Running }),
	integer("queued", func(r groupRow) int { return r.Queued }),
	bigint("memory_bytes", func(r groupRow) int64 { return r.Memory }),
	bigint("temp_bytes", func(r groupRow) int64 { return r.Temp }),
}

// groupLimit is null where there is none.
func groupLimit(name string, get func(groupRow) int64) column[groupRow] {
	return bigint(name, get).when(func(r groupRow) bool { return get(r) > 0 })
}

func workloadGroupsTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(groupColumns, func(add func(groupRow)) error {
		responses := gather(scope.Context, s, listWorkloads, transport.None{})
		for _, group := range scope.Txn.WorkloadGroups() {
			row := groupRow{WorkloadGroup: group}
			for _, response := range responses {
				usage := response.Reply[group.Name]
				row.Running, row.Queued = row.Running+usage.Running, row.Queued+usage.Queued
				row.Memory, row.Temp = row.Memory+usage.Memory, row.Temp+usage.Temp
			}
			add(row)
		}
		return scope.Context.Err()
	})
}
