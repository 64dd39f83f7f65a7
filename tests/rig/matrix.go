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
	// BlockRows, unless 0, is the rows_per_block of each table that does not say.
	BlockRows int
	// Buckets, unless 0, distributes each such table by its first column.
	Buckets int
	// Extended uses the extended protocol.
	Extended bool
	// Settings are name=value, with spaces between them.
	Settings string
}

// Matrix is the variants that scripts and random queries run under. A new switch belongs here.
var Matrix = []Variant{
	{Name: "defaults", Nodes: 1},
	{Name: "tiny-blocks", Nodes: 1, BlockRows: 4, Extended: true},
	{Name: "spill", Nodes: 1, BlockRows: 4, Settings: "spill_mode=force"},
	{Name: "cluster", Nodes: 3, BlockRows: 4, Settings: distributed},
	{Name: "cluster-shuffle", Nodes: 3, BlockRows: 3, Settings: shuffled + filterStyle + "case"},
	{Name: "cluster-spill", Nodes: 3, BlockRows: 5, Settings: shuffled + "spill_mode=force dynamic_filter_wait_timeout=0"},
	{Name: "cluster-unaided", Nodes: 3, BlockRows: 4, Settings: "enable_dynamic_filter_pushdown=off enable_block_cache=off " +
		"enable_block_pruning=off enable_colocate_plan=off enable_bucket_shuffle_join=off auto_block_shuffle_threshold=0"},
	{Name: "cluster-switch", Nodes: 3, BlockRows: 2, Settings: distributed + "adaptive_execution_mode=force_switch"},
	{Name: "cluster-split", Nodes: 3, BlockRows: 8, Settings: shuffled + "adaptive_execution_mode=force_split"},
	{Name: "buckets", Nodes: 3, BlockRows: 4, Buckets: 5, Settings: shuffled + filterStyle + "global_or min_tablets_for_dup_table_shuffle=1"},
	{Name: "buckets-four-nodes", Nodes: 4, BlockRows: 4, Buckets: 3, Settings: distributed + "enable_bucket_shuffle_join=off"},
}

const (
	distributed = "local_execution_max_blocks=0 "
	shuffled    = distributed + "broadcast_join_threshold=0 "
	filterStyle = "hash_join_dynamic_filter_partitioned_expr_style="
)

var (
	shoalClause = regexp.MustCompile(`(?s)/\*shoal (.*?)\*/`)
	createTable = regexp.MustCompile(`(?is)^(CREATE\s+TABLE\s[^;]*?)(?:\sWITH\s*\(([^)]*)\)\s*)?(\sAS\s[\s(]*(?:SELECT|VALUES|TABLE|WITH|EXECUTE)\b.*|;?)$`)
	firstColumn = regexp.MustCompile(`^[^(]*\(\s*(\w+|"[^"]+")`)
	ownOptions  = regexp.MustCompile(`(?i)\b(rows_per_block|PROPERTIES|PARTITION\s+OF)\b`)
	ownLayout   = regexp.MustCompile(`(?i)\b(DISTRIBUTED|distributed_by|buckets|colocate_with|PROPERTIES|PARTITION\s+OF|LIKE)\b`)
)

// adapt unwraps the /*shoal ... */ comments that hide Shoal's clauses from PostgreSQL,
// and gives a new table the variant's layout wherever it does not choose its own.
func (v *Variant) adapt(statement string) string {
	statement = shoalClause.ReplaceAllString(statement, "$1")
	parts := createTable.FindStringSubmatch(statement)
	if parts == nil {
		return statement
	}
	head, options, tail := parts[1], parts[2], parts[3]
	if column := firstColumn.FindStringSubmatch(head); v.Buckets > 0 && column != nil && !ownLayout.MatchString(head+" "+options) {
		head += fmt.Sprintf(" DISTRIBUTED BY (%s) BUCKETS %d", column[1], v.Buckets)
	}
	if v.BlockRows > 0 && !ownOptions.MatchString(head+" "+options) {
		options = strings.TrimSuffix(fmt.Sprintf("rows_per_block = %d, %s", v.BlockRows, options), ", ")
	}
	if options != "" {
		head += " WITH (" + options + ")"
	}
	return head + tail
}
