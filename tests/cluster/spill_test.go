package cluster_test

import "testing"

func TestStatesLargerThanMemory(t *testing.T) {
	c := startNodes(t, 1)[0]
	c.Run("CREATE TABLE numbers AS SELECT (i * 7919) % 1000003 AS n FROM generate_series(0::int8, 1000002) i; SET query_memory_limit = '16MB'")
	c.Want(`SELECT percentile_cont(ARRAY[0.25, 1]) WITHIN GROUP (ORDER BY n), percentile_disc(0.5) WITHIN GROUP (ORDER BY lpad(n::text, 20)),
		mode() WITHIN GROUP (ORDER BY n % 1000002 DESC) FROM numbers`, "{250000.5,1000002}|              500001|0")
	c.Want("SELECT length(string_agg(DISTINCT lpad((n / 3)::text, 6), '' ORDER BY lpad((n / 3)::text, 6))) FROM numbers", "2000010")
	// Each round reaches rows of its own, of the round before, and of the first.
	c.Want(`WITH RECURSIVE reached(n) AS (
			SELECT n FROM numbers WHERE n < 200000
			UNION SELECT (n + step) % 600000 FROM reached, (VALUES (150000), (200000)) steps(step))
		SELECT count(*), sum(n) FROM reached`, "600000|179999700000")
	c.AwaitIdle()
}
