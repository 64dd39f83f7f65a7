package server_test

import "testing"

func TestStatisticsAreOfWhatTheUserMayRead(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect(`CREATE TABLE staff AS SELECT n AS id, nullif(n % 2, 0) AS odd FROM generate_series(1, 100) n;
		GRANT SELECT (odd) ON staff TO bi`, "")
	const statistics = "SELECT tablename, attname, null_frac, n_distinct FROM pg_stats ORDER BY 1, 2"
	reader.expect(statistics, "staff|odd|0.5|1; t|n|0|-1")
	admin.expect("ALTER TABLE t ENABLE ROW LEVEL SECURITY", "")
	reader.expect(statistics, "staff|odd|0.5|1")
	admin.expect("SELECT count(*) FROM pg_stats", "4")
}
