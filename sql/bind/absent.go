package bind

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
)

// These are PostgreSQL's, and so are refused as unsupported, not as undefined, when Shoal lacks them.
var (
	systemColumns = strings.Fields(`cmax cmin ctid xmax xmin`)
	catalogViews  = strings.Fields(`pg_available_extension_versions pg_backend_memory_contexts pg_config pg_file_settings
		pg_hba_file_rules pg_ident_file_mappings pg_replication_origin_status pg_replication_slots
		pg_shmem_allocations pg_statistic pg_statistic_ext_data pg_stats pg_stats_ext pg_stats_ext_exprs pg_wait_events`)
	standardViews = strings.Fields(`administrable_role_authorizations attributes check_constraint_routine_usage
		collation_character_set_applicability collations column_column_usage column_domain_usage column_options column_udt_usage
		constraint_table_usage data_type_privileges domain_constraints domain_udt_usage element_types foreign_data_wrapper_options
		foreign_data_wrappers foreign_server_options foreign_servers foreign_table_options foreign_tables parameters
		role_routine_grants role_udt_grants role_usage_grants routine_column_usage routine_privileges routine_routine_usage
		routine_sequence_usage routine_table_usage routines sql_features sql_implementation_info sql_parts sql_sizing transforms
		triggered_update_columns udt_privileges user_defined_types user_mapping_options user_mappings view_column_usage view_routine_usage`)
)

// IsSystemColumn reports whether every table of PostgreSQL has a hidden column of some name.
func IsSystemColumn(name string) bool {
	return name == tableOID || slices.Contains(systemColumns, name)
}

func isPostgresRelation(name catalog.Name) bool {
	switch name.Schema {
	case "", builtinSchema:
		counters := strings.HasPrefix(name.Name, "pg_stat_") || strings.HasPrefix(name.Name, "pg_statio_")
		// An extension's view is absent from PostgreSQL too, and tools ask for it to find that out.
		return counters && !strings.HasPrefix(name.Name, "pg_stat_statements") || slices.Contains(catalogViews, name.Name)
	case "information_schema":
		return slices.Contains(standardViews, name.Name)
	}
	return false
}
