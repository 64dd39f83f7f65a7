package server_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

func TestASelectiveQueryOpensOnlyTheSegmentsThatMayMatch(t *testing.T) {
	store := t.TempDir()
	first := start(t, server.Config{Store: store})
	connect(t, first.URL()).expect(`CREATE TABLE t (n int, s text, later int) WITH (rows_per_block = 10, blocks_per_segment = 2, auto_compact = false);
		INSERT INTO t SELECT i, CASE WHEN i <= 20 THEN 'low' END, NULL FROM generate_series(1, 20) AS g(i);
		ALTER TABLE t DROP COLUMN later; ALTER TABLE t ADD COLUMN later int DEFAULT 7`, "")
	lost := must(filepath.Glob(filepath.Join(store, "data", "*", "*.segment")))
	connect(t, first.URL()).expect("INSERT INTO t SELECT i, NULL, i FROM generate_series(21, 100) AS g(i)", "")
	if err := errors.Join(first.Close(), os.Remove(lost[0])); err != nil {
		t.Fatal(err)
	}
	a, _ := startPair(t, store)
	c := connect(t, a.URL())
	for _, setting := range []string{"SELECT", "SET local_execution_max_blocks = 0", "SET auto_block_shuffle_threshold = 1"} {
		c.ask(setting)
		c.expect("SELECT count(*) FROM t WHERE n > 20", "80")
		c.expect("SELECT count(*) FROM t WHERE s IS NULL AND n <> 50", "79")
		c.expect("SELECT count(*) FROM t WHERE n IN (0, 55) OR s = 'other'", "1")
		for _, needsIt := range []string{"n >= 20", "s IS NOT NULL", "later = 7"} {
			c.expect("SELECT count(*) FROM t WHERE "+needsIt, "XX001")
		}
	}
}

func TestInlineRowsHaveOneCapForTheStore(t *testing.T) {
	const tables, rowBytes, inline = 12, 29_000, "SELECT coalesce(sum(row_count), 0) FROM system.blocks WHERE path IS NULL"
	c := connect(t, start(t, server.Config{}).URL())
	c.expect("CREATE TABLE manual (s text) WITH (auto_compact = false)", "")
	insert := func(table string, rows int) {
		c.expect(strings.Repeat(fmt.Sprintf("INSERT INTO %s VALUES (repeat('x', %d));", table, rowBytes), rows), "")
	}
	// The 579th row reaches 16 MB, and then only small ones stay inline.
	insert("manual", 585)
	c.expect("INSERT INTO manual VALUES ('small');"+inline, "580")
	c.expect("SELECT count(*), sum(length(s)) FROM manual", fmt.Sprint("586|", 585*rowBytes+5))

	// Each of these has too little to be compacted for its own sake, and together they have 8.6 MB.
	c.expect("DROP TABLE manual; BEGIN", "")
	for i := range tables {
		c.expect(fmt.Sprintf("CREATE TABLE t%d (k int, s text) PARTITION BY LIST (k) WITH (auto_partition = true)", i), "")
		for k := range 26 {
			c.expect(fmt.Sprintf("INSERT INTO t%d VALUES (%d, repeat('x', %d))", i, k, rowBytes), "")
		}
	}
	c.expect("COMMIT", "")
	c.await(inline, fmt.Sprint(5*26))
	for i := range tables {
		c.expect(fmt.Sprintf("SELECT count(*), sum(length(s)) FROM t%d", i), fmt.Sprint("26|", 26*rowBytes))
	}
}

// BenchmarkGrowth times a point query, an INSERT and a question to the catalog among many tables, and in a table of many partitions that all have rows.
func BenchmarkGrowth(b *testing.B) {
	shapes := []struct {
		name, first string
		// These are run for every number, which is their first argument. The second is the next number.
		create, fill string
	}{
		{"tables", "CREATE TABLE t (k int, n int)", "CREATE TABLE t%[1]d (k int, n int);", "INSERT INTO t%[1]d VALUES (%[1]d, %[2]d);"},
		{"ranges", "CREATE TABLE t (k int, n int) PARTITION BY RANGE (k)", "CREATE TABLE t%[1]d PARTITION OF t FOR VALUES FROM (%[1]d) TO (%[2]d);", "INSERT INTO t VALUES (%[1]d, %[2]d);"},
		{"lists", "CREATE TABLE t (k int, n int) PARTITION BY LIST (k)", "CREATE TABLE t%[1]d PARTITION OF t FOR VALUES IN (%[1]d);", "INSERT INTO t VALUES (%[1]d, %[2]d);"},
	}
	for _, shape := range shapes {
		for _, count := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape.name, "=", count), func(b *testing.B) {
				c := connect(b, start(b, server.Config{}).URL())
				c.expect(shape.first, "")
				for _, each := range []string{shape.create, shape.fill} {
					for from := 0; from < count; from += 100 {
						var script strings.Builder
						for i := from; i < from+100; i++ {
							fmt.Fprintf(&script, each, i, i+1)
						}
						c.expect(script.String(), "")
					}
				}
				c.expect("INSERT INTO t VALUES (500, -1)", "")
				const query, insert = "SELECT k FROM t WHERE k = 500 AND n = -1", "INSERT INTO t VALUES (600, 1)"
				b.Run("query", func(b *testing.B) {
					for b.Loop() {
						c.expect(query, "500")
					}
				})
				b.Run("insert", func(b *testing.B) {
					for b.Loop() {
						c.expect(insert, "")
					}
				})
				b.Run("describe", func(b *testing.B) {
					for b.Loop() {
						c.expect(`SELECT attname, typname, collname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
							LEFT JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = 't500'::regclass AND attnum = 1 ORDER BY attnum`, "k|int4|")
					}
				})
				b.Run("both", func(b *testing.B) {
					for b.Loop() {
						c.expect(insert, "")
						c.expect(query, "500")
					}
				})
			})
		}
	}
}
