package catalog

// TempSchema holds a session's temporary relations. It is searched first, if the catalog has it.
const TempSchema = "pg_temp"
