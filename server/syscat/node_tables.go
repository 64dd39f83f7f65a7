package syscat

import (
	"context"
	"strings"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
)

type settingRow struct {
	*settings.Setting
	value, systemDefault string
}

var settingColumns = []column[settingRow]{
	text("name", func(r settingRow) string { return r.Name }),
	text("value", func(r settingRow) string { return r.value }),
	text("default_value", func(r settingRow) string { return r.systemDefault }),
	text("description", func(r settingRow) string { return r.Description }),
	text("allowed_values", func(r settingRow) string { return r.Allowed }),
}

func settingsTable(_ *Schema, scope Scope) *catalog.Virtual {
	return virtual(settingColumns, func(add func(settingRow)) error {
		for _, setting := range settings.All() {
			value, err := scope.Settings.Show(setting.Name)
			if err != nil {
				return err
			}
			systemDefault, altered := scope.Settings.System()[strings.ToLower(setting.Name)]
			if !altered {
				systemDefault = setting.Default
			}
			add(settingRow{setting, value, systemDefault})
		}
		return nil
	})
}

// NodeStatus is a row of system.nodes.
type NodeStatus struct {
	member.Member
	// Usage is nil if the node has not answered.
	Usage *Usage
	// IsLeader is set for the node that last took over the writing of the log.
	IsLeader bool
}

type nodeRow = NodeStatus

func (r NodeStatus) answered() bool { return r.Usage != nil }

// format returns the newest store format that the node reads, or 0 if that is not known. Release 0.1.0 cannot be asked.
func (r NodeStatus) format() int {
	switch {
	case r.answered():
		return r.Usage.Format
	case r.Version == "0.1.0":
		return 1
	default:
		return 0
	}
}

var nodeColumns = []column[nodeRow]{
	text("name", func(r nodeRow) string { return r.Name }),
	text("state", func(r nodeRow) member.State { return r.State }),
	text("sql_address", func(r nodeRow) string { return r.SQLAddress }),
	text("version", func(r nodeRow) string { return r.Version }),
	integer("cores", func(r nodeRow) int { return r.Cores }),
	bigint("memory_limit_bytes", func(r nodeRow) int64 { return r.MemoryLimit }),
	bigint("memory_reserved_bytes", func(r nodeRow) int64 { return r.Usage.MemoryReserved }).when(nodeRow.answered),
	bigint("cache_bytes", func(r nodeRow) int64 { return r.Usage.CacheBytes }).when(nodeRow.answered),
	bigint("temp_bytes", func(r nodeRow) int64 { return r.Usage.TempBytes }).when(nodeRow.answered),
	integer("format", nodeRow.format).when(func(r nodeRow) bool { return r.format() != 0 }),
	boolean("is_leader", func(r nodeRow) bool { return r.IsLeader }),
	text("node_group", nodeRow.Group),
}

// Nodes lists every node that is known.
func (s *Schema) Nodes(ctx context.Context) (nodes []NodeStatus) {
	usage := map[member.ID]*Usage{}
	for _, response := range gather(ctx, s, getUsage, transport.None{}) {
		usage[response.Node.ID] = &response.Reply
	}
	leader := s.Transactions.Head().Term.Node
	for _, node := range s.Members.All() {
		nodes = append(nodes, NodeStatus{node, usage[node.ID], string(node.ID) == leader})
	}
	return nodes
}

func nodesTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(nodeColumns, func(add func(nodeRow)) error {
		for _, node := range s.Nodes(scope.Context) {
			add(node)
		}
		return scope.Context.Err()
	})
}
