package syscat

import (
	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
)

type settingRow struct {
	*settings.Setting
	value string
}

var settingColumns = []column[settingRow]{
	text("name", func(r settingRow) string { return r.Name }),
	text("value", func(r settingRow) string { return r.value }),
	text("default_value", func(r settingRow) string { return r.Default }),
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
			add(settingRow{setting, value})
		}
		return nil
	})
}

type nodeRow struct {
	member.Member
	usage *report
}

func (r nodeRow) answered() bool { return r.usage != nil }

var nodeColumns = []column[nodeRow]{
	text("name", func(r nodeRow) string { return r.Name }),
	text("state", func(r nodeRow) member.State { return r.State }),
	text("sql_address", func(r nodeRow) string { return r.SQLAddress }),
	text("version", func(r nodeRow) string { return r.Version }),
	integer("cores", func(r nodeRow) int { return r.Cores }),
	bigint("memory_limit_bytes", func(r nodeRow) int64 { return r.MemoryLimit }),
	bigint("memory_reserved_bytes", func(r nodeRow) int64 { return r.usage.MemoryReserved }).when(nodeRow.answered),
	bigint("cache_bytes", func(r nodeRow) int64 { return r.usage.CacheBytes }).when(nodeRow.answered),
	bigint("temp_bytes", func(r nodeRow) int64 { return r.usage.TempBytes }).when(nodeRow.answered),
}

func nodesTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(nodeColumns, func(add func(nodeRow)) error {
		usage := map[member.ID]*report{}
		s.askAll(scope.Context, askUsage, func(node member.Member, answer *report) { usage[node.ID] = answer })
		for _, node := range s.Members.All() {
			add(nodeRow{node, usage[node.ID]})
		}
		return scope.Context.Err()
	})
}
