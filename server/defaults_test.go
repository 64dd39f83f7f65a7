package server_test

import (
	"testing"

	"github.com/shoaldb/shoal/server"
)

func TestAlterSystemReachesEveryNode(t *testing.T) {
	store := t.TempDir()
	a, b := startPair(t, store)
	admin, open, chosen := connect(t, a.URL()), connect(t, b.URL()), connect(t, b.URL())
	chosen.expect("SET query_retries = 7", "")
	admin.expect("ALTER SYSTEM SET query_retries = 4", "")
	admin.expect("ALTER SYSTEM SET history_retention = '90d'", "")
	open.expect("SHOW query_retries", "4")
	open.expect("SELECT current_setting('history_retention')", "90d")
	chosen.expect("SELECT value, default_value FROM system.settings WHERE name = 'query_retries'", "7|4")
	chosen.expect("RESET query_retries; SHOW query_retries", "4")
	connect(t, b.URL()+"?query_retries=9").expect("SHOW query_retries", "9")
	connect(t, start(t, server.Config{Store: store}).URL()).expect("SHOW history_retention", "90d")

	admin.expect("ALTER SYSTEM SET default_transaction_read_only = on", "")
	connect(t, b.URL()).expect("CREATE TABLE t (n int)", "25006")
	admin.expect("ALTER SYSTEM RESET default_transaction_read_only", "")
	admin.expect("ALTER SYSTEM RESET query_retries", "")
	chosen.expect("SHOW query_retries", "2")
	admin.expect("ALTER SYSTEM RESET ALL", "")
	open.expect("SHOW history_retention", "1d")

	for sql, code := range map[string]string{
		"SET history_retention = '1h'":                "55P02",
		"ALTER SYSTEM SET server_version = '1'":       "55P02",
		"ALTER SYSTEM SET role = shoal":               "55P02",
		"ALTER SYSTEM SET nothing = 1":                "42704",
		"ALTER SYSTEM SET query_retries = 99":         "22023",
		"SELECT 1; ALTER SYSTEM RESET query_retries;": "25001",
	} {
		admin.expect(sql, code)
	}
}
