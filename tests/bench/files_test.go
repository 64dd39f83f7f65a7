package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// Both engines compute these from i. Between them they have every encoding that Shoal stores.
var storedColumns = []string{
	"i % 3 = 0", "(i % 100)::smallint", "(i * 400000 - 1000000000)::integer", "i::bigint * i * i * i * 1000",
	"(i / 4.0)::real", "i::float8 / 7", "(i % 9 * 0.25)::numeric(12,2)", "(i * 1234567890123456789.5)::numeric(30,1)",
	"'kind ' || (i % 5)::text", "'a longer text, number ' || i::text", "date '2000-01-01' + i",
	"timestamp '1969-12-31 23:00:00.25' + i * interval '1 minute'", "NULL::text", "NULL::integer",
	"i * interval '1 month 2 days 3.5 seconds'", "md5(i::text)::uuid", "md5((i % 3)::text)::uuid", "time '12:00' + i * interval '1 second'",
}

// intervalMacro is that of docs/storage-format.md.
const intervalMacro = `CREATE MACRO word(b, i) AS b[i+3:i+3] || b[i+2:i+2] || b[i+1:i+1] || b[i:i];
	CREATE MACRO as_interval(b) AS to_months(word(b, 1)::BIT::INT) + to_days(word(b, 5)::BIT::INT) + to_microseconds((word(b, 13) || word(b, 9))::BIT::BIGINT)`

func TestDuckDBReadsTheStoredFiles(t *testing.T) {
	ctx, e := t.Context(), engines{T: t, dir: t.TempDir()}
	nodes, err := startCluster(ctx, config{nodeCount: 1, store: e.dir}, t.TempDir())
	e.must(err)
	defer nodes.Close()
	e.shoal, err = connect(ctx, nodes[0].url, nil)
	e.must(err)
	defer e.shoal.Close()
	e.duck, err = openDuck(ctx, "", "")
	e.must(err)
	defer e.duck.Close()

	query := "SELECT i"
	for n, column := range storedColumns {
		query += fmt.Sprintf(", %[1]s AS plain%[2]d, CASE WHEN i %% 7 > 1 THEN %[1]s END AS sparse%[2]d", column, n)
	}
	query += " FROM (SELECT n::integer AS i FROM generate_series(1, 5000) AS series(n)) AS numbers"
	e.must(e.shoal.drain(ctx, "CREATE TABLE t WITH (rows_per_block = 2000) AS "+query))
	e.must(e.duck.exec(ctx, "CREATE TABLE t AS "+query))
	e.compareFiles("t", "*")

	for _, change := range []string{
		"DELETE FROM t WHERE i BETWEEN 10 AND 20", "UPDATE t SET plain1 = -1 WHERE i = 4000", "INSERT INTO t (i) VALUES (-1)",
		"ALTER TABLE t DROP COLUMN sparse3", "ALTER TABLE t ADD COLUMN added int DEFAULT 7", "ALTER TABLE t RENAME COLUMN plain0 TO renamed",
	} {
		e.must(e.shoal.drain(ctx, change))
		e.must(e.duck.exec(ctx, change))
		e.must(e.shoal.drain(ctx, "OPTIMIZE TABLE t"))
		e.compareFiles("t", "*")
	}

	const signed = `CREATE TABLE signed AS SELECT interval '-1 month 2 days -3.000001 seconds' AS span`
	e.must(e.shoal.drain(ctx, signed))
	e.must(e.shoal.drain(ctx, "OPTIMIZE TABLE signed"))
	e.must(e.duck.exec(ctx, signed+"; "+intervalMacro))
	e.compareFiles("signed", "as_interval(span) AS span")
}

// compareFiles has DuckDB compare a table of its own, column by name, with what it selects from the files of Shoal's.
func (e engines) compareFiles(table, selected string) {
	e.Helper()
	paths, err := e.shoal.rows(e.Context(), "SELECT DISTINCT path FROM system.blocks WHERE table_name = "+literal(table))
	e.must(err)
	var files []string
	for _, path := range paths {
		files = append(files, literal(filepath.Join(e.dir, path[0].text)))
	}
	both := fmt.Sprintf("SELECT 1 AS side, * FROM %s UNION ALL BY NAME SELECT -1 AS side, %s FROM read_parquet([%s])", table, selected, strings.Join(files, ", "))
	differing, err := e.duck.rows(e.Context(), "SELECT * EXCLUDE (side) FROM ("+both+") GROUP BY ALL HAVING sum(side) <> 0")
	e.must(err)
	if len(differing) > 0 {
		e.Errorf("%d rows differ, such as %s", len(differing), differing[0])
	}
}
