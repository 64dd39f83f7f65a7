package catalog

// TempSchema holds a session's temporary relations. It is searched first, if the catalog has it.
const TempSchema = "pg_temp"

// IsBuiltinSchema reports whether a schema's relations are computed, so that nothing can be created in it.
func IsBuiltinSchema(name string) bool {
	return name == "pg_catalog" || name == "information_schema" || name == "system"
}
