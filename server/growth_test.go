package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

// BenchmarkGrowth times a point query and an INSERT among many tables, and in a table of many partitions that all have rows.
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
