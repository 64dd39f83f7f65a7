package settings

import (
	"math"
	"time"
)

const (
	// WorkloadGroupName is the setting that says which group a session is in.
	WorkloadGroupName = "workload_group"
	// DefaultGroup is the workload group of a session, and the node group of a node, that is given no other.
	DefaultGroup = "default"
	// CompactionGroup is the workload group of compaction in the background.
	CompactionGroup = "compaction"
)

// WorkloadGroup is a share of each node, and the limits of the statements that run in it. A limit of 0 is none.
type WorkloadGroup struct {
	Name               string
	CPUWeight          int
	MaxMemory, MaxTemp int64
	// MaxQueued is -1 for no limit, since 0 allows no queue.
	MaxRunning, MaxQueued int
	StatementTimeout      time.Duration
	// NodeGroup, unless empty, has the nodes that its queries run on.
	NodeGroup string
}

// NewWorkloadGroup returns a group that has been given no options.
func NewWorkloadGroup(name string) WorkloadGroup {
	g := WorkloadGroup{Name: name, CPUWeight: 100, MaxQueued: -1}
	if name == CompactionGroup {
		g.CPUWeight = 25
	}
	return g
}

// IsBuiltinGroup reports whether a workload group always exists.
func IsBuiltinGroup(name string) bool { return name == DefaultGroup || name == CompactionGroup }

// Set gives an option a value, which is written as a setting's is. It returns that as SHOW would print it.
func (g *WorkloadGroup) Set(option, text string) (string, error) {
	domains := map[string]Domain{
		"cpu_weight": integer(1, 10_000, outside(&g.CPUWeight)),
		"max_memory": byteSize(outside(&g.MaxMemory)),
		"max_temp":   byteSize(outside(&g.MaxTemp)),
		"node_group": anyText(outside(&g.NodeGroup)),
	}
	if g.Name != CompactionGroup { // which runs no statements
		domains["max_running"] = integer(0, math.MaxInt32, outside(&g.MaxRunning))
		domains["max_queued"] = integer(-1, math.MaxInt32, outside(&g.MaxQueued))
		domains["statement_timeout"] = duration(outside(&g.StatementTimeout))
	}
	domain, known := domains[option]
	if !known {
		return "", refuse(invalidParameterValue, `workload group "%s" has no option "%s"`, g.Name, option)
	}
	return domain.assign(nil, option, text)
}

// outside is the field of something that is not kept in Values.
func outside[T any](at *T) field[T] { return func(*Values) *T { return at } }

// Timeout returns a session's statement_timeout under the group's ceiling.
func (g WorkloadGroup) Timeout(session time.Duration) time.Duration {
	if g.StatementTimeout > 0 && (session == 0 || session > g.StatementTimeout) {
		return g.StatementTimeout
	}
	return session
}
