package main

import (
	"fmt"
	"path/filepath"
	"testing"
)

// Both engines compute these from i. Between them they have every encoding that Shoal stores.
var storedColumns = []string{
	"i % 3 = 0", "(i % 100)::smallint", "(i * 400000 - 1000000000)::integer", "i::bigint * i * i * i * 1000",
	"(i / 4.0)::real", "i::float8 / 7", "(i % 9 * 0.25)::numeric(12,2)", "(i * 1234567890123456789.5)::numeric(30,1)",
	"'kind ' || (i % 5)::text", "'a longer text, number ' || i::text", "date '2000-01-01' + i",
	"timestamp '1969-12-31 23:00:00.25' + i * interval '1 minute'", "NULL::text", "NULL::integer",
}

func TestDuckDBReadsTheStoredFiles(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	nodes, err := startCluster(ctx, config{nodeCount: 1, store: filepath.Join(dir, "store")}, dir)
	check(err)
	defer nodes.Close()
	shoal, err := connect(ctx, nodes[0].url, nil)
	check(err)
	defer shoal.Close()
	duck, err := openDuck(ctx, "", "")
	check(err)
	defer duck.Close()

	query := "SELECT i"
	for n, column := range storedColumns {
		query += fmt.Sprintf(", %[1]s AS plain%[2]d, CASE WHEN i %% 7 > 1 THEN %[1]s END AS sparse%[2]d", column, n)
	}
	query += " FROM (SELECT n::integer AS i FROM generate_series(1, 5000) AS series(n)) AS numbers"
	check(shoal.drain(ctx, "CREATE TABLE t WITH (rows_per_block = 2000) AS "+query))
	files := "SELECT * FROM read_parquet(" + literal(filepath.Join(dir, "store", "data", "*", "*.parquet")) + ")"
	differing, err := duck.rows(ctx, fmt.Sprintf("(%[1]s EXCEPT ALL %[2]s) UNION ALL (%[2]s EXCEPT ALL %[1]s)", query, files))
	if check(err); len(differing) > 0 {
		t.Errorf("%d rows differ, such as %s", len(differing), differing[0])
	}
}
