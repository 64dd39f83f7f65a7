package settings

import (
	"math"
	"time"
)

// Release is the version of Shoal, and PostgresRelease that of the PostgreSQL whose answers it gives.
const (
	Release         = "0.2.0"
	PostgresRelease = "17.10"
)

// sessionSettings are those of PostgreSQL's that take effect.
var sessionSettings = []*Setting{
	{
		Name: "application_name", Group: Connection, Flags: Reported,
		Description: "The name under which the connection appears in system.query_log.",
		Domain:      anyText(func(v *Values) *string { return &v.ApplicationName }),
	}, {
		Name: SessionUserName, Default: "shoal", Group: Connection, Flags: Reported | Assumed,
		Description: "The role that logged in, or that a superuser has put in its place.",
		Domain:      anyText(nil),
	}, {
		Name: RoleName, Default: "none", Group: Connection, Flags: Assumed,
		Description: "The role whose privileges are used in place of the session's own.",
		Domain:      anyText(nil),
	}, {
		Name: "client_min_messages", Default: "notice", Group: Connection,
		Description: "The least severe messages that the client is sent.",
		Domain: enum(func(v *Values) *string { return &v.ClientMinMessages },
			"debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error"),
	}, {
		Name: "check_function_bodies", Default: "on", Group: Connection,
		Description: "Check a routine's body when it is created.",
		Domain:      boolean(func(v *Values) *bool { return &v.CheckFunctionBodies }),
	}, {
		Name: "plpgsql.check_asserts", Default: "on", Group: Connection,
		Description: "Run the ASSERT statements of PL/pgSQL.",
		Domain:      boolean(func(v *Values) *bool { return &v.CheckAsserts }),
	}, {
		Name: "statement_timeout", Default: "0", Group: Connection,
		Description: "Cancel a statement that runs longer; 0 never does.",
		Domain:      duration(func(v *Values) *time.Duration { return &v.StatementTimeout }),
	}, {
		Name: "lock_timeout", Default: "0", Group: Connection,
		Description: "Cancel a statement that waits longer for a lock; 0 never does.",
		Domain:      duration(func(v *Values) *time.Duration { return &v.LockTimeout }),
	}, {
		Name: "transaction_timeout", Default: "0", Group: Connection,
		Description: "End a connection whose transaction lasts longer; 0 never does.",
		Domain:      duration(func(v *Values) *time.Duration { return &v.TransactionTimeout }),
	}, {
		Name: "idle_in_transaction_session_timeout", Default: "0", Group: Connection,
		Description: "End a connection that is idle for longer inside a transaction; 0 never does.",
		Domain:      duration(func(v *Values) *time.Duration { return &v.IdleInTransactionTimeout }),
	}, {
		Name: "idle_session_timeout", Default: "0", Group: Connection,
		Description: "End a connection that is idle for longer outside a transaction; 0 never does.",
		Domain:      duration(func(v *Values) *time.Duration { return &v.IdleSessionTimeout }),
	}, {
		Name: "default_transaction_isolation", Default: "read committed", Group: Connection,
		Description: "The isolation level of new transactions.",
		Domain:      isolation(func(v *Values) *Isolation { return &v.DefaultIsolation }),
	}, {
		Name: "default_transaction_read_only", Default: "off", Group: Connection, Flags: Reported,
		Description: "Whether new transactions refuse to write.",
		Domain:      boolean(func(v *Values) *bool { return &v.DefaultReadOnly }),
	}, {
		Name: "row_security", Default: "on", Group: Connection,
		Description: "Whether policies filter rows. When off, a statement that they would apply to fails instead.",
		Domain:      boolean(func(v *Values) *bool { return &v.RowSecurity }),
	}, {
		Name: "transaction_isolation", Default: "read committed", Group: Connection, Flags: PerTransaction,
		Description: "The isolation level of this transaction.",
		Domain:      isolation(func(v *Values) *Isolation { return &v.Isolation }),
	}, {
		Name: "transaction_read_only", Default: "off", Group: Connection, Flags: PerTransaction,
		Description: "Whether this transaction refuses to write.",
		Domain:      boolean(func(v *Values) *bool { return &v.ReadOnly }),
	}, {
		Name: "search_path", Default: `"$user", public`, Group: Formatting, Flags: List | Identifiers,
		Description: "The schemas in which unqualified names are looked up.",
		Domain: textual("names separated by commas", func(v *Values) *string { return &v.SearchPath },
			func(_ *Values, text string) (string, bool) { _, ok := splitNames(text); return text, ok }),
	}, {
		Name: timeZoneName, Default: "UTC", Group: Formatting, Flags: Reported,
		Description: "The zone in which timestamps are read and shown.",
		Domain:      anyText(func(v *Values) *string { return &v.TimeZone }),
	}, {
		Name: "DateStyle", Default: "ISO, MDY", Group: Formatting, Flags: Reported | List,
		Description: "How dates are shown, and the order in which their fields are read.",
		Domain: textual("one of ISO, SQL, Postgres, German and one of MDY, DMY, YMD",
			func(v *Values) *string { return &v.DateStyle }, canonicalDateStyle),
	}, {
		Name: "IntervalStyle", Default: "postgres", Group: Formatting, Flags: Reported,
		Description: "How intervals are shown.",
		Domain:      enum(func(v *Values) *string { return &v.IntervalStyle }, "postgres", "postgres_verbose", "sql_standard", "iso_8601"),
	}, {
		Name: "bytea_output", Default: "hex", Group: Formatting,
		Description: "How bytea values are shown.",
		Domain:      enum(func(v *Values) *string { return &v.ByteaOutput }, "hex", "escape"),
	}, {
		Name: "extra_float_digits", Default: "1", Group: Formatting,
		Description: "Above 0, floats are shown exactly; otherwise so many digits are added to 15, or to 6 for real.",
		Domain:      integer(-15, 3, func(v *Values) *int { return &v.ExtraFloatDigits }),
	}, {
		Name: "pg_trgm.similarity_threshold", Default: "0.3", Group: Formatting,
		Description: "How similar two texts must be for the operator % of pg_trgm.",
		Domain:      realNumber(0, 1, func(v *Values) *float64 { return &v.SimilarityThreshold }),
	}, {
		Name: clientEncodingName, Default: "UTF8", Group: Formatting, Flags: Reported,
		Description: "The encoding of the text that the client sends and gets, and the default of COPY's.",
		Domain:      anyText(func(v *Values) *string { return &v.ClientEncoding }),
	},
}

