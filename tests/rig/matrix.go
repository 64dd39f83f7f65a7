package rig

import (
	"fmt"
	"regexp"
	"strings"
)

// Variant is one way of running SQL. Every variant must give the same answers.
type Variant struct {
	Name  string
	Nodes int
	// BlockRows, unless 0, is the rows_per_block of each table that gives no options.
	BlockRows int
	// Extended uses the extended protocol.
	Extended bool
	Settings map[string]string
}

// Matrix is the variants that scripts and random queries run under. A new switch belongs here.
var Matrix = []Variant{
	{Name: "defaults", Nodes: 1},
	{Name: "tiny-blocks", Nodes: 1, BlockRows: 4, Extended: true},
	{Name: "spill", Nodes: 1, BlockRows: 4, Settings: map[string]string{"spill_mode": "force"}},
	{Name: "cluster", Nodes: 3, BlockRows: 4, Settings: map[string]string{"local_execution_max_blocks": "0"}},
	{Name: "cluster-shuffle", Nodes: 3, BlockRows: 3, Settings: map[string]string{
		"local_execution_max_blocks": "0", "broadcast_join_threshold": "0",
	}},
	{Name: "cluster-spill", Nodes: 3, BlockRows: 5, Settings: map[string]string{
		"local_execution_max_blocks": "0", "broadcast_join_threshold": "0", "spill_mode": "force",
	}},
	{Name: "cluster-unaided", Nodes: 3, BlockRows: 4, Settings: map[string]string{
		"enable_dynamic_filter_pushdown": "off", "enable_block_cache": "off", "enable_block_pruning": "off",
		"enable_colocate_plan": "off", "enable_bucket_shuffle_join": "off",
	}},
}

var (
	shoalClause  = regexp.MustCompile(`(?s)/\*shoal (.*?)\*/`)
	createTable  = regexp.MustCompile(`(?is)^(CREATE\s+TABLE\s.*?)(\sAS\s.*|;?)$`)
	tableOptions = regexp.MustCompile(`(?i)\b(WITH|PROPERTIES)\s*\(|\bPARTITION\s+OF\b`)
)

// adapt unwraps the /*shoal ... */ comments that hide Shoal's clauses from PostgreSQL, and shrinks blocks.
func (v *Variant) adapt(statement string) string {
	statement = shoalClause.ReplaceAllString(statement, "$1")
	parts := createTable.FindStringSubmatch(statement)
	if v.BlockRows == 0 || parts == nil || tableOptions.MatchString(parts[1]) || strings.Contains(parts[1], ";") {
		return statement
	}
	return fmt.Sprintf("%s WITH (rows_per_block = %d)%s", parts[1], v.BlockRows, parts[2])
}