func isolation(at field[Isolation]) Domain {
	levels := []string{string(ReadUncommitted), string(ReadCommitted), string(RepeatableRead), string(Serializable)}
	return enum(at, levels...)
}

// compatibilitySettings are sent by PostgreSQL's clients. Each either tunes
// something that Shoal lacks, or is held at the one value that Shoal implements.
var compatibilitySettings = []*Setting{
	fixed("standard_conforming_strings", "on", boolean(nil), Reported, "Backslashes in ordinary strings are literal."),
	fixed("array_nulls", "on", boolean(nil), 0, "NULL in an array's text is a null element."),
	fixed("transform_null_equals", "off", boolean(nil), 0, "x = NULL is null."),
	fixed("quote_all_identifiers", "off", boolean(nil), 0, "Names are quoted only where they must be."),
	fixed("timezone_abbreviations", "Default", anyText(nil), 0, "The set of time zone abbreviations."),
	fixed("default_table_access_method", "heap", anyText(nil), 0, "There is one kind of table."),
	fixed("default_tablespace", "", anyText(nil), 0, "There are no tablespaces."),
	fixed("default_with_oids", "off", boolean(nil), 0, "Rows have no OIDs."),
	fixed("password_encryption", "scram-sha-256", enum[string](nil, "scram-sha-256", "md5"), 0, "Passwords are kept as SCRAM verifiers."),
	locale("lc_messages"), locale("lc_monetary"), locale("lc_numeric"), locale("lc_time"),
	inert("deadlock_timeout", "1s", duration(nil), "A deadlock is found as soon as it forms."),
	inert("synchronous_commit", "on", enum[string](nil, "on", "off", "local", "remote_write", "remote_apply"), "Every commit is durable."),
	inert("default_transaction_deferrable", "off", boolean(nil), "Readers never wait."),
	{Name: "transaction_deferrable", Default: "off", Group: Compatibility, Flags: PerTransaction, Description: "Readers never wait.", Domain: boolean(nil)},
	inert("escape_string_warning", "on", boolean(nil), "Backslashes in ordinary strings are literal."),
	inert("xmloption", "content", enum[string](nil, "content", "document"), "An xml value may always be content."),
	inert("synchronize_seqscans", "on", boolean(nil), "Scans do not follow each other."),
	inert("jit", "off", boolean(nil), "Expressions are vectorized, not compiled."),
	inert("work_mem", "4MB", kilobytes(), "See query_memory_limit."),
	inert("maintenance_work_mem", "64MB", kilobytes(), "See query_memory_limit."),
	inert("max_parallel_workers_per_gather", "2", integer(0, 1024, nil), "See pipeline_dop."),
}

// presetSettings describe the server.
var presetSettings = []*Setting{
	preset("server_version", PostgresRelease+" (Shoal "+Release+")", Reported, "The version of PostgreSQL that is spoken, and Shoal's."),
	preset("server_version_num", "170010", 0, "The version of PostgreSQL that is spoken, as a number."),
	preset("server_encoding", "UTF8", Reported, "The character set of stored text."),
	preset("integer_datetimes", "on", Reported, "Times are whole microseconds."),
	preset("in_hot_standby", "off", Reported, "Every node accepts writes."),
	preset("is_superuser", "on", Reported, "Whether the user is a superuser."),
	preset("scram_iterations", "4096", Reported, "The iterations with which a password is hashed."),
	preset("max_identifier_length", "63", 0, "Longer names are cut."),
	preset("max_index_keys", "32", 0, "The most columns in a key."),
}

func inert(name, initial string, domain Domain, why string) *Setting {
	return &Setting{Name: name, Default: initial, Group: Compatibility, Description: why, Domain: domain}
}

func fixed(name, value string, domain Domain, flags Flags, description string) *Setting {
	return &Setting{Name: name, Default: value, Group: Compatibility, Flags: flags, Description: description, Domain: domain.only(value)}
}

func locale(name string) *Setting {
	return inert(name, "C.UTF-8", anyText(nil).only("C.UTF-8", "C", "POSIX"), "There is one locale.")
}

func kilobytes() Domain { return quantity(inKilobytes, 64, math.MaxInt32, func(*Values, int64) {}) }

func preset(name, value string, flags Flags, description string) *Setting {
	return &Setting{Name: name, Default: value, Group: Preset, Flags: flags, Description: description, Domain: anyText(nil)}
}
